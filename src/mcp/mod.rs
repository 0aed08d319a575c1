//! The `/mcp` endpoint, for MCP 2026-07-28 and for the three handshake versions before it.
//!
//! There are no sessions: each request stands alone, so any replica can serve it. No tool is known here by name.

mod endpoint;
mod error;
mod headers;
mod message;
mod methods;
mod progress;
mod reply;
mod version;

pub use endpoint::Endpoint;
