//! The kill switches.

use crate::context::Context;
use crate::store;

/// Every replica learns of it within a second.
pub async fn switch_tool(cx: &Context, name: &'static str, on: bool) -> store::Result<()> {
    let now = cx.now();
    cx.store.write(move |tx| async move { tx.switch_tool(name, on, now).await }).await
}
