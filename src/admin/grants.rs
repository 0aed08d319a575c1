//! Connections, as an operator ends them.

use crate::context::Context;
use crate::store::{self, Selection};

/// Gives how many ended.
pub async fn revoke(cx: &Context, selection: Selection) -> store::Result<usize> {
    let now = cx.now();
    cx.store.write(move |tx| async move { tx.end_connections(&selection, now).await }).await
}
