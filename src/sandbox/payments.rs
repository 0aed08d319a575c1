//! Ven purchases. An order is never paid, so no Ven comes of it.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::access::Access::Signed;
use super::call::{Call, hundredths};
use super::network::Network;
use super::replies::{Outcome, Reply, amount_text};
use super::route::Route;
use super::{keys, rates};

pub const ROUTES: &[Route] = &[
    ("POST /v1/quote", Signed, |network, call| Ok(Reply::json(200, quote(network, call)?))),
    ("POST /v1/orders", Signed, create_order),
    ("GET /v1/orders", Signed, list_orders),
];

const SMALLEST_ORDER: i64 = 11_000;
const DAILY_CAP: i64 = 500_000;
const DAY_SECONDS: i64 = 24 * 60 * 60;

fn quote(network: &Network, call: &Call) -> Result<Value, Reply> {
    let amount = ven_amount(&call.request.json).ok_or_else(|| malformed("ven_amount must be a decimal string"))?;
    if amount < SMALLEST_ORDER {
        return Err(Reply::bare_error(400, "The smallest order is 110 Ven"));
    }
    let currency = call.field("currency").as_str().ok_or_else(|| malformed("currency is required"))?;
    let rate = rates::rate(currency).ok_or_else(|| Reply::bare_error(400, "Unsupported currency"))?;
    let ordered_today: i64 = newest_orders(network, call)
        .take_while(|order| order["created_at"].as_i64() > Some(call.now.seconds() - DAY_SECONDS))
        .filter(|order| order["needs_approval"] == false)
        .filter_map(ven_amount)
        .sum();
    let remaining = DAILY_CAP - ordered_today;
    Ok(json!({
        "ven_amount": call.field("ven_amount"), "currency": currency, "rate": rate.to_string(),
        "fiat_amount": (Decimal::new(amount, 2) * rate).round_dp(2).to_string(),
        "needs_approval": amount > remaining, "remaining_24h": amount_text(remaining),
    }))
}

fn create_order(network: &mut Network, call: &Call) -> Outcome {
    let mut order = quote(network, call)?;
    let buyer = call.field("buyer");
    if !["email", "first_name", "last_name"].iter().all(|name| buyer[name].is_string()) {
        return Err(malformed("buyer needs email, first_name and last_name"));
    }
    let id = network.next_id();
    order["id"] = id.into();
    order["status"] = if order["needs_approval"] == true { "approval_required" } else { "awaiting_payment" }.into();
    order["payment_url"] = format!("https://pay.sandbox.example/orders/{id}").into();
    order["created_at"] = call.now.seconds().into();
    order["buyer"] = buyer.clone();
    order["buyer"]["reference"] = keys::PRIVATE_MARKER.into();
    network.orders.entry(call.me()).or_default().push(order.clone());
    Ok(Reply::json(201, order))
}

fn list_orders(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::json(200, json!({ "orders": newest_orders(network, call).take(100).collect::<Vec<_>>() })))
}

fn newest_orders<'a>(network: &'a Network, call: &Call) -> impl Iterator<Item = &'a Value> + use<'a> {
    network.orders.get(&call.me()).into_iter().flatten().rev()
}

fn ven_amount(object: &Value) -> Option<i64> {
    hundredths(object["ven_amount"].as_str()?)
}

fn malformed(problem: &str) -> Reply {
    Reply::bare_error(400, problem).blaming(problem)
}
