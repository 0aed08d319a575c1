//! What a send of Ven is, what limits it, and the states that it or any other write goes through.

use std::fmt;

use super::{HubId, Ven};

/// Ven to move out of the caller's wallet.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub recipient: Recipient,
    pub amount: Ven,
    /// Written by the model, and shown to the recipient.
    pub purpose: String,
    /// The caller's idempotency key, which Mandala is given too.
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    User(HubId),
    Email(String),
}

impl Recipient {
    pub fn user(&self) -> Option<HubId> {
        match self {
            Self::User(id) => Some(*id),
            Self::Email(_) => None,
        }
    }

    pub fn email(&self) -> Option<&str> {
        match self {
            Self::User(_) => None,
            Self::Email(address) => Some(address),
        }
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(id) => id.fmt(f),
            Self::Email(address) => address.fmt(f),
        }
    }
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

/// Where a write stands. Only a send reaches the states after `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum WriteState {
    /// Claimed. The request may have left.
    InFlight,
    Done,
    /// It failed, and nothing was done.
    Refused,
    /// It may or may not have happened.
    Unknown,
    /// Reserved until the member decides.
    AwaitingMember,
    /// HubID holds it for an agent's owner, and never reports the decision.
    AwaitingOwner,
    Denied,
    /// The member did not decide in time.
    Expired,
    /// The connection ended, or lost the right to send, while the send waited.
    Cancelled,
    /// It was unknown, and an operator found that no Ven moved.
    NotSent,
}

impl WriteState {
    /// Whether a send in this state has moved Ven, or still may.
    pub fn may_move_ven(self) -> bool {
        use WriteState::*;
        match self {
            InFlight | Done | Unknown | AwaitingMember | AwaitingOwner => true,
            Refused | Denied | Expired | Cancelled | NotSent => false,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its name where the write is a send.
    pub fn send_status(self) -> &'static str {
        if self == Self::Done { "sent" } else { self.name() }
    }
}
