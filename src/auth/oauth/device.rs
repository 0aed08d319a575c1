//! The device flow (RFC 8628): its start, its user codes, and who vouches for a client.

pub mod decision;
#[cfg(test)]
mod tests;

use std::fmt;
use std::net::IpAddr;

use actix_web::HttpResponse;
use rand::seq::IndexedRandom;
use serde_json::json;

use super::OAuth;
use super::authorize::offered_scopes;
use super::client_auth::authenticate;
use super::documents::{DocumentError, DocumentUrl};
use super::error::{Code, OAuthError};
use super::metadata::check_resource;
use super::post::Post;
use crate::auth::limits::Limit;
use crate::context::Context;
use crate::secrets::{Digest, Purpose, Secret};
use crate::store::{self, Client, ClientLabel, ClientOrigin, DeviceCode, DeviceState};

/// Crockford's base32, which leaves out the letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 8;

/// What a person types. It prints as `XXXX-XXXX`.
#[derive(Debug, PartialEq, Eq)]
pub struct UserCode(String);

impl UserCode {
    fn generate() -> Self {
        let mut rng = rand::rng();
        let drawn = ALPHABET.choose_iter(&mut rng).into_iter().flatten();
        Self(drawn.take(LENGTH).map(|c| char::from(*c)).collect())
    }

    /// Forgives what a typist gets wrong: case, separators, and the letters O, I and L for digits.
    pub fn parse(typed: &str) -> Option<Self> {
        let meant = |c: char| match c.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            c => c,
        };
        let code: String = typed.chars().filter(|c| c.is_alphanumeric()).map(meant).collect();
        (code.len() == LENGTH && code.bytes().all(|c| ALPHABET.contains(&c))).then_some(Self(code))
    }

    /// Keyed, since 40 bits can be tried in turn.
    pub fn digest(&self, cx: &Context) -> Digest {
        cx.digests.digest(Purpose::UserCode, &[&self.0])
    }
}

impl fmt::Display for UserCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, second) = self.0.split_at(LENGTH / 2);
        write!(f, "{first}-{second}")
    }
}

/// A stranger who could start the flow could send its code to a victim (§5.4), so someone must vouch for the client.
fn is_vouched_for(client: &Client) -> bool {
    match client.origin {
        ClientOrigin::Operator => client.secret_hash.is_some(),
        ClientOrigin::Document => true,
        ClientOrigin::SelfRegistered => false,
    }
}

pub(super) async fn start(post: Post) -> Result<HttpResponse, OAuthError> {
    let cx = &post.oauth.cx;
    let form = post.form()?;
    let client = authenticate(&post, &form).await?;
    if !is_vouched_for(&client) {
        let why = "the device flow is for an operator's client with its secret, or a client with a metadata document";
        return Err(OAuthError::new(Code::UnauthorizedClient, why));
    }
    check_resource(&cx.settings, &form)?;
    post.oauth.limiter.take_exactly(Limit::SignIns.of_address(post.address)).await?;

    let device_code = Secret::random();
    let now = cx.now();
    let lifetimes = &cx.settings.lifetimes;
    let user_code = loop {
        let user_code = UserCode::generate();
        let device = DeviceCode {
            digest: device_code.digest(),
            user_code: user_code.digest(cx),
            client_id: client.id.clone(),
            offered: offered_scopes(&cx.settings, form.optional("scope")?),
            address: post.address.to_string(),
            state: DeviceState::Pending,
            decided_by: None,
            connection_id: None,
            created_at: now,
            polled_at: None,
            expires_at: now + lifetimes.device_code,
        };
        if cx.store.write(move |tx| async move { tx.add_device(&device).await }).await? {
            break user_code;
        }
    };
    Ok(HttpResponse::Ok().json(json!({
        "device_code": device_code.expose(),
        "user_code": user_code.to_string(),
        "verification_uri": cx.settings.url("/activate"),
        "verification_uri_complete": cx.settings.url(&format!("/activate?user_code={user_code}")),
        "expires_in": lifetimes.device_code.as_secs(),
        "interval": lifetimes.device_poll.as_secs(),
    })))
}

impl OAuth {
    /// A device's client in the words of whoever vouches for it, or nothing if nobody does any longer. Anyone can
    /// present a public client's id, so a document vouches only if it lists this grant.
    pub async fn vouched_label(
        &self,
        client_id: &str,
        address: IpAddr,
    ) -> store::Result<Result<Option<ClientLabel>, DocumentError>> {
        let name = match DocumentUrl::parse(client_id) {
            Ok(_) if !self.cx.settings.features.client_metadata => None,
            Ok(url) => match self.documents.get(&url, address).await {
                Ok(document) => document.lists_device_grant.then(|| url.host().into()),
                Err(error) => return Ok(Err(error)),
            },
            Err(_) => self.cx.store.client(client_id).await?.filter(is_vouched_for).and_then(|client| client.name),
        };
        Ok(Ok(name.map(|client_name| ClientLabel { client_id: client_id.into(), client_name, client_claim: None })))
    }
}
