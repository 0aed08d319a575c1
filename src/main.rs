//! The `hub-mcp` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hub_mcp::run(hub_mcp::Registry::built_in())
}
