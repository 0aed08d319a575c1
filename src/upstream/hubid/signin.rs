//! Getting, proving and renewing a JWT.

use http::Method;
use serde_json::json;

use super::people::{self, User};
use super::request::{Auth, Request};
use super::{Client, Jwt};
use crate::domain::HubId;
use crate::secrets::Secret;
use crate::upstream::target::Target;
use crate::upstream::{Cause, Failure, Lenient};

shape! {
    pub struct Issued {
        token: String,
        user_id: HubId,
    }
}

impl Client {
    /// Where a member's browser signs in. HubID does not encode `state` on the way back, so it must be URL-safe.
    pub fn sign_in_url(&self, callback: &str, state: &Secret, site_name: &str) -> Option<String> {
        let target = Target::new("/oauth/authorization?response_type=token")
            .query("client_id", Some(&self.client_id))
            .query("redirect_uri", Some(callback))
            .query("state", Some(state.expose()))
            .query("sitename", Some(site_name));
        self.base.uri(&target).ok().map(|uri| uri.to_string())
    }

    /// Whose JWT this is. We cannot verify one ourselves, so only HubID's word counts.
    pub async fn identify(&self, jwt: &Jwt) -> Result<(HubId, Option<String>), Failure> {
        self.fetch(&people::me(), Some(jwt), |me| {
            let User { id, name, .. } = me.user;
            Some((id?, name))
        })
        .await
    }

    /// May void the old JWT, so it must never be repeated blindly.
    pub async fn renew(&self, old: &Jwt) -> Result<Jwt, Failure> {
        let request = Request::to(Method::PUT, Target::new("/token")).with(Auth::Renewal);
        self.fetch(&request, Some(old), |issued: Issued| Jwt::new(&issued.token?.into())).await
    }

    pub async fn exchange_agent_key(&self, key: &Secret) -> Result<(HubId, Jwt), Failure> {
        let request = Request::with_body(Method::POST, "/mandala/key/token", &json!({ "key": key.expose() }));
        let read = |issued: Issued| Some((issued.user_id?, Jwt::new(&issued.token?.into())?));
        self.fetch(&request.with(Auth::AgentKey), None, read).await
    }

    /// Asks with our key and no JWT. HubID then objects to the one or the other.
    pub async fn probe(&self) -> Result<(), Cause> {
        match self.send(&Request::<()>::get("/markets"), None).await.map_err(|failure| failure.cause) {
            Ok(_) | Err(Cause::JwtRefused { .. } | Cause::Refused { .. } | Cause::RateLimited { .. }) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    async fn fetch<T: Lenient, U>(
        &self,
        request: &Request<T>,
        jwt: Option<&Jwt>,
        read: impl FnOnce(T) -> Option<U>,
    ) -> Result<U, Failure> {
        self.send(request, jwt).await?.data.found().and_then(read).ok_or_else(|| self.unexpected_shape(false))
    }
}
