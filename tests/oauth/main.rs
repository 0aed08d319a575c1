//! The authorization server.

mod sign_in;
#[path = "../support/mod.rs"]
mod support;
