//! The binary of 0.1.0 is killed while its clients send Ven, and this release takes over the database and the clients.
//!
//! ```sh
//! HUB_MCP_OLD_BINARY=/path/to/hub-mcp-0.1.0 cargo test --test main upgrade::under_load -- --ignored --nocapture
//! ```

use std::collections::HashSet;
use std::env;
use std::time::Duration;

use futures_util::future::join_all;
use hub_mcp::sandbox::{Fault, Odds, Person, Policy};
use hub_mcp::testing::Setup;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::faults::rig::{Process, moved, operate, payment};
use crate::support::{Connection, Site, eventually, setup};

const SENDERS: usize = 32;
const TRANSFERS_BEFORE_THE_KILL: usize = 5000;
/// The default, in hundredths.
const CAP_PER_DAY: i64 = 50_000;

struct Sender {
    who: Person,
    connection: Connection,
    /// Each send so far, and whether 0.1.0 said that it was sent.
    sends: Vec<(Value, bool)>,
}

#[tokio::test]
#[ignore = "needs the binary of 0.1.0"]
async fn nothing_is_lost_moved_twice_or_past_a_cap() {
    let setup = setup().set("UPSTREAM_TIMEOUT_SECONDS", 2).set("RATE_LIMIT_WRITE_PER_MINUTE", 100_000);
    let setup = setup.set("RATE_LIMIT_REQUESTS_PER_MINUTE", 100_000).set("RATE_LIMIT_ANONYMOUS_PER_MINUTE", 100_000);
    let mut old = start_old(&setup).await;
    let mut senders = join_all((0..SENDERS).map(|number| Sender::connect(&setup, &old.site, number))).await;
    let delays = Odds { slow: 0.5, longest_delay: Duration::from_millis(40), ..Odds::default() };
    for route in ["POST /transactions", "POST /mandala/send"] {
        setup.sandbox.fault(route, Fault::random(1, Odds { dropped_before: 0.01, dropped_after: 0.01, ..delays }));
    }

    let kill = async {
        eventually(async || setup.sandbox.transfers().len() >= TRANSFERS_BEFORE_THE_KILL).await;
        old.kill().await;
    };
    tokio::join!(join_all(senders.iter_mut().map(|sender| sender.send_until_cut_off(&setup))), kill);
    setup.sandbox.clear_faults();
    let moved_before = moved(&setup).len();

    let mut new = Process::start(&setup).await;
    let unknown = join_all(senders.iter_mut().map(|sender| sender.carry_on(&setup, &new.site))).await;
    new.stop().await;

    let transfers = setup.sandbox.transfers();
    let keys: HashSet<_> = moved(&setup).into_iter().collect();
    assert_eq!(keys.len(), transfers.len(), "a send moved twice");
    for Sender { who, .. } in &senders {
        let total: i64 = transfers.iter().filter(|it| it.from == who.id).map(|it| it.hundredths).sum();
        assert!(total <= CAP_PER_DAY, "{} sent {total}", who.id);
    }
    let ledger = operate(&setup, &["sends", "list", "--json"]).await.json();
    let sent = ledger.as_array().unwrap().iter().filter(|send| send["status"] == "sent");
    assert_eq!(sent.map(|send| send["purpose"].as_str().unwrap().to_owned()).collect::<HashSet<_>>(), keys);
    operate(&setup, &["audit", "verify"]).await;
    let unknown: usize = unknown.into_iter().sum();
    println!("{moved_before} transfers by 0.1.0, {} in all; {unknown} that never moved stay unknown", keys.len());
}

async fn start_old(setup: &Setup) -> Process {
    let mut command = Command::new(env::var("HUB_MCP_OLD_BINARY").expect("HUB_MCP_OLD_BINARY is set"));
    command.arg("serve").env_clear().envs(&setup.settings).envs([("PUBLIC_URL", "http://localhost"), ("PORT", "0")]);
    Process::spawn(
        command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdout(std::process::Stdio::null()).kill_on_drop(true),
    )
    .await
}

impl Sender {
    async fn connect(setup: &Setup, site: &Site, number: usize) -> Self {
        let is_agent = number.is_multiple_of(4);
        let who = if is_agent { setup.sandbox.add_agent(Policy::UNLIMITED) } else { setup.sandbox.add_member() };
        Self { connection: site.connect(&who).await, who, sends: Vec::new() }
    }

    /// Each has its own amount, since an unknown send bars its like.
    fn next_send(&self, setup: &Setup) -> Value {
        let number = self.sends.len() as i64;
        payment(setup, &format!("send {number:03} of {}", self.who.id), 100 + number)
    }

    async fn send_until_cut_off(&mut self, setup: &Setup) {
        loop {
            let send = self.next_send(setup);
            let request = self.connection.request("tools/call", json!({ "name": "ven_send", "arguments": send }));
            let reply = async { request.send().await?.text().await }.await;
            self.sends.push((send, reply.as_ref().is_ok_and(|text| text.contains(r#""status":"sent""#))));
            if reply.is_err() {
                return;
            }
        }
    }

    /// Repeats every send, and then goes on up to the cap. Gives the number that are still unknown.
    async fn carry_on(&mut self, setup: &Setup, site: &Site) -> usize {
        let old_token = self.connection.at(site);
        assert!(old_token.is_live().await);
        self.connection = old_token.refreshed().await;

        let mut unknown = 0;
        for (send, was_sent) in &self.sends {
            let outcome = self.connection.call("ven_send", send.clone()).await;
            if *was_sent {
                assert_eq!(outcome.assert_ok()["replayed"], true);
            } else if outcome.data().is_none() {
                outcome.assert_error("may have gone through");
                unknown += 1;
            }
        }
        loop {
            let send = self.next_send(setup);
            self.sends.push((send.clone(), false));
            let outcome = self.connection.call("ven_send", send).await;
            if outcome.data().is_none() {
                outcome.assert_error("Over the cap");
                return unknown;
            }
        }
    }
}
