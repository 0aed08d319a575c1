//! The tools, the upstream clients and `/mcp`, judged by what reached the sandbox and what came back.

#![allow(clippy::unwrap_used)]

mod arguments;
mod catalog;
mod eras;
mod failures;
mod limits;
mod manual;
mod oddities;
mod random;
mod refusals;
mod registry;
mod renewal;
mod schemas;
mod seat;
#[path = "../support/mod.rs"]
mod support;
mod switches;
mod zeke;
