//! The result of a send that HubID took.

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::{HubId, Party, Ven};
use crate::upstream::Amount;

pub const SEND_TOOL: &str = "ven_send";

#[derive(Default, Serialize, JsonSchema)]
pub struct Receipt {
    status: Status,
    amount: Ven,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<HubId>,
    /// Added as the result is given, for a connection that may know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    to_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance_after: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_step: Option<&'static str>,
    /// Mandala gave its earlier answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed: Option<bool>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Sent,
    #[default]
    PendingApproval,
}

impl Receipt {
    pub fn sent(amount: Ven, recipient: Option<&Party>) -> Self {
        let email = recipient.and_then(Party::address).map(String::from);
        Self { status: Status::Sent, amount, to: recipient.and_then(Party::hubid), email, ..Self::default() }
    }

    pub fn awaiting_owner(amount: Ven, approval_id: Option<i64>) -> Self {
        let next_step =
            "Nothing has moved yet. The agent's owner must approve it in Hub Culture. Do not send it again.";
        Self { amount, approval_id, next_step: Some(next_step), ..Self::default() }
    }
}
