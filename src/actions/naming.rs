//! Learns the names in an action's audience, so that no list of what happened needs to ask HubID.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};

use super::Details;
use crate::auth::{Auth, Session};
use crate::domain::{ActionState, Subject};
use crate::scan::MAX_AT_ONCE;
use crate::store::{Action, SealedTable};
use crate::upstream::hubid::lookups;

/// A name is a nicety, and the caller is waiting.
pub const NAMING_PATIENCE: Duration = Duration::from_millis(1500);
const MAX_FOR_A_HOLD: usize = 24;

/// An action that was not held costs at most one request more. Most cost none, since the allowed list has the names.
pub async fn name_audience(auth: &Auth, session: &Arc<Session>, action: &Action, details: &mut Details) {
    let audience = &details.audience;
    let budget = if action.state == ActionState::AwaitingMember { MAX_FOR_A_HOLD } else { 1 };
    let unnamed = audience.subjects().filter(|subject| audience.name_of(*subject).is_none());
    let unnamed: Vec<_> = unnamed.take(budget).collect();
    let found = stream::iter(unnamed).map(|subject| name_of(auth, session, subject)).buffer_unordered(MAX_AT_ONCE);
    let found: Vec<_> = found.take_until(tokio::time::sleep(NAMING_PATIENCE)).collect().await;
    let mut names: HashMap<_, _> = found.into_iter().flatten().collect();
    let Some(old) = action.sealed.clone().filter(|_| !names.is_empty()) else { return };

    details.audience.learn_names(|subject| names.remove(&subject));
    let id = action.id.to_string();
    let new = details.seal(&auth.cx, action.id);
    let stored =
        auth.cx.store.write(move |tx| async move { tx.replace_sealed(SealedTable::Actions, &id, &old, &new).await });
    if let Err(error) = stored.await {
        tracing::warn!(%error, id = %action.id, "cannot store the names in an audience");
    }
}

async fn name_of(auth: &Auth, session: &Arc<Session>, subject: Subject) -> Option<(Subject, String)> {
    let request = match subject {
        Subject::Person(id) => lookups::person(id),
        Subject::Hub(id) => lookups::hub(id),
        Subject::StatusLine => return None,
    };
    let record = auth.credentials.ask(session, &request).await.ok()?.data.found()?;
    Some((subject, record.name()?))
}
