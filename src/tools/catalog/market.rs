//! Ven's public figures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NoArguments;
use crate::domain::{Scope, ToolError};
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
        .describe(
            "Ven's exchange rates now, and the basket of assets behind it. For past rates, use ven_get_rate_history.",
        )
        .needs(Service::Rates)
        .shown_in(Card::Rates);
    type Input = NoArguments;
    type Output = Price;

    async fn run(call: &Call, _: NoArguments) -> Result<Price, ToolError> {
        let rates = &call.cx().upstream.rates;
        let (exchange, basket) = tokio::join!(rates.exchange(), rates.baskets());
        Ok(Price { exchange: exchange?, basket: basket.ok() })
    }
}

pub struct GetRateHistory;

#[derive(Deserialize, JsonSchema)]
pub struct Against {
    /// Such as USD.
    #[schemars(pattern(r"^[A-Za-z]{3,5}$"))]
    currency: String,
}

impl Tool for GetRateHistory {
    const ABOUT: About = About::new("ven_get_rate_history", "Get Ven's rate history", Scope::VenRead, Kind::Read)
        .describe("A summary of Ven's past rate against one currency. For the rate now, use ven_get_price.")
        .needs(Service::Rates)
        .ids_from("ven_get_price")
        .tried_with(&[Trial::with(r#"{"currency":"USD"}"#)])
        .shown_in(Card::Rates);
    type Input = Against;
    type Output = MarketObject;

    async fn run(call: &Call, input: Against) -> Result<MarketObject, ToolError> {
        Ok(MarketObject(call.cx().upstream.rates.summary(&input.currency.to_ascii_uppercase()).await?))
    }
}

pub struct GetSupplyStats;

impl Tool for GetSupplyStats {
    const ABOUT: About = About::new("ven_get_supply_stats", "Get Ven's supply", Scope::VenRead, Kind::Read).describe(
        "Figures for Ven as a whole, such as how much is in circulation. For the caller's own, use ven_get_balance.",
    );
    type Input = NoArguments;
    type Output = MarketObject;

    async fn run(call: &Call, _: NoArguments) -> Result<MarketObject, ToolError> {
        call.read(wallet::supply()).await.map(MarketObject)
    }
}
