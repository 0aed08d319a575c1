//! What holds once this release has opened the database.

use std::fs;

use serde_json::{Value, json};

use super::fixture::{self, Known, PRIVATE_WORDS};
use crate::support::{Connection, Form, MINUTE, Outcome, World};

struct Upgraded {
    world: World,
    known: Known,
}

impl Upgraded {
    async fn start() -> Self {
        let (setup, known) = fixture::load().await;
        Self { world: World::of(setup).await, known }
    }

    fn connection(&self, name: &str) -> Connection {
        self.known.connection(name, &self.world.site)
    }

    /// Makes a call again that was made to 0.1.0, on its connection if that lives.
    async fn repeat(&self, name: &str) -> Outcome {
        let call = &self.known.calls[name];
        let connection = if call.connection == "revoked" { "ada" } else { &call.connection };
        self.connection(connection).call(&call.tool, call.arguments.clone()).await
    }

    async fn approve(&self, url: &Value) {
        let mut browser = self.world.site.browser();
        let page = browser.open(url.as_str().unwrap(), &self.world.ada).await;
        browser.press(&Form::on(&page, "/approvals/").set("decision", "approve")).await;
    }
}

#[tokio::test]
async fn tokens_refresh_tokens_clients_and_switches_stand() {
    let upgraded = Upgraded::start().await;

    for (name, hubid) in [("ada", 101), ("careful", 101), ("operator's", 101), ("pip", 201), ("headless", 201)] {
        let connection = upgraded.connection(name);
        assert_eq!(connection.call("hubid_get_profile", json!({})).await.assert_ok()["id"], hubid, "{name}");
        assert!(name == "headless" || connection.refreshed().await.is_live().await, "{name}");
    }
    assert!(!upgraded.connection("revoked").is_live().await);
    assert!(!upgraded.connection("ada").tool_names().await.contains(&"hubid_set_status".into()));
    let operators = upgraded.connection("operator's").client;
    assert!(operators.connect(&upgraded.world.bram, &[]).await.is_live().await);
}

#[tokio::test]
async fn a_key_that_acted_gives_its_result_again_even_if_it_had_lapsed() {
    let upgraded = Upgraded::start().await;
    let sends = ["sent", "sent by email", "an agent's", "reused", "settled", "approved"];
    let lapsed = ["lapsed", "outlasts a refusal"];

    for name in [&sends[..], &lapsed].concat() {
        let replay = upgraded.repeat(name).await.assert_ok();
        let amount = &upgraded.known.calls[name].arguments["amount"];
        assert_eq!([&replay["status"], &replay["replayed"], &replay["amount"]], [&json!("sent"), &json!(true), amount]);
    }
    let with_stored_result =
        |name: &str, tool: &str| tool != "ven_send" || ["sent", "awaiting the owner"].contains(&name);
    for (name, call) in upgraded.known.calls.iter().filter(|(name, call)| with_stored_result(name, &call.tool)) {
        let mut first = call.result.clone();
        first["replayed"] = true.into();
        if call.tool == "ven_send" {
            first["to_name"] = "Bram Tinderwick".into();
        }
        assert_eq!(upgraded.repeat(name).await.assert_written(), first, "{name}");
    }
    assert_eq!(upgraded.world.sandbox.deliveries(), []);
}

#[tokio::test]
async fn a_key_that_moved_nothing_or_may_have_never_acts() {
    let upgraded = Upgraded::start().await;
    upgraded.world.wait(10 * MINUTE);

    for (name, words) in [
        ("denied", "denied"),
        ("denied long ago", "denied"),
        ("expired", "in time"),
        ("cancelled", "cancelled"),
        ("not sent", "never went through"),
        ("unknown", "may have gone through"),
        ("unknown long ago", "may have gone through"),
        ("in flight", "may have gone through"),
        ("first use", "other arguments"),
    ] {
        upgraded.repeat(name).await.assert_error(words);
    }
    assert_eq!(upgraded.world.sandbox.deliveries(), []);
}

#[tokio::test]
async fn an_unknown_send_still_bars_its_like_and_settles_itself_when_it_shows_up() {
    let upgraded = Upgraded::start().await;
    let mut again = upgraded.known.calls["unknown"].arguments.clone();
    again["idempotency_key"] = "another key".into();
    upgraded.connection("ada").call("ven_send", again.clone()).await.assert_error("An earlier send");

    upgraded.world.sandbox.pay(101, 102, 1400, again["purpose"].as_str().unwrap());

    assert_eq!(upgraded.repeat("unknown").await.assert_ok()["status"], "sent");
}

#[tokio::test]
async fn the_caps_count_what_was_sent_and_the_ledger_reads_as_it_did() {
    let Upgraded { world, known } = Upgraded::start().await;

    for (name, remaining) in &known.remaining_24h {
        let balance = known.connection(name, &world.site).call("ven_get_balance", json!({})).await.assert_ok();
        assert_eq!(&balance["connector_mandate"]["remaining_24h"], remaining, "{name}");
    }
    let ledger = world.ledger().await;
    assert_eq!(ledger.len(), known.ledger.len());
    for (send, before) in ledger.iter().zip(&known.ledger) {
        // A command goes by the real clock, on which these have lapsed.
        let lapses = before["status"] == "in_flight" || before["status"] == "awaiting_member";
        for (field, value) in before.as_object().unwrap().iter().filter(|(field, _)| !lapses || *field != "status") {
            assert_eq!(&send[field], value, "{field} of {before}");
        }
    }
}

#[tokio::test]
async fn a_waiting_send_is_approved_at_its_old_address_and_moves_once() {
    let upgraded = Upgraded::start().await;

    for name in ["waiting", "waiting by email"] {
        assert_eq!(upgraded.repeat(name).await.assert_ok()["status"], "pending_approval");
        upgraded.approve(&upgraded.known.calls[name].result["approval_url"]).await;
        assert_eq!(upgraded.repeat(name).await.assert_ok()["status"], "sent");
    }

    let moved: Vec<_> =
        upgraded.world.sandbox.transfers().into_iter().map(|it| (it.to, it.hundredths, it.message)).collect();
    assert_eq!(
        moved,
        [(102, 1700, "confidential: waiting".into()), (102, 1800, "confidential: waiting by email".into())]
    );
}

#[tokio::test]
async fn old_connections_are_guarded_and_an_agents_owner_is_learnt_when_first_needed() {
    let upgraded = Upgraded::start().await;

    for (name, amount) in [("ada", 1), ("pip", 2)] {
        let send = json!({ "to_user_id": 102, "amount": amount, "purpose": "Tea", "idempotency_key": "a new key" });
        let held = upgraded.connection(name).call("ven_send", send).await.assert_ok();
        assert_eq!(held["status"], "pending_approval");
        upgraded.approve(&held["approval_url"]).await;
    }

    assert_eq!(upgraded.world.moved(), [100, 200]);
}

#[tokio::test]
async fn the_audit_chain_goes_on_from_its_old_head() {
    let upgraded = Upgraded::start().await;
    let before = upgraded.world.audited().await.len();

    upgraded.repeat("lapsed").await.assert_ok();

    assert!(upgraded.world.audited().await.len() > before);
    upgraded.world.command(&["audit", "verify", "--head", &upgraded.known.audit_head]).await.assert_done();
}

#[tokio::test]
async fn no_purpose_message_or_address_stays_in_clear() {
    let Upgraded { world, .. } = Upgraded::start().await;
    let rows = fs::read_to_string(fixture::file("rows.sql")).unwrap();

    assert_eq!(world.count("legacy_writes").await, 0);
    for word in PRIVATE_WORDS {
        assert!(rows.contains(word));
        match fixture::sqlite_file(&world.server.setup) {
            Some(file) => assert!(!fixture::contents(file).contains(word), "{word}"),
            None => {
                let hex = hex::encode(word);
                let holding = format!("actions WHERE actions::text LIKE '%{word}%' OR actions::text LIKE '%{hex}%'");
                assert_eq!(world.count(&holding).await, 0, "{word}");
            }
        }
    }
}
