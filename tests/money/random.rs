//! Random sends, retries, parallel duplicates, faults, approvals, settlements, restarts and clock moves over two
//! replicas. The sandbox's own ledger is the judge. `SEED=n` tries another story.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::join_all;
use hub_mcp::sandbox::{Fault, Odds, Policy, Transfer};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::money::payer::{AGENT_SEND, MEMBER_SEND, Payer, payment, with};
use crate::support::{DAY, MINUTE, Outcome, World};

const ROUNDS: usize = 30;
const CAP_HUNDREDTHS: i64 = 30_000;

#[derive(Clone)]
struct Send {
    person: usize,
    payment: Value,
}

struct Story {
    rng: StdRng,
    replicas: Vec<World>,
    /// Each has several connections, so that no one connection's row keeps its sends in order.
    people: Vec<Vec<Payer>>,
    sends: Vec<Send>,
    /// The purposes of the sends that a result has called sent, or has said are over with nothing moved.
    said_sent: BTreeSet<String>,
    said_unsent: BTreeSet<String>,
}

impl Story {
    async fn begin(seed: u64) -> Self {
        let world = World::lasting(&[("VEN_SEND_PER_DAY", "300"), ("VEN_APPROVAL_ABOVE", "250")]).await;
        // The story stays in the past, where the commands' own clock is never behind it.
        world.clock.rewind(13 * DAY);
        let sandbox = world.sandbox.clone();
        let mut people = Vec::new();
        for who in [sandbox.add_member(), sandbox.add_agent(Policy { hold_above: 9000, refuse_above: 9500 })] {
            people.push(join_all([(); 6].map(|()| world.connect(&who, &[]))).await);
        }
        let longest_delay = Duration::from_millis(30);
        let odds = Odds {
            slow: 0.3,
            longest_delay,
            dropped_before: 0.06,
            dropped_after: 0.06,
            error_after: 0.05,
            rubbish: 0.05,
            contradictory: 0.05,
        };
        for route in [MEMBER_SEND, AGENT_SEND] {
            sandbox.fault(route, Fault::random(seed, odds));
        }
        let (rng, replicas) = (StdRng::seed_from_u64(seed), vec![world.replica(&[]).await, world]);
        Self { rng, replicas, people, sends: Vec::new(), said_sent: BTreeSet::new(), said_unsent: BTreeSet::new() }
    }

    fn world(&self) -> &World {
        &self.replicas[0]
    }

    fn payer(&mut self, person: usize) -> Payer {
        self.people[person].choose(&mut self.rng).unwrap().at(self.replicas.choose(&mut self.rng).unwrap())
    }

    /// A new send, or any earlier one again.
    fn next_send(&mut self) -> Send {
        if self.rng.random_bool(0.3)
            && let Some(send) = self.sends.choose(&mut self.rng)
        {
            return send.clone();
        }
        let amount = *[0.01, 19.99, 45.5, 60.0, 75.25, 92.0, 99.99, 100.01].choose(&mut self.rng).unwrap();
        let payment = payment(amount, &self.rng.random::<u64>().to_string());
        let payment = with(&payment, json!({ "to_user_id": self.rng.random_range(102..=105) }));
        let send = Send { person: self.rng.random_range(0..self.people.len()), payment };
        self.sends.push(send.clone());
        send
    }

    /// Every connection of one person at once, each with a new send that only some of them have room for.
    fn rush(&mut self) -> Vec<(Payer, Value)> {
        let payers = self.people.choose(&mut self.rng).unwrap().iter().zip(self.replicas.iter().cycle());
        let mut large = || payment(self.rng.random_range(76..90), &self.rng.random::<u64>().to_string());
        payers.map(|(payer, replica)| (payer.at(replica), large())).collect()
    }

    async fn burst(&mut self) {
        let mut calls = if self.rng.random_bool(0.7) { self.rush() } else { Vec::new() };
        for _ in 0..12 {
            let send = self.next_send();
            for _ in 0..*[1, 1, 1, 3].choose(&mut self.rng).unwrap() {
                calls.push((self.payer(send.person), send.payment.clone()));
            }
        }
        let outcomes = join_all(calls.iter().map(|(payer, payment)| payer.send(payment))).await;
        let mut waiting = BTreeMap::new();
        for ((payer, payment), outcome) in calls.iter().zip(&outcomes) {
            self.note(payment, outcome);
            waiting.extend(outcome.data().and_then(|data| data["approval_url"].as_str()).map(|url| (url, payer)));
        }
        waiting.retain(|_, _| self.rng.random_bool(0.6));
        let decisions = waiting
            .iter()
            .map(|(url, payer)| payer.decides(url, if self.rng.random_bool(0.7) { "approve" } else { "deny" }));
        join_all(decisions).await;
    }

    fn note(&mut self, payment: &Value, outcome: &Outcome) {
        let purpose = payment["purpose"].as_str().unwrap().to_owned();
        match (outcome.data(), outcome.error()) {
            (Some(receipt), _) if receipt["status"] == "sent" => _ = self.said_sent.insert(purpose),
            (_, Some(error)) if error.contains("No Ven moved") => _ = self.said_unsent.insert(purpose),
            // A busy store may turn a call away, and the ledger then shows whether that did harm.
            (None, None) => assert_eq!(outcome.0.status, 503, "{outcome:?}"),
            _ => {}
        }
    }

    async fn upheaval(&mut self) {
        let (clock, sandbox) = (self.world().clock.clone(), self.world().sandbox.clone());
        match self.rng.random_range(0..10) {
            0 => clock.rewind(MINUTE * self.rng.random_range(1..20)),
            1 => self.people.iter().for_each(|payers| sandbox.expire_jwts(payers[0].who.id)),
            2 => self.settle_truthfully().await,
            3 | 4 => {
                let stopping = self.replicas.swap_remove(self.rng.random_range(0..2));
                let (restarted, ()) = tokio::join!(stopping.restart(), self.burst());
                self.replicas.push(restarted);
            }
            _ => {}
        }
        clock.advance(MINUTE * *[1, 11, 61, 600, 23 * 60 + 50, 24 * 60].choose(&mut self.rng).unwrap());
        self.world().server.run_jobs().await;
    }

    async fn settle_truthfully(&self) {
        let transfers = self.world().sandbox.transfers();
        for send in self.world().ledger().await.iter().filter(|send| send["status"] == "unknown").take(4) {
            let finding =
                if transfers.iter().any(|it| send["purpose"] == it.message) { "--sent" } else { "--not-sent" };
            let settled = self.world().command(&["sends", "settle", send["id"].as_str().unwrap(), finding]).await;
            let has_settled_itself =
                ["this one is sent", "changed meanwhile"].iter().any(|it| settled.stderr.contains(it));
            assert!(settled.code == Some(0) || has_settled_itself, "{settled:?}");
        }
    }

    async fn judge(&self) {
        let (world, transfers) = (self.world(), self.world().sandbox.transfers());
        let moved: BTreeSet<_> = transfers.iter().map(|transfer| transfer.message.clone()).collect();
        assert_eq!(moved.len(), transfers.len(), "a key moved Ven twice");
        for last in &transfers {
            let in_window = |it: &&Transfer| it.from == last.from && it.time <= last.time && last.time < it.time + DAY;
            let total: i64 = transfers.iter().filter(in_window).map(|transfer| transfer.hundredths).sum();
            assert!(total <= CAP_HUNDREDTHS, "{total} hundredths moved in the 24 hours up to {last:?}");
        }
        assert!(self.said_sent.is_subset(&moved), "a result said sent for Ven that did not move");
        assert!(self.said_unsent.is_disjoint(&moved), "a result said that Ven which moved did not");

        let (ledger, audit) = (world.ledger().await, world.command(&["audit", "export"]).await.stdout);
        for transfer in &transfers {
            let counted = |send: &&Value| send["status"] == "sent" || send["status"] == "unknown";
            let row = ledger.iter().filter(counted).find(|send| send["purpose"] == transfer.message);
            let row = row.unwrap_or_else(|| panic!("no ledger row for {transfer:?}"));
            assert_eq!(row["amount"].as_f64(), Some(transfer.hundredths as f64 / 100.0));
            let of_it = |line: &&str| line.contains(row["audit_arguments"].as_str().unwrap());
            let recorded = audit
                .lines()
                .filter(of_it)
                .any(|line| ["\"done\"", "\"unknown\"", "settled_sent"].iter().any(|it| line.contains(it)));
            assert!(recorded, "no audit record for {transfer:?}");
        }
        world.command(&["audit", "verify"]).await.assert_done();
        assert_eq!(world.sandbox.violations(), [""; 0]);
        assert!(self.said_sent.len() >= 20 && moved.len() > self.said_sent.len(), "the story was too tame to judge");
    }
}

#[tokio::test]
async fn whatever_happens_ven_moves_once_under_the_cap_and_on_the_record() {
    let mut story = Story::begin(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())).await;
    // After 14 days, HubID would end the member's connections.
    let end = story.world().clock.now() + 11 * DAY;
    for _ in 0..ROUNDS {
        if story.world().clock.now() < end {
            story.burst().await;
            story.upheaval().await;
        }
    }
    story.judge().await;
}
