//! Reading the wallet.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NoArguments;
use crate::actions::Mandate;
use crate::domain::{Scope, ToolError, Ven};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::wallet::{self, Balance, Transaction};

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
}

impl Tool for GetBalance {
    const ABOUT: About = About::new("ven_get_balance", "Get the Ven balance", Scope::VenRead, Kind::Read)
        .describe("The caller's Ven balance, and how much ven_send may still move: per send, and in these 24 hours.")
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
    let usage = cx.store.usage(grant.principal.hubid, Some(grant.id), cx.now()).await?;
    let mandate = Mandate { operator: cx.settings.caps, own: grant.choices.limits };
    Ok(Allowance { per_send: mandate.per_send(), per_24h: mandate.per_24h(), remaining_24h: mandate.remaining(usage) })
}

pub struct ListTransactions;

impl Tool for ListTransactions {
    const ABOUT: About = About::new("ven_list_transactions", "List Ven transactions", Scope::VenRead, Kind::Read)
        .describe("Ven that the caller sent and received, the newest first. It shows whether a send went through.")
        .with_untrusted_text()
        .shown_in(Card::Wallet);
    type Input = Paging;
    type Output = Page<Transaction>;

    async fn run(call: &Call, paging: Paging) -> Result<Page<Transaction>, ToolError> {
        call.read(wallet::transactions(paging)).await
    }
}

pub struct GetTransaction;

#[derive(Deserialize, JsonSchema)]
pub struct WhichTransaction {
    /// From ven_list_transactions.
    #[schemars(range(min = 1))]
    transaction_id: i64,
}

impl Tool for GetTransaction {
    const ABOUT: About = About::new("ven_get_transaction", "Get a Ven transaction", Scope::VenRead, Kind::Read)
        .describe("One of the caller's Ven transactions.")
        .with_untrusted_text()
        .ids_from("ven_list_transactions")
        .tried_with(&[Trial::borrowing("transaction_id", "ven_list_transactions", "/items/0/id")]);
    type Input = WhichTransaction;
    type Output = Transaction;

    async fn run(call: &Call, input: WhichTransaction) -> Result<Transaction, ToolError> {
        call.read(wallet::transaction(input.transaction_id)).await
    }
}
