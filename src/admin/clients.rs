//! The OAuth clients that an operator vouches for.

use crate::context::Context;
use crate::store::{self, Client};

/// False if its id is taken.
pub async fn create(cx: &Context, client: Client) -> store::Result<bool> {
    cx.store.write(move |tx| async move { tx.add_client(&client).await }).await
}

/// Gives the number of connections that ended with it, or nothing if there is no such client.
pub async fn delete(cx: &Context, id: String) -> store::Result<Option<usize>> {
    let now = cx.now();
    cx.store.write(move |tx| async move { tx.delete_client(&id, now).await }).await
}
