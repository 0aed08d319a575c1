use super::principal::HubId;
use super::scope::Scopes;

/// One reading of an agent at Mandala. A field is `None` where the reply lacked it.
#[derive(Clone, Debug, Default)]
pub struct AgentReport {
    pub name: Option<String>,
    /// The scopes of ours that Mandala leaves to it.
    pub scopes: Option<Scopes>,
    /// `Some(None)` says that it has no owner.
    pub owner_hubid: Option<Option<HubId>>,
}

impl AgentReport {
    pub fn is_whole(&self) -> bool {
        self.scopes.is_some() && self.owner_hubid.is_some()
    }
}
