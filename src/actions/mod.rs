//! The one path that every write takes: plan, claim, act, record.
//!
//! The claim is committed before any request leaves. It counts the rate limit, takes the idempotency key, asks the
//! guard and, for a send, reserves the amount under the mandate. An action that is held resumes when its guardian
//! approves it. Each outcome is committed with its audit record.

pub mod allowed;
pub mod audit;
mod claim;
mod details;
mod guardian;
mod history;
pub mod hold;
mod intent;
mod judge;
mod naming;
pub mod outcome;
mod payments;
mod perform;
mod permission;
mod plan;
mod policy;
mod receipt;
pub mod reconcile;
pub mod resume;
pub mod settle;
mod upgrade;

pub use details::Details;
pub use guardian::{DecisionError, Guardian};
pub use intent::Intent;
pub use naming::NAMING_PATIENCE;
pub use perform::{CALLER_PATIENCE, Done, Granted, await_decision, perform};
pub use plan::Plan;
pub use policy::mandate::Mandate;
pub use receipt::{Receipt, SEND_TOOL};
pub use upgrade::adopt_legacy_writes;
