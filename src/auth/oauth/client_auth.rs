//! Which client is calling `/token`, `/revoke` or `/device_authorization`.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::documents::DocumentUrl;
use super::error::{Code, OAuthError};
use super::post::Post;
use crate::auth::limits::{Limit, address_group};
use crate::domain::RedirectUris;
use crate::http::request::{Params, authorization};
use crate::secrets::Secret;
use crate::store::Client;

fn refused(why: &str) -> OAuthError {
    OAuthError::new(Code::InvalidClient, why)
}

/// A secret may come by Basic or in the body, whichever method the client registered.
pub async fn authenticate(post: &Post, form: &Params) -> Result<Client, OAuthError> {
    let oauth = &post.oauth;
    let (id, secret) = credentials(post, form)?;
    let client = match DocumentUrl::parse(&id) {
        Ok(_) if oauth.cx.settings.features.client_metadata => Some(document_client(id)),
        _ => oauth.cx.store.client(&id).await?,
    };
    let client = client.ok_or_else(|| refused("this client is not known: register again"))?;
    let (hash, secret) = match (&client.secret_hash, secret) {
        (None, None) => return Ok(client),
        (None, Some(_)) => return Err(refused("this is a public client: send no client_secret")),
        (Some(_), None) => return Err(refused("this client must send its client_secret")),
        (Some(hash), Some(secret)) => (hash, secret),
    };
    let wrong_secrets = Limit::WrongClientSecrets.of(format!("{} {}", address_group(post.address), client.id));
    let right = match hash.is_slow() {
        true => oauth.slow_secrets.accepts(hash, secret, || oauth.limiter.check(wrong_secrets)).await?,
        false => hash.accepts(&secret),
    };
    if !right {
        oauth.limiter.take_exactly(wrong_secrets).await?;
        return Err(refused("the client_secret is wrong"));
    }
    Ok(client)
}

/// Its document is not fetched here: the code or token that it presents was bound to its id at consent.
fn document_client(id: String) -> Client {
    Client::of_document(id, None, RedirectUris::default())
}

fn credentials(post: &Post, form: &Params) -> Result<(String, Option<Secret>), OAuthError> {
    let id = form.optional("client_id")?;
    let secret = form.optional("client_secret")?;
    let Some(basic) = authorization(post.request.head(), "Basic") else {
        return Ok((id.ok_or_else(|| refused("client_id is required"))?.into(), secret.map(Secret::from)));
    };
    let (basic_id, basic_secret) = decode_basic(basic).ok_or_else(|| refused("the Basic credentials are malformed"))?;
    let basic_secret = Some(basic_secret.as_str()).filter(|secret| !secret.is_empty());
    if id.is_some_and(|id| id != basic_id) || secret.zip(basic_secret).is_some_and(|(one, other)| one != other) {
        return Err(refused("the credentials in the body differ from those in the Authorization header"));
    }
    Ok((basic_id, basic_secret.or(secret).map(Secret::from)))
}

/// Each half is form-encoded (RFC 6749 §2.3.1).
fn decode_basic(encoded: &str) -> Option<(String, String)> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let decode = |half: &str| Some(percent_decode_str(&half.replace('+', " ")).decode_utf8().ok()?.into_owned());
    let (id, secret) = pair.rsplit_once(':')?;
    Some((decode(id).filter(|id| !id.contains('\0'))?, decode(secret)?))
}
