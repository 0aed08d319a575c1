//! The tools, the upstream clients and `/mcp`, judged by what reached the sandbox and what came back.

mod arguments;
mod cards;
pub mod catalog;
mod eras;
mod failures;
mod finishing;
mod limits;
mod manual;
mod oddities;
mod portable;
mod prompts;
pub mod random;
mod refusals;
mod registry;
mod renewal;
pub mod schemas;
pub mod seat;
mod switches;
mod transport;
mod zeke;
