//! What lets us act for a principal at HubID.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use super::error::AuthError;
use crate::domain::{DAY, HOUR, MINUTE, Time};
use crate::secrets::{Keyring, SealError, Sealed, Secret};
use crate::store::Connection;
use crate::upstream::Reading;
use crate::upstream::hubid::Jwt;

const RENEW_EARLY: Duration = MINUTE.saturating_mul(5);
/// Mandala refuses a JWT that is older than an hour, whatever it claims.
const AGENT_RENEWAL: Duration = MINUTE.saturating_mul(50);

/// HubID renews a member's JWT for this long after the sign-in.
const RENEWABLE_FOR: Duration = DAY.saturating_mul(14);

#[derive(Clone, Debug)]
pub struct Credential {
    pub jwt: Jwt,
    pub agent_key: Option<Secret>,
    pub renew_at: Time,
    pub expires_at: Time,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    jwt: String,
    agent_key: Option<String>,
    renew_at: i64,
    expires_at: i64,
}

impl Credential {
    pub fn new(jwt: Jwt, agent_key: Option<Secret>, now: Time) -> Self {
        let claimed = Claims::of(&jwt).and_then(|claims| claims.exp.found()).map_or(now + DAY, Time::from_seconds);
        let (renew_at, expires_at) = match agent_key {
            None => (claimed - RENEW_EARLY, claimed),
            Some(_) => ((claimed - RENEW_EARLY).min(now + AGENT_RENEWAL), claimed.min(now + HOUR)),
        };
        Self { jwt, agent_key, renew_at, expires_at }
    }

    /// Whether a member's JWT has expired, and is too old for HubID to renew. `connected_at` stands in for the
    /// sign-in where renewal has moved the JWT's own `iat`.
    pub(super) fn is_beyond_renewal(&self, connected_at: Time, now: Time) -> bool {
        let issued_at = Claims::of(&self.jwt).and_then(|claims| claims.iat.found()).map(Time::from_seconds);
        let signed_in_at = issued_at.unwrap_or(connected_at).min(connected_at);
        self.agent_key.is_none() && now >= self.expires_at && now >= signed_in_at + RENEWABLE_FOR
    }

    pub(super) fn stored_in(connection: &Connection, keyring: &Keyring) -> Result<Self, AuthError> {
        let sealed = connection.credential.sealed.as_ref().ok_or(AuthError::SignedOut)?;
        Ok(Self::open(keyring, &connection.grant.id.to_string(), sealed)?)
    }

    pub fn seal(&self, keyring: &Keyring, row: &str) -> Sealed {
        let stored = Stored {
            jwt: self.jwt.expose().into(),
            agent_key: self.agent_key.as_ref().map(|key| key.expose().into()),
            renew_at: self.renew_at.millis(),
            expires_at: self.expires_at.millis(),
        };
        keyring.seal(row, &serde_json::json!(stored).to_string().into())
    }

    pub fn open(keyring: &Keyring, row: &str, sealed: &Sealed) -> Result<Self, SealError> {
        // The cause could quote a secret.
        let stored: Stored = serde_json::from_str(keyring.open(row, sealed)?.expose()).map_err(|_| SealError)?;
        Ok(Self {
            jwt: Jwt::new(&stored.jwt.into()).ok_or(SealError)?,
            agent_key: stored.agent_key.map(Secret::from),
            renew_at: Time::from_millis(stored.renew_at),
            expires_at: Time::from_millis(stored.expires_at),
        })
    }
}

/// Unverified, and used only to plan renewal.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Claims {
    iat: Reading<i64>,
    exp: Reading<i64>,
}

impl Claims {
    fn of(jwt: &Jwt) -> Option<Self> {
        let payload = jwt.expose().split('.').nth(1)?.trim_end_matches('=');
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
    }
}
