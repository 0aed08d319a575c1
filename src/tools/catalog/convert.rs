//! Converting between Ven and other currencies, so that the model never has to guess which way a rate goes.

use rust_decimal::{Decimal, RoundingStrategy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::shape::shape;
use crate::upstream::{Amount, Market, Service};

const VEN: &str = "VEN";
const MAX_CURRENCIES_NAMED: usize = 60;

shape! {
    /// A row of the exchange rates. The amount is that of the other currency for one Ven.
    pub struct Rate {
        currency as "secondary_currency": String,
        amount as "current_amount": Amount,
    }
}

impl Rate {
    /// Its currency's code, in upper case, if it has the form of one.
    fn ticker(&self) -> Option<String> {
        let is_ticker = |code: &&String| (3..=5).contains(&code.len()) && code.bytes().all(|c| c.is_ascii_alphabetic());
        Some(self.currency.as_ref().filter(is_ticker)?.to_ascii_uppercase())
    }
}

pub struct Convert;

#[derive(Deserialize, JsonSchema)]
pub struct Sum {
    #[schemars(range(min = 0))]
    amount: Amount,
    #[schemars(pattern(r"^[A-Za-z]{3,5}$"))]
    from: String,
    #[schemars(pattern(r"^[A-Za-z]{3,5}$"))]
    to: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Conversion {
    amount: Amount,
    from: String,
    to: String,
    result: Amount,
    rate: String,
}

impl Tool for Convert {
    const ABOUT: About = About::new("ven_convert", "Convert Ven", Scope::VenRead, Kind::Read)
        .describe("What an amount is worth at today's rate. One of from and to is VEN, the other a code such as USD.")
        .needs(Service::Rates)
        .tried_with(&[Trial::with(r#"{"amount":1,"from":"VEN","to":"USD"}"#).reporting("/rate")])
        .shown_in(Card::Rates);
    type Input = Sum;
    type Output = Conversion;

    async fn run(call: &Call, Sum { amount, from, to }: Sum) -> Result<Conversion, ToolError> {
        let from = from.to_ascii_uppercase();
        let to = to.to_ascii_uppercase();
        let (argument, currency) = match (from == VEN, to == VEN) {
            (true, false) => ("to", &to),
            (false, true) => ("from", &from),
            _ => return Err(ToolError::bad_argument("from, to", "exactly one of them must be VEN")),
        };
        let price = price_of_one_ven(&call.cx().upstream.rates.exchange().await?, currency, argument)?;
        let result = match to == VEN {
            true => amount
                .0
                .checked_div(price)
                .map(|ven| ven.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero)),
            false => amount.0.checked_mul(price),
        };
        let result = Amount(result.ok_or_else(|| ToolError::bad_argument("amount", "is too large"))?);
        let rate = format!("1 {VEN} = {} {currency}", price.normalize());
        Ok(Conversion { amount, from, to, result, rate })
    }
}

/// A rate that is missing, not above zero or given in two ways is never guessed at.
fn price_of_one_ven(exchange: &Market, currency: &str, argument: &str) -> Result<Decimal, ToolError> {
    let unreadable = || ToolError::Unreadable(Service::Rates.title());
    let rates = exchange.rows::<Rate>().ok_or_else(unreadable)?;
    let prices: Vec<_> = rates
        .iter()
        .filter(|rate| rate.ticker().is_some_and(|it| it == currency))
        .map(|rate| rate.amount.map(|it| it.0))
        .collect();
    let known: Vec<_> = rates.iter().filter_map(Rate::ticker).take(MAX_CURRENCIES_NAMED).collect();
    match prices[..] {
        [Some(price), ..] if price > Decimal::ZERO && prices.iter().all(|other| *other == Some(price)) => Ok(price),
        [] if !known.is_empty() => Err(ToolError::bad_argument(
            argument,
            format_args!("{currency} has no rate; these have: {}", known.join(", ")),
        )),
        _ => Err(unreadable()),
    }
}
