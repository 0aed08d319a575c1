//! The command line, one file a command.

mod actions;
mod audit;
mod cleanup;
mod clients;
mod database;
mod demo;
mod doctor;
mod grants;
mod healthcheck;
mod invocation;
mod keys;
mod members;
mod mount;
mod output;
mod sends;
mod serve;
mod tokens;
mod tools;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::tools::Registry;
use invocation::Invocation;

/// Lets Claude, or any MCP client, act on the Hub Culture network.
#[derive(Parser)]
#[command(name = "hub-mcp", version, after_help = EXAMPLES)]
struct Cli {
    /// A TOML file of settings; .env and then the environment override it
    #[arg(long, global = true, help_heading = "Common options", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print a list or a report as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  hub-mcp demo                          try it against the built-in sandbox
  hub-mcp doctor --config hub-mcp.toml  check a deployment
  hub-mcp tools disable ven_send        stop every send, on every replica

A command exits with 0 on success, 1 on failure and 2 on a usage error.";

#[derive(Subcommand)]
enum Command {
    /// Migrate the database and serve
    #[command(after_help = "Example:\n  hub-mcp serve --config /etc/hub-mcp/hub-mcp.toml")]
    Serve,
    Demo(demo::Demo),
    Doctor(doctor::Doctor),
    #[command(subcommand)]
    Keys(keys::Keys),
    #[command(subcommand)]
    Tokens(tokens::Tokens),
    #[command(subcommand)]
    Clients(clients::Clients),
    #[command(subcommand)]
    Grants(grants::Grants),
    #[command(subcommand)]
    Members(members::Members),
    #[command(subcommand)]
    Actions(actions::Actions),
    #[command(subcommand)]
    Sends(sends::Sends),
    #[command(subcommand)]
    Audit(audit::Audit),
    #[command(subcommand)]
    Tools(tools::Tools),
    #[command(subcommand)]
    Database(database::Database),
    /// Remove dead rows, as serve also does on a timer
    #[command(after_help = "Example:\n  hub-mcp cleanup --json")]
    Cleanup,
    /// Exit 0 if the server on this machine is ready, for a container with no shell
    #[command(after_help = "Example:\n  HEALTHCHECK CMD [\"hub-mcp\", \"healthcheck\"]")]
    Healthcheck,
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  hub-mcp completions bash > /etc/bash_completion.d/hub-mcp")]
    Completions {
        /// The shell that will run it
        shell: clap_complete::Shell,
    },
}

/// Runs the `hub-mcp` command line, with these tools.
pub fn run(registry: Registry) -> ExitCode {
    let Cli { config, json, command } = Cli::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Into::into).and_then(|runtime| {
        let mut invocation = Invocation::new(config, json, registry);
        runtime.block_on(async {
            let outcome = command.run(&mut invocation).await;
            invocation.close().await;
            outcome
        })
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // As when a list is piped into `head`.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "hub-mcp: {error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Command {
    async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        match self {
            Self::Serve => serve::run(invocation).await,
            Self::Demo(demo) => demo.run(invocation).await,
            Self::Doctor(doctor) => doctor.run(invocation).await,
            Self::Keys(keys) => keys.run(invocation).await,
            Self::Tokens(tokens) => tokens.run(invocation).await,
            Self::Clients(clients) => clients.run(invocation).await,
            Self::Grants(grants) => grants.run(invocation).await,
            Self::Members(members) => members.run(invocation).await,
            Self::Actions(actions) => actions.run(invocation).await,
            Self::Sends(sends) => sends.run(invocation).await,
            Self::Audit(audit) => audit.run(invocation).await,
            Self::Tools(tools) => tools.run(invocation).await,
            Self::Database(database) => database.run(invocation).await,
            Self::Cleanup => cleanup::run(invocation).await,
            Self::Healthcheck => healthcheck::run(invocation).await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hub-mcp", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}
