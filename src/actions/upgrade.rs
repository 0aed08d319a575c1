//! Makes actions of the writes that 0.1.0 stored. It needs the keys, so no SQL migration can do it.
//!
//! Each batch is one transaction, so a process that is killed loses nothing, and the next start goes on.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;

use super::receipt::SEND_TOOL;
use super::{Details, intent};
use crate::context::Context;
use crate::domain::ActionState::{AwaitingOwner, Done, Refused, Unknown};
use crate::domain::{HoldReason, HubId, Party, Scope, Scopes, Transfer, Ven};
use crate::secrets::Digest;
use crate::store::{self, Action, LedgerEntry, LegacyWrite};

/// Small enough for a distant database to take one within a transaction's time.
const BATCH: i64 = 400;

/// Must end before anything reads the ledger. The newest go first, so a key that was used twice goes to the latest.
pub async fn adopt_legacy_writes(cx: &Arc<Context>) -> store::Result<()> {
    let mut adopted = 0;
    while !cx.store.legacy_writes(1).await?.is_empty() {
        let shared = cx.clone();
        let batch = cx.store.write(move |tx| async move {
            tx.lock("legacy writes").await?;
            let writes = tx.legacy_writes(BATCH).await?;
            let count = writes.len();
            tx.adopt_legacy_writes(writes.into_iter().map(|write| action_from(&shared, write)).collect()).await?;
            Ok(count)
        });
        if adopted % 50_000 == 0 {
            tracing::info!(adopted, "moving the writes of 0.1.0 into the table of actions");
        }
        adopted += batch.await?;
    }
    if let Err(error) = cx.store.scrub_legacy_writes().await {
        tracing::warn!(%error, "cannot clear the texts of 0.1.0 from the database's free space; the next start tries again");
    }
    Ok(())
}

fn action_from(cx: &Context, write: LegacyWrite) -> Action {
    let details = details_of(&write);
    let was_held = write.needs_approval == Some(1);
    let send = details.transfer.as_ref().map(|transfer| LedgerEntry {
        counts_until: write.counts_until.unwrap_or_default(),
        next_check_at: (write.state == Unknown).then_some(write.ends_at),
        ..intent::ledger_entry(cx, transfer, details.recipient())
    });
    // 0.1.0 forgot a send's key after a day, but kept its text. A plain refusal had freed it, and it stays free.
    let lapsed_key = write.idempotency_key.as_ref().filter(|_| write.state != Refused || was_held);
    let lapsed_key = lapsed_key.map(|key| intent::key_digest(cx, write.principal.hubid, &write.tool, key));
    Action {
        id: write.id,
        scopes: if send.is_some() { Scopes::of(&[Scope::VenSend]) } else { Scopes::default() },
        principal: write.principal,
        connection_id: write.connection_id,
        owner: write.owner.unwrap_or(Digest([0; 32])),
        client_name: write.client_name.unwrap_or_default(),
        client_claim: write.client_claim,
        key_digest: write.key_digest.or(lapsed_key),
        arguments: write.arguments,
        fingerprint: intent::fingerprint(cx, &write.tool, &details.arguments, details.transfer.as_ref()),
        sealed: Some(details.seal(cx, write.id)),
        state: write.state,
        hold_reason: was_held.then_some(HoldReason::OverThreshold),
        cancellation: None,
        created_at: write.created_at,
        approved_at: None,
        ends_at: write.ends_at,
        tool: write.tool,
        send,
    }
}

/// A send's arguments can be rebuilt from the ledger. Of any other write, only the result was kept.
fn details_of(write: &LegacyWrite) -> Details {
    #[derive(Serialize)]
    struct Arguments<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        to_user_id: Option<HubId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        to_email: Option<&'a str>,
        amount: Ven,
        purpose: &'a str,
    }

    let result = write.result.clone().filter(|_| matches!(write.state, Done | AwaitingOwner));
    let outcome = Details {
        summary: write.tool.clone(),
        result: result.and_then(|json| RawValue::from_string(json).ok()),
        // Its own text has advice about keys that no longer holds.
        failure: (write.state == Refused).then(|| "Hub Culture refused it, or could not be reached.".into()),
        ..Details::default()
    };
    let (SEND_TOOL, Some(amount), Some(recipient), Some(purpose)) =
        (write.tool.as_str(), write.amount, &write.recipient, &write.purpose)
    else {
        return outcome;
    };
    let party = match recipient.parse() {
        Ok(id) => Party::Person { id, name: None, address: None },
        Err(_) => Party::Address(recipient.clone()),
    };
    let arguments = Arguments { to_user_id: party.hubid(), to_email: party.address(), amount, purpose };
    Details {
        arguments: serde_json::to_string(&arguments).unwrap_or_default(),
        key: write.idempotency_key.clone(),
        summary: format!("Send {amount} Ven"),
        preposition: "to".into(),
        audience: party.into(),
        named_by: Scopes::of(&[Scope::ProfileRead, Scope::VenRead]).to_string(),
        transfer: Some(Transfer { amount, purpose: purpose.clone(), repeat: false }),
        ..outcome
    }
}
