//! The part of an action that is stored sealed: its texts, names and addresses.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Plan;
use crate::context::Context;
use crate::domain::{Audience, HoldReason, Id, Party, Scopes, Transfer};
use crate::secrets::{SealError, Sealed};
use crate::store::{self, Action, Report};

/// A summary names this many parties, and counts the rest.
const MAX_NAMED: usize = 5;

/// The default is what remains of an action whose details have been erased.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// A JSON object, in one spelling and without the key. Empty for what 0.1.0 stored, but for its sends.
    pub arguments: String,
    pub key: Option<String>,
    /// Without the audience: "Send 5 Ven".
    pub summary: String,
    /// What joins the summary to the audience: "to".
    pub preposition: String,
    pub audience: Audience,
    /// The scopes with which a connection may learn who is in the audience.
    pub(super) named_by: String,
    /// Labels and texts for the guardian, from the tool's own look-ups.
    pub facts: Vec<(String, String)>,
    /// Why it would be held even for someone on the list, where it was held for another reason first.
    pub cautions: Vec<HoldReason>,
    /// Also for a send that the mandate refused, which is not in the ledger.
    pub transfer: Option<Transfer>,
    /// What the tool returned.
    pub result: Option<Box<RawValue>>,
    /// What went wrong, in whole or in part, with no advice.
    pub failure: Option<String>,
    /// What the caller whom a rule has just refused should do. It is not stored.
    #[serde(skip)]
    pub(super) advice: Option<&'static str>,
}

impl Details {
    pub(super) fn new(plan: &Plan, arguments: String, key: Option<String>) -> Self {
        Self {
            arguments,
            key,
            summary: plan.summary.clone(),
            preposition: plan.preposition.into(),
            audience: plan.audience.clone(),
            named_by: plan.named_by.to_string(),
            facts: plan.facts.clone(),
            cautions: Vec::new(),
            transfer: plan.transfer.clone(),
            result: None,
            failure: None,
            advice: None,
        }
    }

    pub fn of(cx: &Context, action: &Action) -> store::Result<Self> {
        let Some(sealed) = &action.sealed else { return Ok(Self { summary: action.tool.clone(), ..Self::default() }) };
        let json = cx.settings.keyring.open(&action.id.to_string(), sealed)?;
        Ok(serde_json::from_str(json.expose()).map_err(|_| SealError)?)
    }

    pub(super) fn seal(&self, cx: &Context, action: Id) -> Sealed {
        cx.settings.keyring.seal(&action.to_string(), &serde_json::to_string(self).unwrap_or_default().into())
    }

    pub(super) fn report(&self, cx: &Context, action: Id) -> Report {
        Report { details: self.seal(cx, action), result: self.outcome().into() }
    }

    /// The result or the failure, whichever there is.
    pub(super) fn outcome(&self) -> &str {
        self.result.as_deref().map(RawValue::get).or(self.failure.as_deref()).unwrap_or_default()
    }

    /// A send's.
    pub fn recipient(&self) -> Option<&Party> {
        self.transfer.as_ref().and(self.audience.0.first())
    }

    pub(super) fn may_be_named_to(&self, scopes: Scopes) -> bool {
        !(Scopes::named_in(&self.named_by) & scopes).is_empty()
    }

    /// The summary, with the audience if a connection with these scopes could read it for itself.
    pub fn summary_for(&self, scopes: Scopes) -> String {
        let parties = &self.audience.0;
        if parties.is_empty() || !self.may_be_named_to(scopes) {
            return self.summary.clone();
        }
        let named: Vec<_> = parties.iter().take(MAX_NAMED).map(Party::to_string).collect();
        let rest = match parties.len() - named.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        format!("{} {} {}{rest}", self.summary, self.preposition, named.join(", "))
    }
}
