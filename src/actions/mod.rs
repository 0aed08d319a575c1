//! The one path that every write takes: claim, act, record.
//!
//! The claim is committed before any request leaves. It counts the rate limit, takes the idempotency key and, for a
//! send, reserves the amount under the mandate. The outcome is committed with its audit record.

pub mod approvals;
pub mod audit;
mod claim;
pub mod ledger;
mod lifecycle;
mod mandate;
mod perform;
mod replay;
mod send;
#[cfg(test)]
mod tests;

pub use claim::{Intent, Spend};
pub use lifecycle::state_at;
pub use mandate::Mandate;
pub use perform::{CALLER_PATIENCE, Done, perform};
pub use send::{Receipt, SEND_TOOL, deliver};
