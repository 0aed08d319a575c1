//! Reading the wallet.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::wallet::{self, Transaction};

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
