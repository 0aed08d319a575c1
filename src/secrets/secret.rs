use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::{ExposeSecret, SecretString};

use super::Digest;

/// A token, code, key or JWT. `Debug` hides it, and it has no `Display`.
#[derive(Clone, Debug)]
pub struct Secret(SecretString);

impl Secret {
    /// 256 random bits, safe in a URL.
    pub fn random() -> Self {
        Self::from_bits(rand::random())
    }

    pub(super) fn from_bits(bits: [u8; 32]) -> Self {
        BASE64_URL_SAFE_NO_PAD.encode(bits).into()
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.expose())
    }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into().into())
    }
}
