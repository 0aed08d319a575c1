//! Makes safe what a restored backup has brought back.

use std::time::Duration;

use crate::context::Context;
use crate::domain::Cancellation;
use crate::store::{self, Tx};

/// Each may have been approved and made after the backup, and a second approval would make it again. Gives how many.
pub async fn cancel_all_waiting(cx: &Context, progress: impl Fn(u64)) -> store::Result<usize> {
    let mut total = 0;
    loop {
        let held = cx.store.some_held_actions().await?;
        let Some(first_lapse) = held.iter().map(|action| action.ends_at).min() else { return Ok(total) };
        // One that has lapsed by now is cancelled too, or its client would be told that nothing was done.
        let at = cx.now().min(first_lapse - Duration::from_millis(1));
        let cancel = move |tx: Tx| async move { tx.cancel_actions(held, Cancellation::Restored, at).await };
        let cancelled = cx.store.write(cancel).await?;
        progress(cancelled as u64);
        total += cancelled;
    }
}

/// Nothing says which entries were removed after the backup. Gives how many there were.
pub async fn empty_allowed_lists(cx: &Context) -> store::Result<u64> {
    cx.store.write(|tx| async move { tx.empty_all_allowed_lists().await }).await
}
