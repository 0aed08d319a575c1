//! HubID's JWTs. The signature alone makes one valid, so it outlives a restart; only exceptions are remembered.

use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keys;
use super::replies::Reply;
use crate::domain::Time;

const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const RENEWABLE_SECONDS: i64 = 14 * 24 * 60 * 60;

#[derive(Deserialize, Serialize)]
pub struct Claims {
    pub sub: u64,
    /// When the sign-in took place. Renewal keeps it.
    pub iat: i64,
    exp: i64,
    /// Names the sign-in.
    sid: u64,
    /// Rises with every JWT issued.
    serial: u64,
}

#[derive(Default)]
pub struct Jwts {
    pub recording: bool,
    pub recorded: Vec<String>,
    serial: u64,
    /// For each renewed sign-in, the serial of the one JWT that still works.
    current: HashMap<u64, u64>,
    /// For a HubID, the last serial that is expired.
    expired: HashMap<u64, u64>,
    /// For a HubID, the last serial that is revoked.
    revoked: HashMap<u64, u64>,
}

impl Jwts {
    pub fn sign_in(&mut self, id: u64, now: Time) -> String {
        self.issue(id, now.seconds(), rand::random(), now)
    }

    /// Swaps a JWT, expired or not, for a new one, and voids it.
    pub fn renew(&mut self, token: &str, now: Time) -> Result<String, Reply> {
        let old = self.standing(token)?;
        if now.seconds().saturating_sub(old.iat) >= RENEWABLE_SECONDS {
            return Err(Reply::bare_error(401, "token_expired"));
        }
        let token = self.issue(old.sub, old.iat, old.sid, now);
        self.current.insert(old.sid, self.serial);
        Ok(token)
    }

    pub fn live(&self, token: &str, now: Time) -> Result<Claims, Reply> {
        let claims = self.standing(token)?;
        if now.seconds() >= claims.exp || covers(&self.expired, &claims) {
            return Err(Reply::bare_error(401, "token_expired"));
        }
        Ok(claims)
    }

    pub fn expire(&mut self, id: u64) {
        self.expired.insert(id, self.serial);
    }

    pub fn revoke(&mut self, id: u64) {
        self.revoked.insert(id, self.serial);
    }

    /// The claims of a JWT that is genuine, and neither revoked nor replaced.
    fn standing(&self, token: &str) -> Result<Claims, Reply> {
        verify(token)
            .filter(|claims| !covers(&self.revoked, claims))
            .filter(|claims| self.current.get(&claims.sid).is_none_or(|&serial| serial == claims.serial))
            .ok_or_else(|| Reply::bare_error(401, "token_invalid"))
    }

    fn issue(&mut self, sub: u64, iat: i64, sid: u64, now: Time) -> String {
        self.serial += 1;
        let exp = (now + LIFETIME).seconds();
        let claims = json!(Claims { sub, iat, exp, sid, serial: self.serial }).to_string();
        let signed = format!("{}.{}", BASE64.encode(r#"{"typ":"JWT","alg":"HS256"}"#), BASE64.encode(claims));
        let token = format!("{signed}.{}", signature(&signed));
        if self.recording {
            self.recorded.push(token.clone());
        }
        token
    }
}

/// The claims, if the sandbox signed them.
pub fn verify(token: &str) -> Option<Claims> {
    let (signed, _) = token.rsplit_once('.').filter(|(signed, given)| signature(signed) == *given)?;
    serde_json::from_slice(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
}

fn signature(signed: &str) -> String {
    BASE64.encode(keys::sign(keys::JWT, signed))
}

fn covers(last_serials: &HashMap<u64, u64>, claims: &Claims) -> bool {
    last_serials.get(&claims.sub).is_some_and(|&last| claims.serial <= last)
}
