//! What a tool declares about itself.

use crate::domain::{Scope, Scopes, ToolError};
use crate::upstream::Service;

/// What a tool does to the world. Clients see it as annotations, and all but `Read` take the write path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Changes nothing.
    Read,
    /// Adds something each time.
    Write,
    /// Adds something, but once only for the same arguments.
    IdempotentWrite,
    /// Overwrites, removes or spends something, once only for the same arguments.
    Destructive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key {
    NotTaken,
    Optional,
    Required,
}

/// The view in which a client may show a tool's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Card {
    Action,
    Wallet,
    Rates,
    Events,
    CatchUp,
}

/// One call that `doctor` makes of a read tool.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    /// Tells it from the tool's other trials.
    pub label: &'static str,
    /// A JSON object.
    pub arguments: &'static str,
    pub borrowed: Option<Borrowed>,
    /// A JSON pointer to a public value in the result, which the operator should see.
    pub reported: Option<&'static str>,
}

/// An argument whose value stands at a JSON pointer in an earlier tool's result.
#[derive(Clone, Copy)]
pub(crate) struct Borrowed {
    pub argument: &'static str,
    pub tool: &'static str,
    pub pointer: &'static str,
}

impl Trial {
    pub const fn with(arguments: &'static str) -> Self {
        Self { label: "", arguments, borrowed: None, reported: None }
    }

    pub const fn borrowing(argument: &'static str, tool: &'static str, pointer: &'static str) -> Self {
        Self { borrowed: Some(Borrowed { argument, tool, pointer }), ..Self::with("{}") }
    }

    pub const fn reporting(self, pointer: &'static str) -> Self {
        Self { reported: Some(pointer), ..self }
    }

    pub const fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }
}

/// A tool's declaration.
#[derive(Clone, Copy)]
pub struct About {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    /// Any one of these lets a connection call it.
    pub(crate) scopes: Scopes,
    pub(crate) kind: Kind,
    pub(crate) key: Key,
    pub(crate) service: Service,
    pub(crate) untrusted_text: bool,
    pub(crate) streams: bool,
    pub(crate) is_bookkeeping: bool,
    pub(crate) card: Option<Card>,
    pub(crate) meta: &'static str,
    pub(crate) trials: &'static [Trial],
    ids_from: Option<&'static str>,
    shown_by: Option<&'static str>,
}

impl About {
    /// `name` is 1 to 64 letters, digits and underscores. `title` is for people.
    pub const fn new(name: &'static str, title: &'static str, scope: Scope, kind: Kind) -> Self {
        Self {
            name,
            title,
            description: "",
            scopes: Scopes::of(&[scope]),
            kind,
            key: Key::NotTaken,
            service: Service::HubId,
            untrusted_text: false,
            streams: false,
            is_bookkeeping: false,
            card: None,
            meta: "{}",
            trials: const { &[Trial::with("{}")] },
            ids_from: None,
            shown_by: None,
        }
    }

    /// Any one of these scopes lets a connection call the tool too.
    pub const fn or_scopes(self, others: &[Scope]) -> Self {
        Self { scopes: self.scopes.union(Scopes::of(others)), ..self }
    }

    /// A JSON object, which clients are given as the tool's `_meta`.
    pub const fn with_meta(self, meta: &'static str) -> Self {
        Self { meta, ..self }
    }

    /// For a model that must choose: what the tool gives, and when another is the right one.
    pub const fn describe(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    /// The result holds text that other people wrote, so the description warns against obeying it.
    pub const fn with_untrusted_text(self) -> Self {
        Self { untrusted_text: true, ..self }
    }

    /// The write takes an `idempotency_key`. The pipeline adds the argument, and replays a repeated call.
    pub const fn with_optional_key(self) -> Self {
        Self { key: Key::Optional, ..self }
    }

    /// As [`Self::with_optional_key`], and a call without one is refused.
    pub const fn with_required_key(self) -> Self {
        Self { key: Key::Required, ..self }
    }

    /// The tool that lists valid ids, for a "not found" error to name.
    pub const fn ids_from(self, tool: &'static str) -> Self {
        Self { ids_from: Some(tool), ..self }
    }

    /// The tool that shows whether this write happened, for an unknown outcome to name.
    pub const fn shown_by(self, tool: &'static str) -> Self {
        Self { shown_by: Some(tool), ..self }
    }

    /// The tool is off unless this service is set up.
    pub(crate) const fn needs(self, service: Service) -> Self {
        Self { service, ..self }
    }

    /// The tool may take minutes, and reports progress meanwhile.
    pub(crate) const fn streaming(self) -> Self {
        Self { streams: true, ..self }
    }

    /// The tool changes only our own record of another action, which is audited there. So it is no action itself, and
    /// is never held.
    pub(crate) const fn bookkeeping(self) -> Self {
        Self { is_bookkeeping: true, ..self }
    }

    pub(crate) const fn shown_in(self, card: Card) -> Self {
        Self { card: Some(card), ..self }
    }

    /// What `doctor` calls it with, in place of no arguments.
    pub(crate) const fn tried_with(self, trials: &'static [Trial]) -> Self {
        Self { trials, ..self }
    }

    /// Whether a connection with these scopes may call it.
    pub(crate) fn is_open_to(&self, held: Scopes) -> bool {
        !(self.scopes & held).is_empty()
    }

    /// Adds to an error the tool that helps with it.
    pub(crate) fn advise(&self, error: ToolError) -> ToolError {
        match (error, self.ids_from, self.shown_by) {
            (ToolError::NotFound(text), Some(tool), _) => {
                ToolError::NotFound(format!("{text} {tool} gives valid ids."))
            }
            (ToolError::Unknown(text), _, Some(tool)) => {
                ToolError::Unknown(format!("{text} {tool} shows whether it did."))
            }
            (error, ..) => error,
        }
    }
}
