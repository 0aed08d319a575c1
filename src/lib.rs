//! An MCP server, with its own OAuth 2.1 server, that lets an AI client act on the Hub Culture network.
//!
//! The `hub-mcp` binary is [`run`] with [`Registry::built_in`]. To serve tools of your own beside those, implement
//! [`Tool`] and add it with [`Registry::with`]. They get the same sign-in, scopes, limits, idempotency and audit.
//!
//! ```no_run
//! use hub_mcp::{About, Call, Kind, Registry, Scope, Tool, ToolError};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Nothing {}
//!
//! #[derive(serde::Serialize, schemars::JsonSchema)]
//! struct Caller {
//!     hubid: i64,
//! }
//!
//! struct WhoAmI;
//!
//! impl Tool for WhoAmI {
//!     const ABOUT: About =
//!         About::new("who_am_i", "Who am I", Scope::ProfileRead, Kind::Read).describe("The caller's HubID.");
//!     type Input = Nothing;
//!     type Output = Caller;
//!
//!     async fn run(call: &Call, _: Nothing) -> Result<Caller, ToolError> {
//!         Ok(Caller { hubid: call.principal().hubid })
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     hub_mcp::run(Registry::built_in().with::<WhoAmI>())
//! }
//! ```

// From the top down, as `docs/architecture.md` describes them.
pub mod testing;

mod cli;

mod http;

mod mcp;
mod pages;

mod cards;

mod admin;
mod tools;

mod actions;

mod auth;

mod context;
mod scan;

mod store;
mod upstream;

mod telemetry;

mod config;

mod domain;
mod secrets;

// Beside them all: it uses nothing but the clock.
pub mod sandbox;

pub use cli::run;
pub use domain::{Audience, HubId, Principal, PrincipalKind, Scope, ToolError};
pub use tools::{About, Call, Kind, Registry, Tool};
