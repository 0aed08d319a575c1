//! AES-256-GCM for the secrets that must be read again.
//!
//! A sealed value is a 4-byte key id, a 12-byte nonce and the ciphertext. The id of its row is authenticated with
//! it, so it cannot be moved to another row.

use std::str::FromStr;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Digest, Secret};

#[derive(Clone)]
pub struct EncryptionKey {
    id: [u8; 4],
    cipher: Aes256Gcm,
}

impl EncryptionKey {
    /// A new key, spelled as the settings take it.
    pub fn generate() -> Secret {
        BASE64_STANDARD.encode(rand::random::<[u8; 32]>()).into()
    }
}

impl FromStr for EncryptionKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=').replace('-', "+").replace('_', "/"));
        let bytes: [u8; 32] = bytes
            .ok()
            .and_then(|bytes| bytes.try_into().ok())
            .ok_or("must be 32 bytes in base64: `hub-mcp keys generate` prints one")?;
        let [a, b, c, d, ..] = Digest::of([b"key id".as_slice(), &bytes].concat()).0;
        Ok(Self { id: [a, b, c, d], cipher: Aes256Gcm::new(&bytes.into()) })
    }
}

#[derive(Clone, Debug)]
pub struct Sealed(pub Vec<u8>);

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "TOKEN_ENCRYPTION_KEY does not open what the database holds: set it to the key that was in use, \
     or list that key in PREVIOUS_ENCRYPTION_KEYS"
)]
pub struct SealError;

/// The key that seals, and earlier ones that still open.
#[derive(Clone)]
pub struct Keyring {
    pub current: EncryptionKey,
    pub previous: Vec<EncryptionKey>,
}

impl Keyring {
    pub fn seal(&self, row: &str, secret: &Secret) -> Sealed {
        let nonce: [u8; 12] = rand::random();
        let payload = Payload { msg: secret.expose().as_bytes(), aad: row.as_bytes() };
        let ciphertext = self.current.cipher.encrypt(&nonce.into(), payload).expect("a secret is far below 64 GiB");
        Sealed([&self.current.id[..], &nonce, &ciphertext].concat())
    }

    pub fn open(&self, row: &str, sealed: &Sealed) -> Result<Secret, SealError> {
        let (id, rest) = sealed.0.split_first_chunk::<4>().ok_or(SealError)?;
        let (nonce, ciphertext) = rest.split_first_chunk::<12>().ok_or(SealError)?;
        let key = [&self.current].into_iter().chain(&self.previous).find(|key| key.id == *id).ok_or(SealError)?;
        let plain = key.cipher.decrypt(nonce.into(), Payload { msg: ciphertext, aad: row.as_bytes() });
        String::from_utf8(plain.map_err(|_| SealError)?).map(Secret::from).map_err(|_| SealError)
    }

    /// Seals a value for a client to carry and hand back. It opens only with the same `context`.
    pub fn seal_token(&self, context: &str, value: &impl Serialize) -> String {
        let json = serde_json::to_string(value).unwrap_or_default();
        BASE64_URL_SAFE_NO_PAD.encode(self.seal(context, &json.into()).0)
    }

    /// Nothing, if the token is forged or was sealed for another context.
    pub fn open_token<T: DeserializeOwned>(&self, context: &str, token: &str) -> Option<T> {
        let sealed = Sealed(BASE64_URL_SAFE_NO_PAD.decode(token).ok()?);
        serde_json::from_str(self.open(context, &sealed).ok()?.expose()).ok()
    }

    pub fn is_current(&self, sealed: &Sealed) -> bool {
        sealed.0.starts_with(&self.current.id)
    }
}
