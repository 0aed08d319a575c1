//! What the store already holds that bears on a new call. The reads do not wait for each other, so they can share a
//! round trip.

use futures_util::future::try_join4;

use super::Plan;
use super::intent::{self, Intent};
use crate::context::Context;
use crate::domain::Time;
use crate::secrets::Digest;
use crate::store::{self, Action, AllowedEntry, Db, KeyHolder, LedgerEntry, Usage};

/// What a call is compared with earlier actions by.
pub struct Marks {
    pub key_digest: Option<Digest>,
    pub fingerprint: Digest,
    pub send: Option<LedgerEntry>,
}

pub struct History {
    pub key_holder: Option<KeyHolder>,
    /// The actions that this call may be a repeat of.
    pub similar: Vec<Action>,
    /// The allowed list's entries for its audience.
    pub allowed: Vec<AllowedEntry>,
    /// Read only for a send.
    pub usage: Usage,
}

impl Marks {
    pub fn of(cx: &Context, intent: &Intent, plan: Option<&Plan>) -> Self {
        let Intent { caller, tool, arguments, key, .. } = intent;
        let transfer = plan.and_then(|plan| plan.transfer.as_ref());
        let recipient = plan.and_then(|plan| plan.audience.0.first());
        Self {
            key_digest: key.as_ref().map(|key| intent::key_digest(cx, caller.session.principal.hubid, tool, key)),
            fingerprint: intent::fingerprint(cx, tool, arguments, transfer),
            send: transfer.map(|transfer| intent::ledger_entry(cx, transfer, recipient)),
        }
    }
}

impl History {
    /// The caller holds the HubID's lock.
    pub async fn read(db: &Db, intent: &Intent, plan: Option<&Plan>, marks: &Marks, now: Time) -> store::Result<Self> {
        let connection = intent.caller.session.id;
        let hubid = intent.caller.session.principal.hubid;
        let subjects: Vec<_> = plan.iter().flat_map(|plan| plan.audience.subjects()).collect();

        let key_holder = async {
            match marks.key_digest {
                Some(key) => db.key_holder(key).await,
                None => Ok(None),
            }
        };
        let similar = async {
            match (&marks.send, plan) {
                (Some(send), _) => db.sends_like(hubid, marks.fingerprint, send, now).await,
                (None, Some(Plan { one_at_a_time: true, .. })) => {
                    Ok([db.open_actions(hubid).await?, db.held_like(connection, marks.fingerprint).await?].concat())
                }
                (None, _) => db.held_like(connection, marks.fingerprint).await,
            }
        };
        let usage = async {
            match &marks.send {
                Some(send) => db.usage(hubid, Some(connection), send.recipient, now).await,
                None => Ok(Usage::default()),
            }
        };
        let (key_holder, similar, allowed, usage) =
            try_join4(key_holder, similar, db.allowed_among(hubid, &subjects), usage).await?;
        Ok(Self { key_holder, similar, allowed, usage })
    }
}
