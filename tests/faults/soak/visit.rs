//! One person's day: two connections write and spend from one wallet at once, until its cap stops them.

use std::ops::Range;
use std::time::{Duration, Instant};

use hub_mcp::sandbox::{Fault, Person, Policy, Sandbox};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::client::Caller;
use super::guardian::Guardian;
use super::order::{IMPATIENT, Order, Verdict, Write};
use super::state::{CAP_PER_SEND, Soak};
use crate::faults::rig::ada;

const WRITES_PER_CONNECTION: usize = 24;
/// The one person whom each guardian puts on the list.
pub const FRIEND: u64 = 102;
/// One party for each connection.
const GUESTS: [[u64; 3]; 2] = [[101, 103, 104], [FRIEND, 105, Sandbox::STRANGER]];

pub struct Visit<'a> {
    pub who: Person,
    pub callers: [Caller<'a>; 2],
    /// The first is the one with which the friend was allowed.
    pub orders: Vec<Order>,
    /// Whether the first connection was revoked.
    pub revoked: bool,
    /// When the JWTs were being renewed.
    pub renewal: Option<Range<Instant>>,
    pub renewal_reply_dropped: bool,
}

pub async fn one_after_another(soak: &Soak, number: u64) -> Vec<Visit<'_>> {
    let mut rng = StdRng::seed_from_u64(soak.seed ^ ((number + 1) << 32));
    let mut visits = Vec::new();
    while !soak.over.get() {
        visits.push(visit(soak, &mut rng).await);
    }
    visits
}

async fn visit<'a>(soak: &'a Soak, rng: &mut StdRng) -> Visit<'a> {
    let sandbox = &soak.setup.sandbox;
    let is_agent = rng.random_bool(0.3);
    let who = if is_agent { sandbox.add_agent(Policy::UNLIMITED) } else { sandbox.add_member() };
    let guardian = Guardian::new(soak, if is_agent { ada(&soak.setup).id } else { who.id });
    let (first, second) = tokio::join!(Caller::sign_in(soak, &who), Caller::sign_in(soak, &who));

    let introduction = Order::new(format!("soak-{}-hello", who.id), Write::Send { hundredths: 1 }, &[FRIEND]);
    introduction.place(soak, &first, IMPATIENT).await;
    introduction.follow_up(soak, &first, &guardian, Verdict::Allow).await;
    let [rng_1, rng_2] = [(); 2].map(|()| StdRng::from_rng(rng));
    let (some, more) =
        tokio::join!(write(soak, &who, &guardian, &first, 0, rng_1), write(soak, &who, &guardian, &second, 1, rng_2));
    let orders = [introduction].into_iter().chain(some).chain(more).collect();

    // HubID ends the JWTs. The reads renew them, at both replicas at once, and perhaps in a race with a revocation.
    let renews = rng.random_bool(0.6);
    let revoked = rng.random_bool(0.4);
    let began = Instant::now();
    let renewal_reply_dropped = renews && !is_agent && spoil_a_renewal(soak, &who, rng);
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

/// Says whether HubID will drop the reply, and with it the only JWT that works.
fn spoil_a_renewal(soak: &Soak, who: &Person, rng: &mut StdRng) -> bool {
    let draw = rng.random_range(0..20);
    let (fault, what) = match draw {
        0 => (Fault::drop_connection().after_effect(), "renewals whose reply HubID dropped"),
        1..=4 => (Fault::delay(Duration::from_secs(3)).after_effect(), "renewals answered after the time-out"),
        5 | 6 => (Fault::reply(403, json!({ "message": "Forbidden" })), "renewals that met a passing error"),
        7 | 8 => (Fault::reply(200, json!({ "error": "busy" })), "renewals that met a passing error"),
        9 | 10 => (Fault::error(429, "Slow down").header("retry-after", "1"), "renewals that met a passing error"),
        _ => return false,
    };
    soak.setup.sandbox.fault("PUT /token", fault.only_for(who.id));
    soak.note(what);
    draw == 0
}

async fn write(
    soak: &Soak,
    who: &Person,
    guardian: &Guardian<'_>,
    caller: &Caller<'_>,
    side: usize,
    mut rng: StdRng,
) -> Vec<Order> {
    let mut orders = Vec::new();
    let invites_at = rng.random_range(0..WRITES_PER_CONNECTION);
    for number in (0..WRITES_PER_CONNECTION).take_while(|_| !soak.over.get()) {
        match rng.random_range(0..20) {
            0 => caller.refresh().await,
            1 | 2 => caller.read(who).await,
            _ => {}
        }
        let key = format!("soak-{}-{side}-{number:02}", who.id);
        let to = [if rng.random_bool(0.85) { FRIEND } else { Sandbox::STRANGER }];
        let order = if number == invites_at {
            soak.note("invitations to three guests");
            Order::new(key, Write::Invitations, &GUESTS[side])
        } else if rng.random_bool(0.1) {
            soak.note("messages");
            Order::new(key, Write::Message, &to)
        } else {
            soak.note("sends");
            Order::new(key, Write::Send { hundredths: rng.random_range(1..=CAP_PER_SEND + 5) }, &to)
        };

        if rng.random_bool(0.05) {
            tokio::join!(order.place(soak, caller, IMPATIENT), order.place(soak, caller, IMPATIENT));
        } else {
            order.place(soak, caller, IMPATIENT).await;
        }
        let verdicts = {
            use Verdict::*;
            [(Approve, 12), (Deny, 2), (Cancel, 2), (Race, 3), (LeaveWaiting, 1)]
        };
        let (verdict, _) = *verdicts.choose_weighted(&mut rng, |(_, weight)| *weight).unwrap();
        order.follow_up(soak, caller, guardian, verdict).await;
        // A model that is told not to repeat a call may do so all the same.
        if order.answered.get() && rng.random_bool(if order.doubted.get() { 0.5 } else { 0.1 }) {
            order.place(soak, caller, IMPATIENT).await;
        }
        orders.push(order);
    }
    orders
}
