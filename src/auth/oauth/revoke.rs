//! Token revocation (RFC 7009). The reply never says whether the token was known.

use actix_web::HttpResponse;

use super::client_auth::authenticate;
use super::error::OAuthError;
use super::post::Post;
use crate::secrets::Digest;
use crate::store::{Connection, Selection};

pub async fn revoke(post: Post) -> Result<HttpResponse, OAuthError> {
    let form = post.form()?;
    let cx = &post.oauth.cx;
    let client = authenticate(&post, &form).await?;
    let token = Digest::of(form.required("token")?);
    let now = cx.now();
    let own = |connection: Connection| (connection.grant.client.client_id == client.id).then_some(connection.grant.id);

    if let Some(id) = cx.store.access_token(token).await?.and_then(|token| own(token.connection)) {
        cx.store.write(move |tx| async move { tx.revoke_access_token(token, id, now).await }).await?;
    } else if let Some(id) = cx.store.refresh_token(token).await?.and_then(|token| own(token.connection)) {
        cx.store.write(move |tx| async move { tx.end_connections(&Selection::One(id), now).await }).await?;
    }
    post.oauth.auth.changes.catch_up().await;
    Ok(HttpResponse::Ok().finish())
}
