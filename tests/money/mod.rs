//! The write path and the Ven mandate, judged by what reached the sandbox.

mod agents;
mod amounts;
mod approvals;
mod asking;
mod audit;
mod caps;
mod crowd;
mod idempotency;
mod interruptions;
mod limits;
mod outcomes;
pub mod payer;
mod random;
mod reconciling;
mod repeats;
mod settlement;
