//! When the sender's own transactions prove that an unknown send went through. Absence proves nothing.

use std::time::Duration;

use crate::domain::text::without_invisible;
use crate::domain::{ActionState, HubId, Time, Ven, parse_decimal};

/// HubID gives times to the second, and its clock is known only to about as much.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// Ven that left the sender's wallet, by HubID's clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payment {
    pub to: HubId,
    pub amount: Ven,
    pub purpose: String,
    pub at: Time,
}

/// Another send of ours, of the same amount, that may have gone to the same recipient.
#[derive(Clone, Debug)]
pub struct Lookalike {
    /// Nothing, if it has been erased.
    pub purpose: Option<String>,
    pub state: ActionState,
    /// When its outcome was last learnt.
    pub known_at: Time,
}

/// One reading of HubID's clock.
#[derive(Clone, Copy, Debug)]
pub struct ClockReading {
    pub asked_at: Time,
    pub answered_at: Time,
    /// The reply's `Date`, in whole seconds.
    pub date: Time,
}

impl ClockReading {
    /// One of our times by HubID's clock, to the second. If the reading allows that the clocks agree, they do.
    /// Otherwise it is the earliest that the time can have been there, so that the send's own payment is not missed.
    pub fn at_hubid(self, ours: Time) -> Time {
        let agree = (self.asked_at.seconds()..=self.answered_at.seconds()).contains(&self.date.seconds());
        let skew = if agree { 0 } else { self.date.millis() - self.answered_at.millis() };
        Time::from_seconds(Time::from_millis(ours.millis().saturating_add(skew)).seconds())
    }
}

/// `send` has the time, by our clock, at which it was released.
pub fn proves_sent(send: &Payment, payments: &[Payment], lookalikes: &[Lookalike], clock: ClockReading) -> bool {
    let earliest = clock.at_hubid(send.at);
    let matches = |payment: &&Payment| {
        (payment.to, payment.amount) == (send.to, send.amount)
            && without_invisible(&payment.purpose).trim() == without_invisible(&send.purpose).trim()
            && payment.at >= earliest
    };
    let slack = CLOCK_SLACK + clock.answered_at.since(clock.asked_at);
    let could_account_for_one = |other: &&Lookalike| {
        use ActionState::*;
        let may_have_moved_since = match other.state {
            Done => other.known_at + slack >= send.at,
            InFlight | Unknown | AwaitingOwner | NotSent => true,
            Refused | AwaitingMember | Denied | Expired | Cancelled => false,
        };
        may_have_moved_since && other.purpose.as_ref().is_none_or(|purpose| could_show_as(purpose, &send.purpose))
    };
    payments.iter().filter(matches).count() > lookalikes.iter().filter(could_account_for_one).count()
}

/// HubID may drop characters from a purpose, cut it short, or give it back as a number.
fn could_show_as(purpose: &str, shown: &str) -> bool {
    let letters =
        |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    let is_same_number =
        parse_decimal(purpose.trim()).is_some_and(|number| parse_decimal(shown.trim()) == Some(number));
    is_same_number || letters(purpose).starts_with(&letters(shown))
}
