//! The `/mcp` endpoint, for MCP 2026-07-28 and for the three handshake versions before it.
//!
//! There are no sessions: each request stands alone, so any replica can serve it. A body becomes a `Message`, that
//! a `Request`, and that an `McpResult` or an `McpError`.

mod call;
mod elicitation;
mod endpoint;
mod error;
mod headers;
mod identity;
mod message;
mod progress;
mod prompts;
mod request;
mod resources;
mod result;
mod version;

pub use endpoint::Endpoint;
