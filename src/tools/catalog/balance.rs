//! The wallet's balance, and what the connector lets this connection send of it.

use schemars::JsonSchema;
use serde::Serialize;

use super::no_arguments::NoArguments;
use crate::actions::Mandate;
use crate::domain::{Scope, ToolError, Ven};
use crate::tools::{About, Call, Card, Kind, Tool};
use crate::upstream::hubid::{Balance, wallet};

pub struct GetBalance;

#[derive(Serialize, JsonSchema)]
pub struct Wallet {
    balance: Balance,
    currency: &'static str,
    connector_mandate: Allowance,
}

#[derive(Serialize, JsonSchema)]
struct Allowance {
    per_send: Ven,
    per_24h: Ven,
    remaining_24h: Ven,
    ask_first: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    without_approval: Option<Ven>,
}

impl Tool for GetBalance {
    const ABOUT: About = About::new("ven_get_balance", "Get the Ven balance", Scope::VenRead, Kind::Read)
        .describe(
            "The caller's Ven balance, and the limits on ven_send. ask_first says which writes need approval: new \
             (those to anyone not yet allowed), always or never. Sends above without_approval need it too.",
        )
        .shown_in(Card::Wallet);
    type Input = NoArguments;
    type Output = Wallet;

    async fn run(call: &Call, _: NoArguments) -> Result<Wallet, ToolError> {
        let (balance, connector_mandate) = tokio::try_join!(call.read(wallet::balance()), allowance(call))?;
        Ok(Wallet { balance, currency: "VEN", connector_mandate })
    }
}

async fn allowance(call: &Call) -> Result<Allowance, ToolError> {
    let cx = call.cx();
    let grant = cx.store.connection(call.session.id).await?.ok_or(ToolError::SignedOut)?.grant;
    let usage = cx.store.usage(grant.principal.hubid, Some(grant.id), None, cx.now()).await?;
    let mandate = Mandate { operator: cx.settings.caps, own: grant.choices.limits };
    Ok(Allowance {
        per_send: mandate.per_send(),
        per_24h: mandate.per_24h(),
        remaining_24h: mandate.remaining(usage),
        ask_first: grant.ask_first(cx.settings.ask_first).name(),
        without_approval: mandate.without_approval(grant.principal.kind, usage),
    })
}
