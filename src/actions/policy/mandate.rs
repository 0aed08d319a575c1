//! The Ven mandate's rules. They are pure: the caller reads the ledger under the HubID's lock, and passes it in.

use std::time::Duration;

use crate::config::Caps;
use crate::domain::{ActionState, Id, MINUTE, PrincipalKind, SendLimits, Time, Ven};
use crate::store::Usage;

/// For this long, the same send under a new key is taken for a retry.
const REPEAT_WINDOW: Duration = MINUTE.saturating_mul(10);

/// The limits that bind one connection.
#[derive(Clone, Copy, Debug)]
pub struct Mandate {
    pub operator: Caps,
    pub own: SendLimits,
}

/// A send that still counts, of the same amount to the same recipient as the one being judged.
#[derive(Clone, Copy, Debug)]
pub struct Similar {
    pub id: Id,
    pub state: ActionState,
    pub same_purpose: bool,
    pub created_at: Time,
    pub ended_at: Time,
    /// When it was found to have been sent, or not, if it was ever unknown.
    pub settled_at: Option<Time>,
}

/// It prints in words that suit both the model and the guardian.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MandateViolation {
    #[error("Over the cap of {cap} Ven for one send; {left} Ven is left for these 24 hours.")]
    PerSend { cap: Ven, left: Ven },
    #[error("Over the cap of {cap} Ven in 24 hours: {left} Ven is left.")]
    Per24h { cap: Ven, left: Ven },
    #[error(
        "An earlier send of this amount to this recipient ({id}, at {at}) may have gone through. No other is allowed \
         until it is settled, or 24 hours pass."
    )]
    AfterUnknown { id: Id, at: Time },
    #[error("The same send was already made ({id}, at {at}; status: {status}).")]
    Repeat { id: Id, at: Time, status: &'static str },
}

impl MandateViolation {
    /// The model's next step.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::PerSend { .. } => "Do not split the sum to get round it.",
            Self::Per24h { .. } => "Tell the user.",
            Self::AfterUnknown { .. } => "actions_list shows it.",
            Self::Repeat { .. } => {
                "actions_list gives its outcome. Only if the user wants a second one, add repeat: true."
            }
        }
    }
}

impl Mandate {
    pub fn per_send(self) -> Ven {
        self.own.per_send.map_or(self.operator.per_send, |own| own.min(self.operator.per_send))
    }

    pub fn per_24h(self) -> Ven {
        self.own.per_24h.map_or(self.operator.per_24h, |own| own.min(self.operator.per_24h))
    }

    pub fn remaining(self, usage: Usage) -> Ven {
        self.tightest(usage).1
    }

    /// The 24-hour cap with the least left, and how much that is. The operator's counts all of a HubID's sends, and
    /// a connection's only its own.
    fn tightest(self, usage: Usage) -> (Ven, Ven) {
        let operator = (self.operator.per_24h, self.operator.per_24h.less(usage.by_hubid));
        match self.own.per_24h.map(|cap| (cap, cap.less(usage.by_connection))) {
            Some(own) if own.1 < operator.1 => own,
            _ => operator,
        }
    }

    pub fn check_caps(self, amount: Ven, usage: Usage) -> Result<(), MandateViolation> {
        let (cap, left) = self.tightest(usage);
        if amount > self.per_send() {
            return Err(MandateViolation::PerSend { cap: self.per_send(), left });
        }
        if amount > left {
            return Err(MandateViolation::Per24h { cap, left });
        }
        Ok(())
    }

    /// What the thresholds still let through, if there are any. They are on the 24-hour total, so that splitting a sum
    /// does not get round them. The operator's is for members: an agent's owner has a policy at Mandala.
    pub fn without_approval(self, sender: PrincipalKind, usage: Usage) -> Option<Ven> {
        let operators = self.operator.approve_above.filter(|_| sender == PrincipalKind::Member);
        let operators = operators.map(|threshold| threshold.less(usage.unasked_by_hubid));
        let own = self.own.approve_above.map(|threshold| threshold.less(usage.unasked_by_connection));
        operators.into_iter().chain(own).min()
    }

    pub fn needs_approval(self, sender: PrincipalKind, amount: Ven, usage: Usage) -> bool {
        self.without_approval(sender, usage).is_some_and(|left| amount > left)
    }
}

/// A model that lost a reply may try again under a new key. `repeat` says that a second send is meant.
pub fn check_similar(similar: &[Similar], repeat: bool, now: Time) -> Result<(), MandateViolation> {
    if let Some(earlier) = similar.iter().find(|earlier| earlier.state == ActionState::Unknown) {
        return Err(MandateViolation::AfterUnknown { id: earlier.id, at: earlier.created_at });
    }
    let recent = |earlier: &&Similar| match earlier.state {
        ActionState::Done => now < earlier.ended_at + REPEAT_WINDOW,
        state => state.may_take_effect(),
    };
    match similar.iter().filter(|earlier| earlier.same_purpose && !repeat).find(recent) {
        Some(earlier) => Err(MandateViolation::Repeat {
            id: earlier.id,
            at: earlier.created_at,
            status: earlier.state.send_status(),
        }),
        None => Ok(()),
    }
}

/// Whether a send that was asked for at `asked_at` was to make up for one that has since turned out to have moved Ven.
pub fn replaces_one_since_found(similar: &[Similar], asked_at: Time) -> bool {
    similar.iter().any(|earlier| {
        let was_in_doubt = earlier.ended_at <= asked_at && earlier.settled_at >= Some(asked_at);
        earlier.same_purpose && earlier.state == ActionState::Done && was_in_doubt
    })
}
