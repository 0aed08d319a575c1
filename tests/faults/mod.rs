//! What the server does when things around it break: real processes on loopback, against the sandbox.
//!
//! Tests that cut off PostgreSQL need `TEST_POSTGRES_URL`, and say that they are skipped without it.
//! `HUB_MCP_BINARY` names another build to run, such as an optimised one. See `soak` for a long run.

// Memory and open files are read from /proc.
#![cfg(target_os = "linux")]

mod clock;
mod disk;
mod output;
mod overload;
mod postgres;
mod restarts;
pub mod rig;
mod soak;
