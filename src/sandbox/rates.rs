//! Ven rates: invented figures, as bare JSON.

use std::time::Duration;

use rust_decimal::Decimal;
use serde_json::json;

use super::access::Access::Open;
use super::call::Call;
use super::network::Network;
use super::replies::{Outcome, Reply};
use super::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /api/ven/exchange", Open, exchange),
    ("GET /api/ven/baskets", Open, baskets),
    ("GET /api/ven/rates-summary/{currency}", Open, history),
];

/// A currency, the price of one Ven in its ten-thousandths, and its share of the basket in per cent.
const CURRENCIES: [(&str, i64, u8); 4] = [("USD", 1070, 40), ("EUR", 985, 30), ("GBP", 842, 20), ("CHF", 931, 10)];

/// The price of one Ven.
pub fn rate(currency: &str) -> Option<Decimal> {
    CURRENCIES.iter().find(|(code, ..)| *code == currency).map(|&(_, price, _)| Decimal::new(price, 4))
}

fn exchange(_: &mut Network, _: &Call) -> Outcome {
    let row =
        |(code, price, _)| json!({ "secondary_currency": code, "current_amount": Decimal::new(price, 4).to_string() });
    Ok(Reply::json(200, json!(CURRENCIES.map(row))))
}

fn baskets(_: &mut Network, _: &Call) -> Outcome {
    Ok(Reply::json(200, json!(CURRENCIES.map(|(code, _, share)| json!({ "component": code, "percent": share })))))
}

fn history(_: &mut Network, call: &Call) -> Outcome {
    let today = rate(&call.segment).ok_or_else(|| Reply::json(404, json!({ "message": "Unknown currency" })))?;
    let days = (0..).zip([0, -3, 2, -5, -8, -4, -11]).map(|(days_ago, change)| {
        let time = call.now - Duration::from_secs(days_ago * 24 * 60 * 60);
        let amount = today + Decimal::new(change, 4);
        json!({ "secondary_currency": call.segment, "amount": amount.to_string(), "at": time })
    });
    Ok(Reply::json(200, days.collect()))
}
