//! What lets us act for a principal at HubID.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::domain::{DAY, HOUR, MINUTE, Time};
use crate::secrets::{Keyring, SealError, Sealed, Secret};
use crate::upstream::Reading;
use crate::upstream::hubid::Jwt;

const RENEW_EARLY: Duration = MINUTE.saturating_mul(5);
/// Mandala refuses a JWT that is older than an hour, whatever it claims.
const AGENT_RENEWAL: Duration = MINUTE.saturating_mul(50);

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
        let claimed = claimed_expiry(&jwt).unwrap_or(now + DAY);
        let (renew_at, expires_at) = match agent_key {
            None => (claimed - RENEW_EARLY, claimed),
            Some(_) => ((claimed - RENEW_EARLY).min(now + AGENT_RENEWAL), claimed.min(now + HOUR)),
        };
        Self { jwt, agent_key, renew_at, expires_at }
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
        let stored: Stored = serde_json::from_str(keyring.open(row, sealed)?.expose()).or(Err(SealError))?;
        Ok(Self {
            jwt: Jwt::new(&stored.jwt.into()).ok_or(SealError)?,
            agent_key: stored.agent_key.map(Secret::from),
            renew_at: Time::from_millis(stored.renew_at),
            expires_at: Time::from_millis(stored.expires_at),
        })
    }
}

/// Unverified, and used only to plan the renewal.
fn claimed_expiry(jwt: &Jwt) -> Option<Time> {
    #[derive(Deserialize)]
    struct Claims {
        exp: Reading<i64>,
    }
    let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.expose().split('.').nth(1)?.trim_end_matches('=')).ok()?;
    serde_json::from_slice::<Claims>(&claims).ok()?.exp.found().map(Time::from_seconds)
}
