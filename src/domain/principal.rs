use schemars::JsonSchema;
use serde::Serialize;

/// The number by which HubID knows a member or an agent.
pub type HubId = i64;

/// Whom a connection acts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Principal {
    /// How it signed in.
    pub kind: PrincipalKind,
    /// An agent has a HubID and a wallet of its own, apart from its owner's.
    pub hubid: HubId,
}

/// The two ways to sign in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PrincipalKind {
    /// A person, through HubID's sign-in page.
    Member,
    /// An agent persona, with its key.
    Agent,
}

impl Principal {
    /// Whether this is an agent persona.
    pub fn is_agent(self) -> bool {
        self.kind == PrincipalKind::Agent
    }
}
