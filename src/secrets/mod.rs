//! Secrets, which cannot be printed, and the two forms in which the store accepts them: digested or sealed.

mod digest;
mod digest_keys;
mod password;
mod seal;
mod secret;

pub use digest::Digest;
pub use digest_keys::{DigestKeys, Purpose};
pub use password::SecretHash;
pub use seal::{EncryptionKey, Keyring, SealError, Sealed};
pub use secret::Secret;
