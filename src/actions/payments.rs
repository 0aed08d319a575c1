//! Reads what a sender has paid, as HubID lists it. A payment that is missed only leaves a send unknown.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::policy::evidence::{ClockReading, Payment};
use crate::auth::{Auth, Session};
use crate::domain::{HubId, Time, Ven};
use crate::scan::{Gap, PAGE_SIZE, Reader, Scan, Window};
use crate::upstream::hubid::wallet::{self, Transaction};
use crate::upstream::hubid::{Paging, Request};
use crate::upstream::{Lenient, Moment};

const MAX_LATER_PAGES: usize = 20;

/// Also gives the reading of HubID's clock by which `since`, which is one of our times, was judged.
pub async fn payments_since(auth: &Auth, session: &Arc<Session>, since: Time) -> Option<(Vec<Payment>, ClockReading)> {
    let asked_at = auth.cx.now();
    let first = auth.credentials.ask(session, &wallet::transactions(Paging::at(0, PAGE_SIZE))).await.ok()?;
    let clock = ClockReading { asked_at, answered_at: auth.cx.now(), date: first.date? };

    let scan = Scan::of(wallet::transactions).within(Window { since: Some(clock.at_hubid(since)), until: None });
    let read = scan.read_on(first.data.found()?, &AsSender { auth, session, pages: AtomicUsize::new(0) }).await;
    let payments = read.in_order().into_iter().filter_map(|item| payment_by(session.principal.hubid, item));
    Some((payments.collect(), clock))
}

/// Without an id it could be counted twice, and a time in words may be in any zone.
fn payment_by(sender: HubId, transaction: Transaction) -> Option<Payment> {
    let (Some(_), Some(Moment::At(at))) = (transaction.id, &transaction.timestamp) else { return None };
    let to = transaction.payee().filter(|_| transaction.payer() == Some(sender))?;
    Some(Payment {
        to,
        at: *at,
        amount: Ven::try_from(transaction.amount?.0.abs()).ok()?,
        purpose: transaction.message?,
    })
}

struct AsSender<'a> {
    auth: &'a Auth,
    session: &'a Arc<Session>,
    pages: AtomicUsize,
}

impl Reader for AsSender<'_> {
    async fn read<T: Lenient + Send>(&self, request: Request<T>) -> Result<T, Gap> {
        if self.pages.fetch_add(1, Relaxed) >= MAX_LATER_PAGES {
            return Err(Gap::Spent);
        }
        let reply = self.auth.credentials.ask(self.session, &request).await;
        reply.ok().and_then(|reply| reply.data.found()).ok_or(Gap::Unreadable)
    }
}
