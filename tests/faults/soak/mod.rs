//! Clients sign in, refresh, read and write, and guardians approve and deny, while replicas are killed, the database
//! goes away and HubID misbehaves. The sandbox's own journal then judges what happened.
//!
//! It runs two replicas on PostgreSQL if `TEST_POSTGRES_URL` is set, and otherwise one on SQLite.
//!
//! | Variable | Default | |
//! |---|---|---|
//! | `SOAK_SENDS` | 400 | Distinct sends, at least. Repeats of a key are not counted. |
//! | `SOAK_KILLS` | 4 | SIGKILL or SIGTERM, over the first two thirds of the sends. |
//! | `SOAK_PEOPLE` | 12 | How many are at work at once, each with two connections. |
//! | `SOAK_SEED` | 1 | Fixes every choice, though not how the processes interleave. |
//! | `SOAK_SECONDS` | 600 | After this, the run is judged as it stands, and fails for being short. |
//! | `SOAK_RESTART_DATABASE` | none | A shell command that restarts PostgreSQL and waits until it is back. |

mod browsing;
mod chaos;
mod client;
mod guardian;
mod journal;
mod judge;
mod order;
mod records;
mod state;
mod visit;

use std::cell::RefCell;
use std::env;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use self::chaos::Chaos;
use self::state::{CAP_PER_DAY, CAP_PER_SEND, Soak};
use crate::faults::rig::Link;
use crate::support::setup;

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

#[tokio::test]
async fn no_fault_makes_a_write_twice_or_unallowed_or_loses_its_record() {
    let sends = number("SOAK_SENDS", 400);
    let kills = number("SOAK_KILLS", 4);
    let began = Instant::now();
    let setup = setup()
        .set("ASK_FIRST", "new")
        .set("VEN_SEND_PER_TX", CAP_PER_SEND / 100)
        .set("VEN_SEND_PER_DAY", CAP_PER_DAY / 100)
        .set("UPSTREAM_TIMEOUT_SECONDS", 2)
        // A client that lost the reply to a refresh repeats it, however slow the machine is.
        .set("REFRESH_GRACE_SECONDS", 3600);
    let link = Link::to(setup.database_url());
    let url = link.as_ref().map_or(setup.database_url(), |link| &link.url).to_owned();
    let soak = Soak {
        setup: setup.set("DATABASE_URL", url),
        seed: number("SOAK_SEED", 1),
        people: number("SOAK_PEOPLE", 12),
        replicas: vec![None; if link.is_some() { 2 } else { 1 }].into(),
        turn: 0.into(),
        over: false.into(),
        tally: RefCell::default(),
    };

    let mut chaos = Chaos::start(&soak, link).await;
    let deadline = began + Duration::from_secs(number("SOAK_SECONDS", 600));
    let people = FuturesUnordered::from_iter((0..soak.people).map(|number| visit::one_after_another(&soak, number)));
    let ((), visits) = tokio::join!(chaos.run(sends, kills, deadline), people.concat());
    println!("seed {}, {} s of load", soak.seed, began.elapsed().as_secs());

    judge::judge(&soak, chaos, visits).await;
    let killed = soak.noted("SIGKILL") + soak.noted("SIGTERM");
    assert!(soak.noted("sends") >= sends && killed >= kills, "all held, but the run passed SOAK_SECONDS");
}
