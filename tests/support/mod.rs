//! The people and programs that use a server: a browser, an OAuth client and an MCP client, all over real HTTP.

mod browser;
mod client;
mod command;
mod connection;
mod site;
mod waiting;
pub mod web;
mod world;

pub use browser::{Browser, Form};
pub use client::{Authorization, Client, REDIRECT_URI};
pub use command::{Run, hub_mcp, run};
pub use connection::{Connection, Outcome};
pub use site::{Reply, Site};
pub use waiting::{comes_to_hold, eventually};
pub use world::{DAY, HOUR, MINUTE, SECOND, World};

use hub_mcp::Registry;
use hub_mcp::testing::{Setup, TestServer};

/// A new sandbox and database, for a server with the built-in tools. The guard starts out of the way.
pub fn setup() -> Setup {
    TestServer::with(Registry::built_in).set("ASK_FIRST", "never")
}
