//! Taking away from a live connection. Giving it more takes a new consent.

use crate::context::Context;
use crate::domain::Id;
use crate::store::{self, Choices, Selection};

/// Keeps only what both the connection and `asked` allow. Says whether that changed anything.
pub async fn narrow(cx: &Context, id: Id, asked: Choices) -> store::Result<bool> {
    let now = cx.now();
    let operators = cx.settings.ask_first;
    let narrowed = cx.store.write(move |tx| async move {
        let Some(connection) = tx.lock_connection(id).await? else { return Ok(false) };
        let held = connection.grant.choices;
        let stricter = asked.ask_first.filter(|asked| *asked > connection.grant.ask_first(operators));
        let choices = Choices {
            scopes: held.scopes & asked.scopes,
            limits: held.limits.lowered_to(asked.limits),
            ask_first: stricter.or(held.ask_first),
        };
        if choices != held {
            tx.set_choices(id, choices, now).await?;
        }
        Ok(choices != held)
    });
    narrowed.await
}

pub async fn revoke(cx: &Context, id: Id) -> store::Result<()> {
    let now = cx.now();
    cx.store.write(move |tx| async move { tx.end_connections(&Selection::One(id), now).await }).await.map(drop)
}
