//! Ways to make a service misbehave.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::call::Request;
use super::replies::{Ending, Reply};

/// What goes wrong, for [`Sandbox::fault`](super::Sandbox::fault).
///
/// A fault strikes the next matching request only, before the route does anything. [`Self::times`],
/// [`Self::always`], [`Self::only_for`] and [`Self::after_effect`] change that.
#[derive(Debug)]
#[must_use]
pub struct Fault {
    kind: Kind,
    after_effect: bool,
    remaining: usize,
    person: Option<u64>,
    only_when_reused: bool,
    gzipped: bool,
}

#[derive(Debug)]
enum Kind {
    Fixed(Action),
    Random(Box<StdRng>, Odds),
}

#[derive(Clone, Debug)]
pub enum Action {
    Delay(Duration),
    Hold,
    Replace(Reply),
    /// Changes the status of the route's own reply, and lays fields over its body.
    Amend(u16, Value),
}

/// The chance, from 0 to 1, of each thing that [`Fault::random`] can do to a request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odds {
    /// The route acts late, by up to `longest_delay`.
    pub slow: f64,
    /// The limit for `slow`.
    pub longest_delay: Duration,
    /// The connection drops and the route does not act.
    pub dropped_before: f64,
    /// The route acts, then the connection drops.
    pub dropped_after: f64,
    /// The route acts, then answers 503.
    pub error_after: f64,
    /// The route acts, then answers with rubbish.
    pub rubbish: f64,
    /// The route acts, then answers with its success and a stray error.
    pub contradictory: f64,
}

impl Fault {
    /// Waits, in real time, then goes on, even if the caller has hung up.
    pub fn delay(delay: Duration) -> Self {
        Self::new(Kind::Fixed(Action::Delay(delay)))
    }

    /// Waits for [`FaultHandle::release`], then goes on, even if the caller has hung up.
    pub fn hold() -> Self {
        Self::new(Kind::Fixed(Action::Hold))
    }

    /// Never answers.
    pub fn hang() -> Self {
        Self::replace(Reply::dropped().ending(Ending::Silent))
    }

    /// Closes the connection without a byte of reply.
    pub fn drop_connection() -> Self {
        Self::replace(Reply::dropped())
    }

    /// Closes each idle connection at the worst moment: as its next request arrives. It lasts until released.
    pub fn short_keep_alive() -> Self {
        Self { only_when_reused: true, ..Self::drop_connection().always() }
    }

    /// Lets the route act, and gives its reply this status and these fields besides, such as a stray `error`.
    pub fn contradiction(status: u16, fields: Value) -> Self {
        Self::new(Kind::Fixed(Action::Amend(status, fields))).after_effect()
    }

    /// Only packs the route's own reply.
    pub fn gzip() -> Self {
        Self::delay(Duration::ZERO).gzipped()
    }

    /// Answers with this status and body. The content type is HTML if the body starts with `<`, an event stream if
    /// it starts with `data:` or `:`, and otherwise JSON.
    pub fn reply(status: u16, body: impl ToString) -> Self {
        let body = body.to_string();
        let content_type = match body.as_bytes() {
            [b'<', ..] => "text/html",
            [b':', ..] | [b'd', b'a', b't', b'a', b':', ..] => "text/event-stream",
            _ => "application/json",
        };
        Self::replace(Reply::new(status, content_type, body))
    }

    /// Answers with HubID's error envelope.
    pub fn error(status: u16, message: &str) -> Self {
        Self::replace(Reply::error(status, message))
    }

    /// Answers 503 with a proxy's HTML page.
    pub fn unavailable() -> Self {
        Self::replace(unavailable())
    }

    /// Answers 200 with JSON that breaks off.
    pub fn rubbish() -> Self {
        Self::replace(rubbish())
    }

    /// Answers 200 with a body that keeps coming, as fast as it is read.
    pub fn endless() -> Self {
        Self::replace(Reply::new(200, "application/json", " ".repeat(64 * 1024)).ending(Ending::Endless))
    }

    /// Strikes by chance until released. The same seed gives the same sequence.
    pub fn random(seed: u64, odds: Odds) -> Self {
        Self::new(Kind::Random(Box::new(StdRng::seed_from_u64(seed)), odds)).always()
    }

    /// Sets a header on the fault's own reply.
    pub fn header(self, name: &str, value: &str) -> Self {
        self.edit_reply(|reply| reply.header(name, value))
    }

    /// Sends the fault's own reply but never finishes its body.
    pub fn stalled(self) -> Self {
        self.edit_reply(|reply| reply.ending(Ending::Stalled))
    }

    /// Packs the reply, if it is complete and the request accepts gzip.
    pub fn gzipped(self) -> Self {
        Self { gzipped: true, ..self }
    }

    /// Lets the route act first: the Ven moves, and only the reply suffers.
    pub fn after_effect(self) -> Self {
        Self { after_effect: true, ..self }
    }

    /// Strikes the next `count` matching requests.
    pub fn times(self, count: usize) -> Self {
        Self { remaining: count, ..self }
    }

    /// Strikes until released or cleared.
    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    /// Strikes only this HubID's requests.
    pub fn only_for(self, id: u64) -> Self {
        Self { person: Some(id), ..self }
    }

    fn new(kind: Kind) -> Self {
        Self { kind, after_effect: false, remaining: 1, person: None, only_when_reused: false, gzipped: false }
    }

    fn replace(reply: Reply) -> Self {
        Self::new(Kind::Fixed(Action::Replace(reply)))
    }

    fn edit_reply(self, edit: impl FnOnce(Reply) -> Reply) -> Self {
        match self.kind {
            Kind::Fixed(Action::Replace(reply)) => Self { kind: Kind::Fixed(Action::Replace(edit(reply))), ..self },
            _ => self,
        }
    }

    /// What to do to one request, and whether after its effect.
    fn draw(&mut self) -> Option<(Action, bool)> {
        let (rng, odds) = match &mut self.kind {
            Kind::Fixed(action) => return Some((action.clone(), self.after_effect)),
            Kind::Random(rng, odds) => (rng, odds),
        };
        let mut roll: f64 = rng.random();
        let mut falls_on = |chance: f64| {
            roll -= chance;
            roll < 0.0
        };
        match () {
            () if falls_on(odds.slow) => Some((Action::Delay(odds.longest_delay.mul_f64(rng.random())), false)),
            () if falls_on(odds.dropped_before) => Some((Action::Replace(Reply::dropped()), false)),
            () if falls_on(odds.dropped_after) => Some((Action::Replace(Reply::dropped()), true)),
            () if falls_on(odds.error_after) => Some((Action::Replace(unavailable()), true)),
            () if falls_on(odds.rubbish) => Some((Action::Replace(rubbish()), true)),
            () if falls_on(odds.contradictory) => {
                Some((Action::Amend(200, json!({ "error": "receipt email failed" })), true))
            }
            () => None,
        }
    }
}

fn unavailable() -> Reply {
    Reply::html(503, "<html><body><h1>503 Service Temporarily Unavailable</h1></body></html>".into())
}

fn rubbish() -> Reply {
    Reply::new(200, "application/json", "{\"status\":\"succ\u{0}\u{fffd}".into())
}

/// Watches and ends one fault. Dropping it changes nothing.
#[derive(Clone, Debug, Default)]
pub struct FaultHandle {
    arrivals: watch::Sender<usize>,
    released: CancellationToken,
}

impl FaultHandle {
    /// Waits until the fault has struck `count` requests. Under [`Fault::after_effect`], they have then acted.
    pub async fn arrived(&self, count: usize) {
        // This handle is a sender, so the channel cannot close.
        let _ = self.arrivals.subscribe().wait_for(|&arrivals| arrivals >= count).await;
    }

    /// How many requests the fault has struck.
    pub fn arrivals(&self) -> usize {
        *self.arrivals.borrow()
    }

    /// Ends the fault and lets the requests that it holds go on.
    pub fn release(&self) {
        self.released.cancel();
    }

    pub(super) fn count_arrival(&self) {
        self.arrivals.send_modify(|arrivals| *arrivals += 1);
    }

    pub(super) async fn released(&self) {
        self.released.cancelled().await;
    }
}

/// A fault, as it falls on one request.
pub struct Strike {
    pub action: Action,
    pub after_effect: bool,
    pub gzipped: bool,
    pub handle: FaultHandle,
}

#[derive(Default)]
pub struct Faults {
    armed: Vec<(String, Fault, FaultHandle)>,
    /// The parent of every handle's token, so that clearing also reaches a spent fault that still holds a request.
    cleared: CancellationToken,
}

impl Faults {
    pub fn add(&mut self, route: &str, fault: Fault) -> FaultHandle {
        let handle = FaultHandle { released: self.cleared.child_token(), ..FaultHandle::default() };
        self.armed.push((route.into(), fault, handle.clone()));
        handle
    }

    pub fn clear(&mut self) {
        std::mem::take(self).cleared.cancel();
    }

    /// `is_reused` says whether the request's connection has carried another before it.
    pub fn strike(&mut self, request: &Request, is_reused: bool) -> Option<Strike> {
        self.armed.retain(|(_, fault, handle)| fault.remaining > 0 && !handle.released.is_cancelled());
        self.armed
            .iter_mut()
            .filter(|(route, fault, _)| {
                request.matches(route) && fault.person.is_none_or(|id| request.caller == Some(id))
            })
            .filter(|(_, fault, _)| is_reused || !fault.only_when_reused)
            .find_map(|(_, fault, handle)| {
                let (action, after_effect) = fault.draw()?;
                fault.remaining -= 1;
                Some(Strike { action, after_effect, gzipped: fault.gzipped, handle: handle.clone() })
            })
    }
}
