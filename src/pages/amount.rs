//! A field that takes an optional amount of Ven.

use minijinja::{Value, context};

use crate::config::Settings;
use crate::domain::Ven;
use crate::http::request::{ParamError, Params};

/// More than any amount takes.
const MAX_CARRIED_CHARS: usize = 64;

pub struct AmountField {
    name: &'static str,
    typed: String,
    /// The operator's.
    ceiling: Option<Ven>,
}

impl AmountField {
    pub fn blank(name: &'static str, ceiling: Option<Ven>) -> Self {
        Self { name, typed: String::new(), ceiling }
    }

    /// An amount above a ceiling that has since come down is shown as that ceiling, which is what holds.
    pub fn showing(self, amount: Option<Ven>) -> Self {
        let in_force = amount.map(|amount| amount.min(self.ceiling.unwrap_or(amount)));
        Self { typed: in_force.as_ref().map(Ven::to_string).unwrap_or_default(), ..self }
    }

    pub fn sent(self, form: &Params) -> Result<Self, ParamError> {
        Ok(Self { typed: form.optional(self.name)?.unwrap_or_default().trim().into(), ..self })
    }

    /// What [`Self::sent`] reads.
    pub fn field(&self) -> (&'static str, String) {
        (self.name, self.typed.chars().take(MAX_CARRIED_CHARS).collect())
    }

    /// The amount, if one was typed, or the mistake in a sentence.
    pub fn amount(&self) -> Result<Option<Ven>, String> {
        if self.typed.is_empty() {
            return Ok(None);
        }
        let amount = self.typed.parse().map_err(|rule| format!("This {rule}."))?;
        match self.ceiling {
            Some(ceiling) if amount > ceiling => Err(format!("This service allows at most {ceiling} Ven here.")),
            _ => Ok(Some(amount)),
        }
    }

    pub fn view(&self) -> Value {
        context! {
            value => self.typed.clone(),
            error => self.amount().err(),
            ceiling => self.ceiling.as_ref().map(Ven::to_string),
        }
    }
}

/// What may go to a person on the allowed list unasked.
pub fn allowance(settings: &Settings) -> AmountField {
    AmountField::blank("allow_per_24h", Some(settings.caps.per_24h))
}
