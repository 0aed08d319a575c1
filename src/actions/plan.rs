//! What a tool says of a write before it is made.

use crate::domain::{Audience, HoldReason, Scope, Scopes, Transfer};

/// Made before the claim, and made again when a held action is approved.
pub struct Plan {
    /// From the arguments alone, with no text that the model chose: "Send 5 Ven".
    pub(super) summary: String,
    pub(super) preposition: &'static str,
    pub(super) audience: Audience,
    pub(super) named_by: Scopes,
    pub(super) facts: Vec<(String, String)>,
    pub(super) transfer: Option<Transfer>,
    pub(super) exception: Option<HoldReason>,
    pub(super) address_argument: Option<&'static str>,
    /// False if no argument leaves the connector.
    pub(super) leaves: bool,
    pub(super) one_at_a_time: bool,
}

impl Plan {
    /// A write that reaches an audience, as in "Send 5 Ven", "to", a person.
    pub fn new(summary: impl Into<String>, preposition: &'static str, audience: Audience) -> Self {
        Self {
            summary: summary.into(),
            preposition,
            audience,
            named_by: Scopes::of(&[Scope::ProfileRead]),
            facts: Vec::new(),
            transfer: None,
            exception: None,
            address_argument: None,
            leaves: true,
            one_at_a_time: false,
        }
    }

    /// A write that brings no text and no Ven to anyone.
    pub fn for_nobody(summary: impl Into<String>) -> Self {
        Self { leaves: false, ..Self::new(summary, "", Audience::default()) }
    }

    /// A connection is told who is in the audience only if it holds one of these. The default is `profile:read`.
    pub fn named_by(self, scopes: &[Scope]) -> Self {
        Self { named_by: Scopes::of(scopes), ..self }
    }

    /// Something that the guardian should know and the arguments do not say, such as an event's title.
    pub fn with_fact(mut self, label: &str, text: Option<impl Into<String>>) -> Self {
        self.facts.extend(text.map(|text| (label.into(), text.into())));
        self
    }

    /// The Ven to reserve, for the audience's one party.
    pub fn moving(self, transfer: Transfer) -> Self {
        Self { transfer: Some(transfer), ..self }
    }

    /// Holds it whatever the allowed list says.
    pub fn held_if(self, holds: bool, reason: HoldReason) -> Self {
        Self { exception: self.exception.or(holds.then_some(reason)), ..self }
    }

    /// The argument that names the recipient by email, which is therefore no link.
    pub fn addressed_by(self, argument: &'static str) -> Self {
        Self { address_argument: Some(argument), ..self }
    }

    /// The same call joins one that is in flight, since two at once could undo each other.
    pub fn one_at_a_time(self) -> Self {
        Self { one_at_a_time: true, ..self }
    }
}
