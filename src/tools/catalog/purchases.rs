//! Buying Ven.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NoArguments;
use crate::actions::Plan;
use crate::domain::{Scope, ToolError, Ven};
use crate::tools::{About, Call, Kind, Permit, Tool, Trial, WriteTool};
use crate::upstream::Service;
use crate::upstream::hubid::people;
use crate::upstream::payments::{self, Buyer, Order, Quote};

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
        .describe("What buying an amount of Ven would cost. It orders nothing; ven_create_purchase_order does.")
        .needs(Service::Payments)
        .tried_with(&[Trial::with(r#"{"ven_amount":110,"currency":"USD"}"#)]);
    type Input = Purchase;
    type Output = Quote;

    async fn run(call: &Call, input: Purchase) -> Result<Quote, ToolError> {
        Ok(payments(call)?.quote(call.principal().hubid, input.ven_amount, input.currency.to_ascii_uppercase()).await?)
    }
}

pub struct ListOrders;

#[derive(Serialize, JsonSchema)]
pub struct Orders {
    items: Vec<Order>,
}

impl Tool for ListOrders {
    const ABOUT: About = About::new("ven_list_purchase_orders", "List Ven purchases", Scope::VenRead, Kind::Read)
        .describe("The caller's orders to buy Ven, with their status. For transfers, use ven_list_transactions.")
        .needs(Service::Payments);
    type Input = NoArguments;
    type Output = Orders;

    async fn run(call: &Call, _: NoArguments) -> Result<Orders, ToolError> {
        Ok(Orders { items: payments(call)?.orders(call.principal().hubid).await?.items })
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
