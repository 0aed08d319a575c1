//! The write path and the Ven mandate, judged by what reached the sandbox.

mod agents;
mod amounts;
mod approvals;
mod audit;
mod caps;
mod idempotency;
mod interruptions;
mod limits;
mod outcomes;
mod payer;
mod random;
mod repeats;
mod settlement;
