use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Digest, Secret};

/// What a keyed digest is for. Each has a key of its own, derived from its name: renaming one orphans stored data.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    Address,
    AuditChain,
    AuditField,
    Code,
    Fingerprint,
    Form,
    IdempotencyKey,
    Owner,
    RefreshSuccessor,
    UserCode,
    ZekeThread,
}

/// Makes keyed digests. Its root is random and stored sealed, so rotating the encryption key changes no digest.
#[derive(Clone)]
pub struct DigestKeys(Hkdf<Sha256>);

impl DigestKeys {
    pub fn new(root: &Secret) -> Self {
        Self(Hkdf::new(None, root.expose().as_bytes()))
    }

    pub fn digest(&self, purpose: Purpose, parts: &[&str]) -> Digest {
        let mut key = hmac::digest::Key::<Hmac<Sha256>>::default();
        let label: &str = purpose.into();
        self.0.expand(label.as_bytes(), &mut key).expect("one block is within HKDF's limit");
        let mut mac = Hmac::<Sha256>::new(&key);
        for part in parts {
            // With their lengths, so that no two lists of parts read alike.
            mac.update(&(part.len() as u64).to_be_bytes());
            mac.update(part.as_bytes());
        }
        Digest(mac.finalize().into_bytes().into())
    }

    /// A secret that can be worked out again from `parts`, and so need not be stored.
    pub fn derive(&self, purpose: Purpose, parts: &[&str]) -> Secret {
        Secret::from_bits(self.digest(purpose, parts).0)
    }
}
