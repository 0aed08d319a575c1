//! Buying Ven.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Deserialize;

use super::no_arguments::NoArguments;
use crate::actions::Plan;
use crate::domain::{Scope, ToolError, Ven};
use crate::tools::gather::{Gap, Gaps};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Kind, Permit, Tool, Trial, WriteTool};
use crate::upstream::hubid::people;
use crate::upstream::payments::{self, Buyer, Order, Quote};
use crate::upstream::{Moment, Service};

#[derive(Deserialize, JsonSchema)]
pub struct Purchase {
    /// Ven to buy, with at most two decimal places.
    #[schemars(extend("minimum" = 110))]
    ven_amount: Ven,
    /// To pay in, such as USD.
    #[schemars(pattern(r"^[A-Za-z]{3}$"))]
    currency: String,
}

fn payments(call: &Call) -> Result<&payments::Client, ToolError> {
    call.cx().upstream.payments.as_ref().ok_or(ToolError::NoSuchTool)
}

pub struct GetQuote;

impl Tool for GetQuote {
    const ABOUT: About = About::new("ven_purchase_quote", "Quote a Ven purchase", Scope::VenRead, Kind::Read)
        .describe("What buying Ven would cost. It orders nothing.")
        .needs(Service::Payments)
        .tried_with(&[Trial::with(r#"{"ven_amount":110,"currency":"USD"}"#)]);
    type Input = Purchase;
    type Output = Shown<Quote>;

    async fn run(call: &Call, input: Purchase) -> Result<Shown<Quote>, ToolError> {
        let currency = input.currency.to_ascii_uppercase();
        Ok(Shown::whole(payments(call)?.quote(call.principal().hubid, input.ven_amount, currency).await?))
    }
}

pub struct ListOrders;

impl Tool for ListOrders {
    const ABOUT: About = About::new("ven_list_purchase_orders", "List Ven purchases", Scope::VenRead, Kind::Read)
        .describe("The caller's orders to buy Ven, with their status.")
        .needs(Service::Payments);
    type Input = NoArguments;
    type Output = Listing<Order>;

    async fn run(call: &Call, _: NoArguments) -> Result<Listing<Order>, ToolError> {
        let page = payments(call)?.orders(call.principal().hubid).await?;
        let mut gaps = Gaps::default();
        gaps.add("orders", page.any_unusable.then_some(Gap::Unreadable));
        gaps.add("older orders", (page.counts.total > Some(page.received)).then_some(Gap::TooLong));
        let mut orders = page.items;
        orders.sort_by_cached_key(|order| Reverse(order.created_at.as_ref().and_then(Moment::time)));
        Listing::unpaged("older orders", &orders, gaps, "Tell the user that only the latest orders are given.")
    }
}

pub struct CreateOrder;

impl WriteTool for CreateOrder {
    const ABOUT: About = About::new("ven_create_purchase_order", "Order Ven", Scope::VenPurchase, Kind::Write)
        .describe(
            "Start an order to buy Ven. Nothing is charged until the user pays at payment_url. Over the daily cap, \
             its status is approval_required. For a price alone, use ven_purchase_quote.",
        )
        .with_optional_key()
        .needs(Service::Payments)
        .shown_by("ven_list_purchase_orders");
    type Input = Purchase;
    type Output = Order;

    async fn plan(_: &Call, input: &mut Purchase) -> Result<Plan, ToolError> {
        Ok(Plan::for_nobody(format!("Start an order to buy {} Ven", input.ven_amount)))
    }

    async fn run(permit: &Permit, input: Purchase) -> Result<Order, ToolError> {
        let me = permit.read(people::me()).await?;
        let buyer = Buyer { email: me.email, first_name: me.user.first, last_name: me.user.last };
        let currency = input.currency.to_ascii_uppercase();
        permit.track(payments(permit)?.order(permit.principal().hubid, input.ven_amount, currency, buyer)).await
    }
}
