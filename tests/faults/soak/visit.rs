//! One person's day: two connections spend from one wallet at once, until its cap stops them.

use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

use hub_mcp::sandbox::{Fault, Person, Policy};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::client::{Caller, until_some};
use super::{CAP_PER_SEND, Soak};
use crate::faults::rig::payment;

const SENDS_PER_CONNECTION: usize = 21;
pub const PATIENT: Duration = Duration::from_secs(60);
/// A repeat waits for a killed replica's deadline. The client hangs up on that, and asks again when the run is over.
const IMPATIENT: Duration = Duration::from_millis(500);

pub struct Visit<'a> {
    pub who: Person,
    pub callers: [Caller<'a>; 2],
    pub orders: Vec<Order>,
    /// Whether the first connection was revoked.
    pub revoked: bool,
    /// When the JWTs were being renewed.
    pub renewal: Option<Range<Instant>>,
    pub renewal_reply_dropped: bool,
}

/// One send, however many times it was asked for, and what the client was told of it.
#[derive(Debug, Default)]
pub struct Order {
    pub key: String,
    pub hundredths: i64,
    pub told_sent: Cell<bool>,
    /// Some reply was lost, or said that the Ven may have moved.
    pub doubted: Cell<bool>,
    pub answered: Cell<bool>,
}

pub async fn one_after_another(soak: &Soak, number: u64) -> Vec<Visit<'_>> {
    let (mut rng, mut visits) = (StdRng::seed_from_u64(soak.seed ^ ((number + 1) << 32)), Vec::new());
    while !soak.over.get() {
        visits.push(visit(soak, &mut rng).await);
    }
    visits
}

async fn visit<'a>(soak: &'a Soak, rng: &mut StdRng) -> Visit<'a> {
    let sandbox = &soak.setup.sandbox;
    let who = if rng.random_bool(0.3) { sandbox.add_agent(Policy::UNLIMITED) } else { sandbox.add_member() };
    let (first, second) = tokio::join!(Caller::sign_in(soak, &who), Caller::sign_in(soak, &who));
    let [rng_1, rng_2] = [(); 2].map(|()| StdRng::from_rng(rng));
    let (mut orders, more) =
        tokio::join!(spend(soak, &who, &first, "a", rng_1), spend(soak, &who, &second, "b", rng_2));
    orders.extend(more);

    // HubID ends the JWTs. The reads renew them, at both replicas at once, and perhaps in a race with a revocation.
    let (renews, revoked, began) = (rng.random_bool(0.5), rng.random_bool(0.4), Instant::now());
    let renewal_reply_dropped = renews && who.agent_key.is_none() && rng.random_bool(0.05);
    if renewal_reply_dropped {
        sandbox.fault("PUT /token", Fault::drop_connection().after_effect().only_for(who.id));
    }
    if renews {
        sandbox.expire_jwts(who.id);
        soak.note("people whose JWTs expired");
    }
    let revocation = async {
        if revoked {
            first.revoke().await;
        }
    };
    tokio::join!(first.read(&who), second.read(&who), second.read(&who), revocation);
    let renewal = renews.then(|| began..Instant::now());
    Visit { who, callers: [first, second], orders, revoked, renewal, renewal_reply_dropped }
}

async fn spend(soak: &Soak, who: &Person, caller: &Caller<'_>, name: &str, mut rng: StdRng) -> Vec<Order> {
    let mut orders = Vec::new();
    for number in (0..SENDS_PER_CONNECTION).take_while(|_| !soak.over.get()) {
        match rng.random_range(0..20) {
            0 => caller.refresh().await,
            1 | 2 => caller.read(who).await,
            _ => {}
        }
        let (key, hundredths) = (format!("soak-{}-{name}{number}", who.id), rng.random_range(1..=CAP_PER_SEND + 5));
        let order = Order { key, hundredths, ..Order::default() };
        if rng.random_bool(0.05) {
            tokio::join!(order.place(soak, caller, IMPATIENT), order.place(soak, caller, IMPATIENT));
        } else {
            order.place(soak, caller, IMPATIENT).await;
        }
        // A model that is told not to repeat a call may do so all the same.
        if order.answered.get() && (order.doubted.get() || rng.random_bool(0.03)) {
            order.place(soak, caller, IMPATIENT).await;
        }
        soak.note("sends");
        orders.push(order);
    }
    orders
}

impl Order {
    /// Asks under the same key until the tool answers, or a repeat takes longer than `wait_for_repeat`.
    pub async fn place(&self, soak: &Soak, caller: &Caller<'_>, wait_for_repeat: Duration) {
        let (arguments, mut wait) = (payment(&soak.setup, &self.key, self.hundredths), PATIENT);
        until_some("send", async || {
            let reply = caller.call("ven_send", &arguments, std::mem::replace(&mut wait, wait_for_repeat)).await;
            match reply {
                Ok(None) => return caller.signed_out.get().then_some(()),
                Err(error) => {
                    soak.note("sends whose reply the client lost");
                    self.doubted.set(true);
                    return error.is_timeout().then_some(());
                }
                Ok(Some(outcome)) => match outcome.error() {
                    Some(text) if text.contains("may have gone through") && !text.contains("moved nothing") => {
                        self.doubted.set(true);
                    }
                    Some(text) if text.contains("in 24 hours") => soak.note("refusals at the 24-hour cap"),
                    Some(_) => {}
                    None => {
                        let receipt = outcome.assert_ok();
                        assert_eq!(receipt["status"], "sent");
                        self.told_sent.set(true);
                        if receipt["replayed"] == true {
                            soak.note("replays");
                        }
                    }
                },
            }
            self.answered.set(true);
            Some(())
        })
        .await;
    }
}
