//! Dynamic client registration (RFC 7591). It keeps what it can of a request, and replies with what it kept.

use actix_web::HttpResponse;
use serde_json::{Map, Value, json};

use super::client_name::claimed_name;
use super::error::{Code, OAuthError};
use super::grant_type::GrantType;
use super::metadata::AUTH_METHODS;
use super::post::Post;
use crate::auth::limits::Limit;
use crate::config::Settings;
use crate::domain::{Id, RedirectUri, RedirectUris};
use crate::secrets::{Secret, SecretHash};
use crate::store::{Client, ClientOrigin};

const MAX_URIS: usize = 32;
/// Anyone may register, and what they register is stored.
const MAX_URI_BYTES_IN_ALL: usize = 8 * 1024;

pub async fn register(post: Post) -> Result<HttpResponse, OAuthError> {
    let cx = &post.oauth.cx;
    let settings = &cx.settings;
    post.oauth.limiter.take_exactly(Limit::Registrations.of_address(post.address)).await?;
    let malformed = |why| OAuthError::new(Code::InvalidClientMetadata, why);
    let asked: Map<String, Value> =
        serde_json::from_slice(&post.body).map_err(|_| malformed("the body must be a JSON object"))?;
    let uris = asked.get("redirect_uris").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    if uris.len() > MAX_URIS {
        return Err(malformed("redirect_uris must hold at most 32 URIs"));
    }
    let redirect_uris = allowed_uris(settings, uris.iter().filter_map(|uri| uri.as_str()?.parse().ok()));
    if redirect_uris.0.is_empty() {
        let why = "redirect_uris must list a URI with no userinfo or fragment that the operator's ALLOWED_REDIRECT_URIS allows";
        return Err(OAuthError::new(Code::InvalidRedirectUri, why));
    }
    if redirect_uris.0.iter().map(|uri| uri.as_str().len()).sum::<usize>() > MAX_URI_BYTES_IN_ALL {
        return Err(malformed("redirect_uris must hold at most 8 KiB in all"));
    }

    let method = asked.get("token_endpoint_auth_method").and_then(Value::as_str);
    let method = method.filter(|method| AUTH_METHODS.contains(method)).unwrap_or("none");
    let secret = (method != "none").then(Secret::random);
    let client = Client {
        id: Id::generate().to_string(),
        origin: ClientOrigin::SelfRegistered,
        name: asked.get("client_name").and_then(Value::as_str).and_then(claimed_name),
        redirect_uris,
        secret_hash: secret.as_ref().map(SecretHash::quick),
        created_at: cx.now(),
    };
    let grants = GrantType::enabled(settings).filter(|grant| *grant != GrantType::DeviceCode);
    let mut reply = json!({
        "client_id": client.id,
        "client_id_issued_at": client.created_at.seconds(),
        "redirect_uris": client.redirect_uris.0.iter().map(RedirectUri::as_str).collect::<Vec<_>>(),
        "token_endpoint_auth_method": method,
        "grant_types": grants.map(GrantType::name).collect::<Vec<_>>(),
        "response_types": ["code"],
    });
    if let Some(name) = &client.name {
        reply["client_name"] = name.as_str().into();
    }
    if let Some(secret) = secret {
        reply["client_secret"] = secret.expose().into();
        reply["client_secret_expires_at"] = 0.into();
    }
    cx.store.write(move |tx| async move { tx.add_client(&client).await }).await?;
    Ok(HttpResponse::Created().json(reply))
}

fn allowed_uris(settings: &Settings, uris: impl Iterator<Item = RedirectUri>) -> RedirectUris {
    let mut kept = Vec::new();
    for uri in uris.filter(|uri| is_allowed(settings, uri)) {
        if !kept.contains(&uri) {
            kept.push(uri);
        }
    }
    RedirectUris(kept)
}

/// Tells the operator the entry that would let a refused client in.
pub fn is_allowed(settings: &Settings, uri: &RedirectUri) -> bool {
    let allowed = settings.allows_redirect(uri);
    if !allowed {
        let entry = &uri.url()[..url::Position::AfterPath];
        let with_query = uri.url().query().is_some();
        tracing::warn!(
            entry,
            with_query,
            "refused a redirect URI: to admit it, add this entry to ALLOWED_REDIRECT_URIS"
        );
    }
    allowed
}
