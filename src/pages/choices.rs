//! The scope boxes, the limit fields and `ask_first`, which three forms share.

use minijinja::value::Serde;
use minijinja::{Value, context};
use strum::VariantArray;

use super::amount::AmountField;
use super::forms::Fields;
use crate::config::Settings;
use crate::domain::{AskFirst, Scope, Scopes, SendLimits, Ven};
use crate::http::request::{ParamError, Params};
use crate::store::{Choices, Grant};

/// What the fields hold, as typed, and what they may hold.
pub struct ChoicesForm {
    offered: Scopes,
    ticked: Scopes,
    limits: [AmountField; 3],
    /// A live connection's own limits, which cannot rise.
    held: SendLimits,
    /// `None` if the form has no such field, which changes nothing.
    ask_first: Option<AskFirst>,
    /// What holds unless another is chosen.
    ask_first_in_force: AskFirst,
    loosest_ask_first: AskFirst,
    is_agent: bool,
    /// Whether the form was sent, so that what it holds can be a mistake.
    is_sent: bool,
}

impl ChoicesForm {
    /// For a new connection. Sending Ven is never granted by default.
    pub fn offering(settings: &Settings, offered: Scopes, is_agent: bool) -> Self {
        let caps = settings.caps;
        Self {
            offered,
            ticked: offered.without(Scope::VenSend),
            limits: [
                AmountField::blank("per_send", Some(caps.per_send)),
                AmountField::blank("per_24h", Some(caps.per_24h)),
                AmountField::blank("approve_above", caps.approve_above.filter(|_| !is_agent)),
            ],
            held: SendLimits::default(),
            ask_first: None,
            ask_first_in_force: settings.ask_first,
            loosest_ask_first: if is_agent { AskFirst::Never } else { settings.ask_first },
            is_agent,
            is_sent: false,
        }
    }

    /// For a live connection, which can only be allowed less.
    pub fn narrowing(settings: &Settings, grant: &Grant) -> Self {
        let in_force = grant.ask_first(settings.ask_first);
        let form = Self {
            held: grant.choices.limits,
            ask_first_in_force: in_force,
            loosest_ask_first: in_force,
            ..Self::offering(settings, grant.choices.scopes, grant.principal.is_agent())
        };
        form.showing(Choices { ask_first: None, ..grant.choices })
    }

    /// Filled in with earlier choices.
    pub fn showing(self, Choices { scopes, limits, ask_first }: Choices) -> Self {
        let [per_send, per_24h, approve_above] = self.limits;
        let limits = [
            per_send.showing(limits.per_send),
            per_24h.showing(limits.per_24h),
            approve_above.showing(limits.approve_above),
        ];
        Self { ticked: scopes, limits, ask_first, ..self }
    }

    /// Filled in as it was sent.
    pub fn sent(self, form: &Params) -> Result<Self, ParamError> {
        let [per_send, per_24h, approve_above] = self.limits.map(|field| field.sent(form));
        Ok(Self {
            ticked: Scopes::among(form.all("scope")) & self.offered,
            limits: [per_send?, per_24h?, approve_above?],
            // An unknown value must not pass for an absent one, which may be looser.
            ask_first: form.optional("ask_first")?.map(|name| name.parse().unwrap_or(AskFirst::Always)),
            is_sent: true,
            ..self
        })
    }

    /// What [`Self::sent`] reads.
    pub fn fields(&self) -> Fields {
        let scopes = self.ticked.iter().map(|scope| ("scope", scope.name().into()));
        let ask_first = self.ask_first.map(|chosen| ("ask_first", chosen.name().into()));
        scopes.chain(self.limits.iter().map(AmountField::field)).chain(ask_first).collect()
    }

    /// Nothing, if the form must be shown again.
    pub fn choices(&self) -> Option<Choices> {
        let [per_send, per_24h, approve_above] = self.judged_limits().map(Result::ok);
        let limits = SendLimits { per_send: per_send?, per_24h: per_24h?, approve_above: approve_above? };
        // An agent's choice outranks the operator's, so a default that was left alone must not count as one.
        let ask_first = self.ask_first.filter(|chosen| !self.is_agent || *chosen != self.ask_first_in_force);
        let choices = Choices { scopes: self.ticked, limits, ask_first };
        (!self.ticked.is_empty() && !self.is_too_loose()).then_some(choices)
    }

    pub fn has_mistakes(&self) -> bool {
        self.is_sent && self.choices().is_none()
    }

    pub fn view(&self) -> Value {
        let judged = self.judged_limits();
        let [per_send, per_24h, approve_above] =
            std::array::from_fn(|n| context! { error => judged[n].as_ref().err(), ..self.limits[n].view() });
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

    /// Each limit, or its mistake. Blank means no limit of the member's own.
    fn judged_limits(&self) -> [Result<Option<Ven>, String>; 3] {
        // A connection that cannot send has no limit fields.
        let held = if self.ticked.contains(Scope::VenSend) { self.held } else { SendLimits::default() };
        let held = [held.per_send, held.per_24h, held.approve_above];
        std::array::from_fn(|n| match (self.limits[n].amount()?, held[n]) {
            (amount, Some(held)) if amount.is_none_or(|amount| amount > held) => {
                Err(format!("This is {held} Ven, and can only be lowered here. To allow more, connect the app again."))
            }
            (amount, _) => Ok(amount),
        })
    }
}
