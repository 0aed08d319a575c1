//! Reading and changing an allowed list. Only a [`Guardian`] can change one.

use std::collections::HashMap;
use std::sync::Arc;

use super::{DecisionError, Guardian};
use crate::context::Context;
use crate::domain::{HubId, Subject, Time, Ven};
use crate::store::{self, AllowedEntry, Tx};

pub struct Listed {
    pub subject: Subject,
    pub name: Option<String>,
    pub per_24h: Ven,
    /// What may still go to a person unasked.
    pub left: Ven,
    pub added_at: Time,
}

pub enum Edit {
    /// An entry that is there already keeps its amount, unless one is given.
    Add {
        subject: Subject,
        name: Option<String>,
        per_24h: Option<Ven>,
    },
    /// Does nothing for someone who is not on the list.
    SetAmount {
        person: HubId,
        per_24h: Ven,
    },
    Remove(Subject),
}

/// In order of name. An agent's owner is not among them, unless added.
pub async fn list(cx: &Context, hubid: HubId) -> store::Result<Vec<Listed>> {
    let sent: HashMap<_, _> = cx.store.unasked_by_recipient(hubid, cx.now()).await?.into_iter().collect();
    let describe = |entry: &AllowedEntry| {
        let sent = if let Subject::Person(id) = entry.subject { sent.get(&id).copied() } else { None };
        Listed {
            subject: entry.subject,
            name: name_in(cx, entry),
            per_24h: entry.per_24h,
            left: entry.per_24h.less(sent.unwrap_or_default()),
            added_at: entry.added_at,
        }
    };
    let mut list: Vec<_> = cx.store.allowed_list(hubid).await?.iter().map(describe).collect();
    list.sort_by_cached_key(|entry| entry.name.as_deref().map(str::to_lowercase));
    Ok(list)
}

/// Makes the edits together.
pub async fn edit(cx: &Arc<Context>, guardian: Guardian, hubid: HubId, edits: Vec<Edit>) -> Result<(), DecisionError> {
    let shared = cx.clone();
    let edited = cx.store.write(move |tx| async move {
        tx.lock_hubid(hubid, shared.now()).await?;
        match guardian.guards(&tx, hubid).await? {
            true => apply(&shared, &tx, hubid, edits).await.map(Some),
            false => Ok(None),
        }
    });
    edited.await?.ok_or(DecisionError::NotFound)
}

/// The caller holds the HubID's lock, and has checked its guardian.
pub(super) async fn apply(cx: &Context, tx: &Tx, hubid: HubId, edits: Vec<Edit>) -> store::Result<()> {
    for edit in edits {
        match edit {
            Edit::Add { subject, name, per_24h } => {
                let name =
                    name.map(|name| cx.settings.keyring.seal(&AllowedEntry::id_of(hubid, subject), &name.into()));
                let per_24h = per_24h.filter(|_| matches!(subject, Subject::Person(_)));
                tx.allow(hubid, subject, name, per_24h, cx.now()).await?;
            }
            Edit::SetAmount { person, per_24h } => tx.set_allowance(hubid, person, per_24h).await?,
            Edit::Remove(subject) => tx.disallow(hubid, subject).await?,
        }
    }
    Ok(())
}

pub(super) fn name_in(cx: &Context, entry: &AllowedEntry) -> Option<String> {
    Some(cx.settings.keyring.open(&entry.id, entry.sealed.as_ref()?).ok()?.expose().into())
}
