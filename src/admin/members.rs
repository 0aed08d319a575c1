//! Erases a person.

use crate::context::Context;
use crate::domain::{HubId, Id};
use crate::store::{ActionFilter, Erased, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum ErasureError {
    /// Its purpose and recipient are what would settle it.
    #[error(
        "nothing was erased, because the send {0} is in flight or unknown. Wait for it to end, or settle it: \
         `hub-mcp sends list --unknown` shows how it can be found"
    )]
    UnsettledSend(Id),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Safe to interrupt and run again. Tells `progress` of each number of actions that it has erased.
pub async fn erase(cx: &Context, hubid: HubId, progress: impl Fn(u64)) -> Result<Erased, ErasureError> {
    let now = cx.now();
    let ending = cx.store.write(move |tx| async move {
        if let Some(send) = tx.lock_for_erasure(hubid, now).await?.pop() {
            return Ok(Err(ErasureError::UnsettledSend(send)));
        }
        let newest = tx.actions(hubid, ActionFilter::default(), 0, 1).await?.pop();
        Ok(Ok((tx.erase_member(hubid, now).await?, newest.map(|action| action.id))))
    });
    // Only up to the newest action: a later one is from a new connection, and may be in flight.
    let (mut erased, mut next) = ending.await??;
    while let Some(last) = next {
        let page = cx.store.action_page(Some(hubid), last).await?;
        next = page.last().map(|oldest| oldest.id);
        let first = next.unwrap_or(last);
        let count = cx.store.write(move |tx| async move { tx.erase_details(hubid, first, last).await }).await?;
        erased.actions += count;
        progress(count);
    }
    cx.store.empty_log().await?;
    Ok(erased)
}
