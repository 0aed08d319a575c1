use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use super::Secret;

/// A client's secret as it is stored: Argon2id for an operator's client, SHA-256 for one that registered itself.
/// Anyone can register, so that must stay cheap; the secret is 256 random bits either way.
#[derive(Clone, Debug)]
pub struct SecretHash(pub String);

impl SecretHash {
    pub fn quick(secret: &Secret) -> Self {
        Self(secret.digest().to_string())
    }

    pub fn slow(secret: &Secret) -> Result<Self, argon2::password_hash::Error> {
        Ok(Self(Argon2::default().hash_password(secret.expose().as_bytes())?.to_string()))
    }

    /// Whether [`Self::accepts`] must be kept off the request threads.
    pub fn is_slow(&self) -> bool {
        self.0.starts_with("$argon2")
    }

    pub fn accepts(&self, secret: &Secret) -> bool {
        if !self.is_slow() {
            return secret.digest().matches(&self.0);
        }
        PasswordHash::new(&self.0)
            .is_ok_and(|hash| Argon2::default().verify_password(secret.expose().as_bytes(), &hash).is_ok())
    }
}
