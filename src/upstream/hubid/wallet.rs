//! The Ven wallet.

use super::people::Person;
use super::request::Auth;
use super::{Balance, Paging, Request};
use crate::domain::HubId;
use crate::upstream::{Amount, Market, Moment, Page};

shape! {
    pub struct Transaction {
        id: i64,
        from: HubId,
        to: HubId,
        amount: Amount,
        message: String,
        timestamp: Moment,
        user_from: Person,
        user_to: Person,
    }
    record = id, timestamp;
}

impl Transaction {
    pub fn payer(&self) -> Option<HubId> {
        self.from.or_else(|| self.user_from.as_ref()?.id)
    }

    pub fn payee(&self) -> Option<HubId> {
        self.to.or_else(|| self.user_to.as_ref()?.id)
    }

    pub fn involves(&self, party: HubId) -> bool {
        [self.payer(), self.payee()].contains(&Some(party))
    }
}

pub fn balance() -> Request<Balance> {
    Request::get("/balance")
}

pub fn transactions(paging: Paging) -> Request<Page<Transaction>> {
    Request::get("/v2/transactions").paged(paging)
}

pub fn transaction(id: i64) -> Request<Transaction> {
    Request::get(format!("/transactions/{id}"))
}

pub fn supply() -> Request<Market> {
    Request::get("/statistic/ven").with(Auth::Public)
}
