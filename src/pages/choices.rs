//! The scope boxes, the limit fields and `ask_first`, which three forms share.

use minijinja::value::Serde;
use minijinja::{Value, context};
use strum::VariantArray;

use super::forms::Fields;
use crate::config::Settings;
use crate::domain::{AskFirst, Scope, Scopes, SendLimits, Ven};
use crate::http::request::{ParamError, Params};
use crate::store::{Choices, Grant};

/// More than any amount takes.
const MAX_TYPED_CHARS: usize = 64;

/// What the fields hold, as typed, and what they may hold.
pub struct ChoicesForm {
    offered: Scopes,
    ticked: Scopes,
    limits: [LimitField; 3],
    /// `None` if the form has no such field, which changes nothing.
    ask_first: Option<AskFirst>,
    /// What holds unless another is chosen.
    ask_first_in_force: AskFirst,
    loosest_ask_first: AskFirst,
    /// Whether the form was sent, so that what it holds can be a mistake.
    is_sent: bool,
}

struct LimitField {
    name: &'static str,
    typed: String,
    /// The operator's.
    ceiling: Option<Ven>,
    /// The connection's own, which cannot rise.
    held: Option<Ven>,
}

impl ChoicesForm {
    /// For a new connection. Sending Ven is never granted by default.
    pub fn offering(settings: &Settings, offered: Scopes, is_agent: bool) -> Self {
        let caps = settings.caps;
        let field = |name, ceiling| LimitField { name, typed: String::new(), ceiling, held: None };
        Self {
            offered,
            ticked: offered.without(Scope::VenSend),
            limits: [
                field("per_send", Some(caps.per_send)),
                field("per_24h", Some(caps.per_24h)),
                field("approve_above", caps.approve_above.filter(|_| !is_agent)),
            ],
            ask_first: None,
            ask_first_in_force: settings.ask_first,
            loosest_ask_first: if is_agent { AskFirst::Never } else { settings.ask_first },
            is_sent: false,
        }
    }

    /// For a live connection, which can only be allowed less.
    pub fn narrowing(settings: &Settings, grant: &Grant) -> Self {
        let in_force = grant.ask_first(settings.ask_first);
        let mut form = Self::offering(settings, grant.choices.scopes, grant.principal.is_agent());
        for (field, held) in form.limits.iter_mut().zip(amounts(grant.choices.limits)) {
            field.held = held;
        }
        form.ask_first_in_force = in_force;
        form.loosest_ask_first = in_force;
        form.showing(Choices { ask_first: None, ..grant.choices })
    }

    /// Filled in with earlier choices. A limit above a ceiling that has since come down is shown as that ceiling.
    pub fn showing(mut self, choices: Choices) -> Self {
        self.ticked = choices.scopes;
        self.ask_first = choices.ask_first;
        for (field, amount) in self.limits.iter_mut().zip(amounts(choices.limits)) {
            let in_force = amount.map(|amount| amount.min(field.ceiling.unwrap_or(amount)));
            field.typed = in_force.as_ref().map(Ven::to_string).unwrap_or_default();
        }
        self
    }

    /// Filled in as it was sent.
    pub fn sent(mut self, form: &Params) -> Result<Self, ParamError> {
        self.ticked = Scopes::among(form.all("scope")) & self.offered;
        // An unknown value must not pass for an absent one, which may be looser.
        self.ask_first = form.optional("ask_first")?.map(|name| name.parse().unwrap_or(AskFirst::Always));
        for field in &mut self.limits {
            field.typed = form.optional(field.name)?.unwrap_or_default().trim().into();
        }
        self.is_sent = true;
        Ok(self)
    }

    /// What [`Self::sent`] reads.
    pub fn fields(&self) -> Fields {
        let scopes = self.ticked.iter().map(|scope| ("scope", scope.name().into()));
        let limits = self.limits.iter().map(|field| (field.name, field.typed.chars().take(MAX_TYPED_CHARS).collect()));
        scopes.chain(limits).chain(self.ask_first.map(|chosen| ("ask_first", chosen.name().into()))).collect()
    }

    /// Nothing, if the form must be shown again.
    pub fn choices(&self) -> Option<Choices> {
        let [per_send, per_24h, approve_above] = self.limits.each_ref().map(|field| self.limit(field).ok());
        let limits = SendLimits { per_send: per_send?, per_24h: per_24h?, approve_above: approve_above? };
        let choices = Choices { scopes: self.ticked, limits, ask_first: self.ask_first };
        (!self.ticked.is_empty() && !self.is_too_loose()).then_some(choices)
    }

    pub fn has_mistakes(&self) -> bool {
        self.is_sent && self.choices().is_none()
    }

    pub fn view(&self) -> Value {
        let [per_send, per_24h, approve_above] = self.limits.each_ref().map(|field| {
            context! {
                value => field.typed.clone(),
                error => self.limit(field).err(),
                ceiling => field.ceiling.as_ref().map(Ven::to_string),
            }
        });
        let too_loose = AskFirst::VARIANTS.iter().filter(|option| **option < self.loosest_ask_first);
        context! {
            offered => Serde(self.offered),
            ticked => Serde(self.ticked),
            nothing_ticked => self.is_sent && self.ticked.is_empty(),
            invalid => self.has_mistakes(),
            per_send,
            per_24h,
            approve_above,
            ask_first => context! {
                value => self.ask_first.unwrap_or(self.ask_first_in_force).name(),
                in_force => self.ask_first_in_force.name(),
                too_loose => too_loose.map(|option| option.name()).collect::<Value>(),
                error => self.is_sent && self.is_too_loose(),
            },
        }
    }

    fn is_too_loose(&self) -> bool {
        self.ask_first.is_some_and(|chosen| chosen < self.loosest_ask_first)
    }

    /// Blank means no limit of the member's own.
    fn limit(&self, field: &LimitField) -> Result<Option<Ven>, String> {
        let amount = Some(&field.typed).filter(|typed| !typed.is_empty()).map(|typed| typed.parse::<Ven>());
        let amount = amount.transpose().map_err(|rule| format!("This {rule}."))?;
        // A form without sending has no limit fields.
        let held = field.held.filter(|_| self.ticked.contains(Scope::VenSend));
        match (amount, field.ceiling, held) {
            (Some(amount), Some(ceiling), _) if amount > ceiling => {
                Err(format!("This service allows at most {ceiling} Ven here."))
            }
            (_, _, Some(held)) if amount.is_none_or(|amount| amount > held) => {
                Err(format!("This is {held} Ven, and can only be lowered here. To allow more, connect the app again."))
            }
            _ => Ok(amount),
        }
    }
}

fn amounts(limits: SendLimits) -> [Option<Ven>; 3] {
    [limits.per_send, limits.per_24h, limits.approve_above]
}
