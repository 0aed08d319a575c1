//! The states that an action goes through, and the reasons for them.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// Where an action stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ActionState {
    /// Claimed. The request may have left.
    InFlight,
    Done,
    /// It failed, and nothing was done.
    Refused,
    /// It may or may not have happened.
    Unknown,
    /// Held until its guardian decides.
    AwaitingMember,
    /// Mandala holds a send for an agent's owner, and never reports the decision.
    AwaitingOwner,
    Denied,
    /// Its guardian did not decide in time.
    Expired,
    Cancelled,
    /// A send that was unknown, until someone found that no Ven moved.
    NotSent,
}

impl ActionState {
    /// Whether an action in this state has had its effect, or still may.
    pub fn may_take_effect(self) -> bool {
        use ActionState::*;
        match self {
            InFlight | Done | Unknown | AwaitingMember | AwaitingOwner => true,
            Refused | Denied | Expired | Cancelled | NotSent => false,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its name where the action is a send.
    pub fn send_status(self) -> &'static str {
        if self == Self::Done { "sent" } else { self.name() }
    }
}

/// Why an action waits for its guardian. It prints as a model is told it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum HoldReason {
    #[error("This connection must ask before every write.")]
    AlwaysAsked,
    #[error("It would reach someone or somewhere that is not on the allowed list.")]
    NotAllowed,
    #[error("It is more Ven than the allowed list leaves for this person in 24 hours.")]
    OverAllowance,
    #[error("It would take the Ven sent without approval in 24 hours above the threshold.")]
    OverThreshold,
    #[error("It holds a link or HTML.")]
    LinkOrMarkup,
    #[error("The event would be public, or shared in the hub's news.")]
    PublicEvent,
    #[error("The event is not known to be the caller's own.")]
    OthersEvent,
    #[error("Deleting an event always needs approval.")]
    Deletion,
}

/// Why a held action was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
pub enum Cancellation {
    #[error("The app withdrew it.")]
    ByClient,
    #[error("The operator cancelled it.")]
    ByOperator,
    #[error("Its connection ended.")]
    ConnectionEnded,
    #[error("Its connection is no longer allowed to do this.")]
    ScopeLost,
    #[error("The operator has switched its tool off.")]
    ToolOff,
    #[error("The agent has a new owner.")]
    OwnerChanged,
    #[error("By the time of its approval, it would have reached someone who was not shown.")]
    AudienceChanged,
    #[error("By the time of its approval, what it was for had gone or changed.")]
    NoLongerPossible,
    #[error("By the time of its approval, it was over a cap.")]
    OverCap,
    #[error("An earlier send of this amount to this recipient may have gone through.")]
    AfterUnknown,
    #[error("The same send had been made before, and was found to have gone through while this one waited.")]
    AlreadySent,
    #[error("The server was restored from a backup, and it may have been approved and made before that.")]
    Restored,
}
