//! Moves Ven that has been reserved, and says what came of it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Done;
use crate::auth::{Auth, Session};
use crate::domain::{HubId, ToolError, Transfer, Ven};
use crate::upstream::hubid::wallet::{self, Sent};
use crate::upstream::{Amount, Reply};

pub const SEND_TOOL: &str = "ven_send";

/// A transfer is not known to have a status of its own. If it has one that is not among these, the send is unknown.
const WORDS_FOR_SENT: [&str; 7] = ["sent", "success", "ok", "done", "complete", "completed", "1"];

#[derive(Default, Serialize, JsonSchema)]
pub struct Receipt {
    status: Status,
    amount: Ven,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<HubId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    balance_after: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_step: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replayed: Option<bool>,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Sent,
    #[default]
    PendingApproval,
}

impl Receipt {
    pub(super) fn sent(Transfer { recipient, amount, .. }: &Transfer) -> Self {
        let email = recipient.email().map(String::from);
        Self { status: Status::Sent, amount: *amount, to: recipient.user(), email, ..Self::default() }
    }

    pub(super) fn awaiting_member(transfer: &Transfer, url: String) -> Self {
        let next_step = "Nothing has moved yet. Give the member approval_url, to open within an hour. Then repeat \
                         this call with the same idempotency_key for the outcome.";
        Self { amount: transfer.amount, approval_url: Some(url), next_step: Some(next_step), ..Self::default() }
    }

    fn awaiting_owner(transfer: &Transfer, approval_id: Option<i64>) -> Self {
        let next_step =
            "Nothing has moved yet. The agent's owner must approve it in Hub Culture. Do not send it again.";
        Self { amount: transfer.amount, approval_id, next_step: Some(next_step), ..Self::default() }
    }

    pub fn is_pending(&self) -> bool {
        self.status == Status::PendingApproval
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl From<Receipt> for Done {
    fn from(receipt: Receipt) -> Self {
        Self { json: receipt.to_json(), awaits_owner: receipt.is_pending() }
    }
}

/// Asks HubID to make a transfer. It counts as sent only if the reply says so; any doubt is unknown.
pub async fn deliver(auth: &Arc<Auth>, session: &Arc<Session>, transfer: &Transfer) -> Result<Receipt, ToolError> {
    let Reply { data, status, affirmed, replayed, .. } =
        auth.credentials.ask(session, &wallet::send(session.principal.kind, transfer)).await?;
    let said = data.found().unwrap_or_default();
    // Mandala may remember a key for longer than we do, and then answers for the send that it was first used for.
    let of_another_send =
        replayed && said.amount.is_some_and(|Amount(amount)| Ven::try_from(amount) != Ok(transfer.amount));
    let confirmed = (affirmed || names_a_transfer(&said)) && !of_another_send;
    let receipt = match (said.status.as_deref(), status) {
        (Some("pending_approval"), _) => Receipt::awaiting_owner(transfer, said.approval_id),
        (word, 200 | 201) if confirmed && word.is_none_or(|word| WORDS_FOR_SENT.contains(&word)) => {
            let receipt = Receipt::sent(transfer);
            // HubID gives 0 for an email address that is nobody's yet.
            Receipt { to: said.to.filter(|to| *to > 0).or(receipt.to), balance_after: said.balance, ..receipt }
        }
        _ => return Err(auth.cx.upstream.hubid.unexpected_shape(true).into()),
    };
    Ok(Receipt { replayed: replayed.then_some(true), ..receipt })
}

fn names_a_transfer(said: &Sent) -> bool {
    said.transaction_id.is_some() || said.amount.is_some() || said.balance.is_some()
}
