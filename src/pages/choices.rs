//! The scope checkboxes and the limit fields, which three forms share.

use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::config::Caps;
use crate::domain::{Scope, Scopes, SendLimits, Ven};
use crate::http::request::{ParamError, Params};
use crate::store::Choices;

const LIMIT_FIELDS: [&str; 3] = ["per_send", "per_24h", "approve_above"];

/// What the fields hold, as typed, so that a form can be shown again with nothing lost.
pub struct ChoicesForm {
    offered: Scopes,
    ticked: Scopes,
    typed: [String; 3],
}

impl ChoicesForm {
    /// Sending Ven is never granted by default.
    pub fn offering(offered: Scopes) -> Self {
        Self { offered, ticked: offered.without(Scope::VenSend), typed: Default::default() }
    }

    pub fn holding(Choices { scopes, limits, .. }: Choices) -> Self {
        let typed =
            [limits.per_send, limits.per_24h, limits.approve_above].map(|limit| limit.as_ref().map(Ven::to_string));
        Self { offered: scopes, ticked: scopes, typed: typed.map(Option::unwrap_or_default) }
    }

    pub fn posted(form: &Params, offered: Scopes) -> Result<Self, ParamError> {
        let [per_send, per_24h, approve_above] =
            LIMIT_FIELDS.map(|name| Ok(form.optional(name)?.unwrap_or_default().trim().to_owned()));
        Ok(Self {
            offered,
            ticked: Scopes::among(form.all("scope")) & offered,
            typed: [per_send?, per_24h?, approve_above?],
        })
    }

    /// Nothing, if the form must be shown again.
    pub fn choices(&self) -> Option<Choices> {
        let [per_send, per_24h, approve_above] = self.typed.each_ref().map(|typed| limit(typed).ok());
        let limits = SendLimits { per_send: per_send?, per_24h: per_24h?, approve_above: approve_above? };
        (!self.ticked.is_empty()).then_some(Choices { scopes: self.ticked, limits, ask_first: None })
    }

    /// `judged` says that the form was posted, so that having nothing ticked is a mistake.
    pub fn view(&self, caps: Caps, judged: bool) -> Value {
        let field = |index: usize, ceiling: Option<Ven>| {
            let typed = &self.typed[index];
            context! { value => typed.clone(), error => limit(typed).err(), ceiling => ceiling.as_ref().map(Ven::to_string) }
        };
        context! {
            offered => Serde(self.offered),
            ticked => Serde(self.ticked),
            nothing_ticked => judged && self.ticked.is_empty(),
            invalid => judged && self.choices().is_none(),
            per_send => field(0, Some(caps.per_send)),
            per_24h => field(1, Some(caps.per_24h)),
            approve_above => field(2, caps.approve_above),
        }
    }
}

/// Blank means no limit of the member's own.
fn limit(typed: &str) -> Result<Option<Ven>, String> {
    if typed.is_empty() { Ok(None) } else { typed.parse().map(Some).map_err(|rule| format!("This {rule}.")) }
}
