//! Every test that goes through HTTP or the command line, in one binary. `support::World` is their fixture.

// A test's helpers may panic.
#![allow(clippy::unwrap_used)]

mod answers;
mod architecture;
mod auth;
mod cli;
mod faults;
mod guard;
mod money;
mod oauth;
mod sandbox;
mod support;
mod tools;
mod upgrade;
