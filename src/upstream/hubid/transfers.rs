//! Sending Ven and asking for it. An agent does both through Mandala, where its owner's policy applies.

use http::Method;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::Request;
use crate::domain::{HubId, Id, Party, PrincipalKind, Transfer, Ven};
use crate::upstream::{Amount, Lenient, Reading, Reply, classify};

/// A transfer is not known to have a status of its own. If it has one that is not among these, the send is unknown.
const WORDS_FOR_SENT: [&str; 7] = ["sent", "success", "ok", "done", "complete", "completed", "1"];

shape! {
    pub struct Sent {
        status: String,
        approval_id: i64,
        transaction_id: i64,
        to: HubId,
        amount: Amount,
        balance: Amount,
    }
}

/// The data in the reply to a send, from either route.
pub enum SendReply {
    Plain(Sent),
    /// It reports a failure, although its envelope does not.
    Contradictory,
}

impl Lenient for SendReply {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reading<Self>, D::Error> {
        let data = Box::<RawValue>::deserialize(deserializer)?;
        if classify::reports_failure(data.get()) {
            return Ok(Reading::Found(Self::Contradictory));
        }
        Ok(Sent::read(&*data).map_err(D::Error::custom)?.map(Self::Plain))
    }
}

/// What a reply that was no refusal says of a send.
pub enum SendOutcome {
    Sent { to: Option<HubId>, balance: Option<Amount> },
    AwaitingOwner { approval_id: Option<i64> },
    Doubtful,
}

impl SendOutcome {
    /// It counts as sent only if the reply says so.
    pub fn of(reply: Reply<SendReply>, amount: Ven) -> Self {
        let said = match reply.data.found() {
            Some(SendReply::Contradictory) => return Self::Doubtful,
            Some(SendReply::Plain(said)) => said,
            None => Sent::default(),
        };
        let names_a_transfer = said.transaction_id.is_some() || said.amount.is_some() || said.balance.is_some();
        let is_of_another_send =
            reply.replayed && said.amount.is_some_and(|Amount(said)| Ven::try_from(said) != Ok(amount));
        let is_confirmed = (reply.affirmed || names_a_transfer) && !is_of_another_send;
        match (said.status.as_deref(), reply.status) {
            (Some("pending_approval"), _) => Self::AwaitingOwner { approval_id: said.approval_id },
            (word, 200 | 201) if is_confirmed && word.is_none_or(|word| WORDS_FOR_SENT.contains(&word)) => {
                // HubID gives 0 for an email address that is nobody's yet.
                Self::Sent { to: said.to.filter(|to| *to > 0), balance: said.balance }
            }
            _ => Self::Doubtful,
        }
    }
}

pub fn send(sender: PrincipalKind, action: Id, recipient: &Party, transfer: &Transfer) -> Request<SendReply> {
    #[derive(Serialize)]
    struct Body<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        to: Option<HubId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        email: Option<&'a str>,
        amount: Ven,
        message: &'a str,
        hide: u8,
    }

    let to = recipient.hubid();
    let email = recipient.address().filter(|_| to.is_none());
    let body = Body { to, email, amount: transfer.amount, message: &transfer.purpose, hide: 0 };
    match sender {
        PrincipalKind::Member => Request::with_body(Method::POST, "/transactions", &body),
        PrincipalKind::Agent => Request::with_body(Method::POST, "/mandala/send", &body).through_mandala(action),
    }
}

pub fn request(asker: PrincipalKind, action: Id, user: HubId, amount: Ven, message: &str) -> Request<()> {
    #[derive(Serialize)]
    struct Body<'a> {
        user: HubId,
        amount: Ven,
        message: &'a str,
    }

    let body = Body { user, amount, message };
    match asker {
        PrincipalKind::Member => Request::with_body(Method::POST, "/v2/transactions/request", &body),
        PrincipalKind::Agent => Request::with_body(Method::POST, "/mandala/request", &body).through_mandala(action),
    }
}
