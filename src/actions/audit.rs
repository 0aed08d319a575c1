//! Checks the audit chain.

use crate::context::Context;
use crate::secrets::Digest;
use crate::store::{AuditRecord, CHAIN_ORIGIN};

#[derive(Debug, thiserror::Error)]
pub enum Break {
    #[error("record {0} has been removed")]
    Removed(i64),
    #[error("record {0} has been edited, or moved from another place")]
    Edited(i64),
    #[error("record {0} does not follow the record before it")]
    Unlinked(i64),
}

/// Walks the chain from its first record.
pub struct Verifier {
    pub seq: i64,
    pub digest: Digest,
}

impl Default for Verifier {
    fn default() -> Self {
        Self { seq: 0, digest: CHAIN_ORIGIN }
    }
}

impl Verifier {
    pub fn step(&mut self, cx: &Context, record: &AuditRecord) -> Result<(), Break> {
        let (seq, digest) = (self.seq + 1, record.expected_digest(&cx.digests));
        if record.seq != seq {
            return Err(Break::Removed(seq));
        }
        if record.digest != digest.0 {
            return Err(Break::Edited(seq));
        }
        if record.previous != self.digest.0 {
            return Err(Break::Unlinked(seq));
        }
        *self = Self { seq, digest };
        Ok(())
    }

    /// `head` is the number of the last record written, as read before the walk.
    pub fn reached(&self, head: i64) -> Result<(), Break> {
        if self.seq < head { Err(Break::Removed(self.seq + 1)) } else { Ok(()) }
    }
}
