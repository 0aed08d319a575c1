//! The people and programs that use a server: a browser, an OAuth client and an MCP client, all over real HTTP.

// Each test crate uses a part of this, and a test may panic.
#![allow(dead_code, unused_imports, missing_docs, clippy::unwrap_used)]

mod browser;
mod client;
mod command;
mod connection;
mod site;

pub use browser::{Browser, Form};
pub use client::{Authorization, Client, REDIRECT_URI};
pub use command::{Run, hub_mcp, run};
pub use connection::{Connection, Outcome};
pub use site::{Reply, Site};

use hub_mcp::Registry;
use hub_mcp::testing::{Setup, TestServer};

/// A new sandbox and database, for a server with the built-in tools.
pub fn setup() -> Setup {
    TestServer::with(Registry::built_in)
}
