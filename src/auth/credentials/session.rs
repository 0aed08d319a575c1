//! A connection as this process holds it in memory.

use std::sync::atomic::{AtomicI64, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::Credential;
use crate::context::Context;
use crate::domain::{Id, Principal, Scopes, Time, ToolError};
use crate::secrets::Digest;
use crate::store::Connection;
use crate::upstream::hubid::Jwt;

/// An admitted bearer token.
#[derive(Clone)]
pub struct Caller {
    pub session: Arc<Session>,
    /// The token's scopes, cut to its connection's and to `ENABLED_SCOPES`.
    pub scopes: Scopes,
    pub token: Digest,
}

pub struct Session {
    pub id: Id,
    pub principal: Principal,
    /// What was read of this connection before this generation is out of date.
    pub(super) changed_in: AtomicU64,
    pub(super) use_noted_at: AtomicI64,
    current: Mutex<CurrentJwt>,
    /// Held while the JWT is renewed. It keeps the last failure, for the calls that waited meanwhile.
    pub(super) renewing: tokio::sync::Mutex<Option<Box<(Instant, ToolError)>>>,
}

#[derive(Clone)]
pub(super) struct CurrentJwt {
    pub jwt: Jwt,
    pub version: i64,
    pub renew_at: Time,
    pub expires_at: Time,
}

impl CurrentJwt {
    pub fn of(credential: &Credential, version: i64) -> Self {
        Self { jwt: credential.jwt.clone(), version, renew_at: credential.renew_at, expires_at: credential.expires_at }
    }
}

impl Session {
    pub(super) fn new(cx: &Context, connection: &Connection) -> Result<Self, ToolError> {
        let credential = stored_credential(cx, connection)?;
        Ok(Self {
            id: connection.grant.id,
            principal: connection.grant.principal,
            changed_in: AtomicU64::new(0),
            use_noted_at: connection.last_used_at.unwrap_or_default().millis().into(),
            current: CurrentJwt::of(&credential, connection.credential.credential_version).into(),
            renewing: None.into(),
        })
    }

    pub(super) fn current(&self) -> CurrentJwt {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn keep(&self, current: CurrentJwt) -> CurrentJwt {
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = current.clone();
        current
    }
}

/// A missing encryption key is our fault, and must not sign anyone out.
pub(super) fn stored_credential(cx: &Context, connection: &Connection) -> Result<Credential, ToolError> {
    let sealed = connection.credential.sealed.as_ref().ok_or(ToolError::SignedOut)?;
    Credential::open(&cx.settings.keyring, &connection.grant.id.to_string(), sealed).map_err(ToolError::internal)
}
