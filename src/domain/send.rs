//! What a send of Ven is, and what limits it.

use serde::{Deserialize, Serialize};

use super::Ven;

/// Ven to move out of the caller's wallet, to the one party of the action's audience.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    pub amount: Ven,
    /// Written by the model, and shown to the recipient.
    pub purpose: String,
    /// The caller means to send the same again.
    pub repeat: bool,
}

/// The limits that a member set for one connection. The operator's still apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SendLimits {
    pub per_send: Option<Ven>,
    pub per_24h: Option<Ven>,
    pub approve_above: Option<Ven>,
}

impl SendLimits {
    /// The lower of each pair.
    pub fn lowered_to(self, other: Self) -> Self {
        let lower = |a: Option<Ven>, b: Option<Ven>| a.into_iter().chain(b).min();
        Self {
            per_send: lower(self.per_send, other.per_send),
            per_24h: lower(self.per_24h, other.per_24h),
            approve_above: lower(self.approve_above, other.approve_above),
        }
    }
}
