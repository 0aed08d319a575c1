//! Ven's public figures.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::no_arguments::NoArguments;
use crate::domain::{Scope, ToolError};
use crate::tools::gather::Gaps;
use crate::tools::results::{Listing, Room, Shown};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::hubid::wallet;
use crate::upstream::{Market, MarketObject, Service};

pub struct GetPrice;

#[derive(Serialize, JsonSchema)]
pub struct Price {
    exchange: Market,
    #[serde(skip_serializing_if = "Option::is_none")]
    basket: Option<Market>,
}

impl Tool for GetPrice {
    const ABOUT: About = About::new("ven_get_price", "Get Ven's price", Scope::VenRead, Kind::Read)
        .describe("Ven's exchange rates now, and the basket of assets behind it. For a sum, use ven_convert.")
        .needs(Service::Rates)
        .shown_in(Card::Rates);
    type Input = NoArguments;
    type Output = Shown<Price>;

    async fn run(call: &Call, _: NoArguments) -> Result<Shown<Price>, ToolError> {
        let rates = &call.cx().upstream.rates;
        let (exchange, basket) = tokio::join!(rates.exchange(), rates.baskets());
        Ok(Shown::whole(Price { exchange: exchange?, basket: basket.ok() }))
    }
}

pub struct GetRateHistory;

#[derive(Deserialize, JsonSchema)]
pub struct Against {
    #[schemars(pattern(r"^[A-Za-z]{3,5}$"))]
    currency: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "MarketObject")]
pub enum History {
    Whole(Shown<MarketObject>),
    Latest(Listing<Market>),
}

impl Tool for GetRateHistory {
    const ABOUT: About = About::new("ven_get_rate_history", "Get Ven's rate history", Scope::VenRead, Kind::Read)
        .describe("Ven's past rate against a currency such as USD.")
        .needs(Service::Rates)
        .ids_from("ven_get_price")
        .tried_with(&[Trial::with(r#"{"currency":"USD"}"#)])
        .shown_in(Card::Rates);
    type Input = Against;
    type Output = History;

    async fn run(call: &Call, input: Against) -> Result<History, ToolError> {
        let history = MarketObject(call.cx().upstream.rates.summary(&input.currency.to_ascii_uppercase()).await?);
        let whole = Shown::within(&history, Room::WHOLE);
        let Some(mut rows) = whole.is_cut.then(|| history.0.rows::<Market>()).flatten() else {
            return Ok(History::Whole(whole));
        };
        rows.sort_by_cached_key(|row| Reverse(row.time()));
        let advice = "Tell the user that only the latest rates are given.";
        Listing::unpaged("older rates", &rows, Gaps::default(), advice).map(History::Latest)
    }
}

pub struct GetSupplyStats;

impl Tool for GetSupplyStats {
    const ABOUT: About = About::new("ven_get_supply_stats", "Get Ven's supply", Scope::VenRead, Kind::Read)
        .describe("Figures for Ven as a whole, such as how much is in circulation.");
    type Input = NoArguments;
    type Output = Shown<MarketObject>;

    async fn run(call: &Call, _: NoArguments) -> Result<Shown<MarketObject>, ToolError> {
        call.read(wallet::supply()).await.map(MarketObject).map(Shown::whole)
    }
}
