//! The sandbox's credentials. They guard nothing, and are fixed so that a restarted demo keeps its connections.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub const CLIENT_ID: &str = "4100";
pub const PUBLIC: &str = "sandbox-app-public-key";
pub const PRIVATE: &str = "sandbox-app-private-key";
pub const PAYMENTS: &str = "sandbox-payments-shared-secret";
pub const ZEKE: &str = "sandbox-zeke-system-token";
pub const JWT: &str = "sandbox-jwt-signing-key";
pub const AGENT: &str = "magk_sandbox_201_agent_key";
pub const PRIVATE_MARKER: &str = "hushhush";

/// The key of the agent with this id.
pub fn agent(id: u64) -> String {
    format!("magk_sandbox_{id}_agent_key")
}

/// HMAC-SHA-256.
pub fn sign(key: &str, message: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}
