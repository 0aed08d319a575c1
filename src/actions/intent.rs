//! A write that a caller wants made, and the digests by which it is known again.

use crate::auth::Caller;
use crate::context::Context;
use crate::domain::{HubId, Party, Scopes, Transfer};
use crate::secrets::{Digest, Purpose};
use crate::store::LedgerEntry;

pub struct Intent {
    pub caller: Caller,
    pub tool: &'static str,
    /// The tool's: any one will do.
    pub scopes: Scopes,
    /// In one spelling, however the client wrote them.
    pub arguments: String,
    pub key: Option<String>,
}

pub(super) fn key_digest(cx: &Context, hubid: HubId, tool: &str, key: &str) -> Digest {
    cx.digests.digest(Purpose::IdempotencyKey, &[&hubid.to_string(), tool, key])
}

/// Of two sends, the recipients are compared apart, since one person may be named in two ways.
pub(super) fn fingerprint(cx: &Context, tool: &str, arguments: &str, transfer: Option<&Transfer>) -> Digest {
    match transfer {
        Some(Transfer { amount, purpose, .. }) => {
            cx.digests.digest(Purpose::Fingerprint, &[tool, &amount.to_string(), purpose.trim()])
        }
        None => cx.digests.digest(Purpose::Fingerprint, &[tool, arguments]),
    }
}

pub(super) fn ledger_entry(cx: &Context, transfer: &Transfer, recipient: Option<&Party>) -> LedgerEntry {
    let digest = |address: &str| cx.digests.digest(Purpose::Address, &[&address.to_ascii_lowercase()]);
    LedgerEntry {
        amount: transfer.amount,
        recipient: recipient.and_then(Party::hubid),
        address: recipient.and_then(Party::address).map(digest),
        ..LedgerEntry::default()
    }
}
