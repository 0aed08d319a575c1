//! The wallet's history, and its totals.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, Scope, ToolError};
use crate::tools::gather::{Bound, Gap, Gaps, Gatherer, Scan, Window};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::Amount;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::wallet::{self, Transaction};

/// The totals are usually the answer, so a filter does not bring every match with it.
const FILTERED_LIMIT: usize = 25;

pub struct ListTransactions;

#[derive(Deserialize, JsonSchema)]
pub struct WhichTransactions {
    since: Option<Bound>,
    until: Option<Bound>,
    /// The other party.
    #[schemars(range(min = 1))]
    user_id: Option<HubId>,
    direction: Option<Direction>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Sent,
    Received,
}

#[derive(Serialize, JsonSchema)]
pub struct History {
    caller_id: HubId,
    #[serde(skip_serializing_if = "Option::is_none")]
    totals: Option<Totals>,
    #[serde(flatten)]
    transactions: Listing<Transaction>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Totals {
    sent: Amount,
    received: Amount,
    count: usize,
}

impl Totals {
    /// Nothing, if the transaction does not say how much went which way.
    fn add(&mut self, transaction: &Transaction, caller: HubId) -> Option<()> {
        self.count += 1;
        let Amount(amount) = transaction.amount.filter(|_| transaction.involves(caller))?;
        for (party, total) in [(transaction.payer(), &mut self.sent), (transaction.payee(), &mut self.received)] {
            if party == Some(caller) {
                // The parties say which way it went, whatever sign a ledger gives a debit.
                total.0 = total.0.checked_add(amount.abs())?;
            }
        }
        Some(())
    }
}

impl WhichTransactions {
    fn admits(&self, transaction: &Transaction, caller: HubId) -> bool {
        let goes_the_right_way = match self.direction {
            Some(Direction::Sent) => transaction.payer() == Some(caller),
            Some(Direction::Received) => transaction.payee() == Some(caller),
            None => true,
        };
        // One whose parties cannot be read might match, so it is kept for the totals to report.
        !transaction.involves(caller)
            || (goes_the_right_way && self.user_id.is_none_or(|other| transaction.involves(other)))
    }
}

impl Tool for ListTransactions {
    const ABOUT: About = About::new("ven_list_transactions", "List Ven transactions", Scope::VenRead, Kind::Read)
        .describe(
            "Ven that the caller sent and received. With any filter they come newest first, and totals has the exact \
             sums of all that match, not only of this page.",
        )
        .tried_with(&[Trial::with("{}"), Trial::with(r#"{"since":"2000-01-01"}"#).labelled("totals")])
        .shown_in(Card::Wallet);
    type Input = WhichTransactions;
    type Output = History;

    async fn run(call: &Call, input: WhichTransactions) -> Result<History, ToolError> {
        let caller_id = call.principal().hubid;
        let window = Window::between(input.since, input.until)?;
        if window.is_all_time() && input.user_id.is_none() && input.direction.is_none() {
            let page = call.read(wallet::transactions(input.paging)).await?;
            return Ok(History { caller_id, totals: None, transactions: Listing::of_page(page, input.paging) });
        }
        let scan = Scan::of(wallet::transactions).within(window).keeping(|it| input.admits(it, caller_id));
        let mut gaps = Gaps::default();
        let matches = gaps.note("transactions, also in totals", scan.read(&Gatherer::new(call)).await).newest_first();
        let mut totals = Totals::default();
        let not_added = matches.iter().filter(|transaction| totals.add(transaction, caller_id).is_none()).count();
        gaps.add("totals", (not_added > 0).then_some(Gap::Unreadable));
        let coverage = gaps.coverage("Ask for shorter periods with since and until, and add up their totals.")?;
        let transactions = Listing::of_all(&matches, input.paging.or_limit(FILTERED_LIMIT), coverage);
        Ok(History { caller_id, totals: Some(totals), transactions })
    }
}

pub struct GetTransaction;

#[derive(Deserialize, JsonSchema)]
pub struct WhichTransaction {
    #[schemars(range(min = 1))]
    transaction_id: i64,
}

impl Tool for GetTransaction {
    const ABOUT: About = About::new("ven_get_transaction", "Get a Ven transaction", Scope::VenRead, Kind::Read)
        .describe("One of the caller's transactions.")
        .ids_from("ven_list_transactions")
        .tried_with(&[Trial::borrowing("transaction_id", "ven_list_transactions", "/items/0/id")]);
    type Input = WhichTransaction;
    type Output = Shown<Transaction>;

    async fn run(call: &Call, input: WhichTransaction) -> Result<Shown<Transaction>, ToolError> {
        call.read(wallet::transaction(input.transaction_id)).await.map(Shown::whole)
    }
}
