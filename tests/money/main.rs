//! The write path and the Ven mandate, judged by what reached the sandbox.

#![allow(clippy::unwrap_used)]

mod agents;
mod amounts;
mod approvals;
mod audit;
mod caps;
mod idempotency;
mod interruptions;
mod limits;
mod outcomes;
mod random;
mod repeats;
mod settlement;
#[path = "../support/mod.rs"]
mod support;
mod world;
