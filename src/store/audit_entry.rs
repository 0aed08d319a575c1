use crate::domain::Principal;
use crate::secrets::Digest;

/// Something for the audit chain to record.
#[derive(Clone)]
pub struct AuditEntry {
    pub tool: String,
    pub outcome: &'static str,
    pub principal: Principal,
    pub arguments: Digest,
    pub result: String,
}
