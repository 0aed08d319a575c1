//! Makes the fixture, by running the binary of 0.1.0 against the sandbox. It needs `sqlite3` and libfaketime:
//!
//! ```sh
//! HUB_MCP_OLD_BINARY=/path/to/hub-mcp-0.1.0 LIBFAKETIME=/usr/lib/x86_64-linux-gnu/faketime/libfaketime.so.1 \
//!     cargo test --test main upgrade::record -- --ignored
//! ```

use std::time::Duration;
use std::{env, fs};

use hub_mcp::sandbox::{Fault, Sandbox};
use hub_mcp::testing::Setup;
use serde_json::{Value, json};
use tokio::process::Command;

use super::fixture::{self, Call, Credentials, Known, PUBLIC_URL};
use crate::cli::process::{Process, folder_with};
use crate::support::{Client, Connection, Form, HOUR, REDIRECT_URI, Run, Site, setup};

const MEMBER_SEND: &str = "POST /transactions";

#[tokio::test]
#[ignore = "writes the fixture, with the binary of 0.1.0"]
async fn record_what_the_last_release_stores() {
    let setup = setup().set("PUBLIC_URL", PUBLIC_URL).set("PORT", 0).set("UPSTREAM_TIMEOUT_SECONDS", 120);
    let mut old = Old::start(setup, Known::default(), 50 * HOUR).await;
    connect(&mut old).await;
    sends_whose_keys_will_lapse(&mut old).await;
    old.process.stop().await;

    old.setup.clock.advance(50 * HOUR);
    let mut old = Old::start(old.setup, old.known, Duration::ZERO).await;
    for name in ["ada", "careful", "operator's", "pip"] {
        let refreshed = old.connection(name).refreshed().await;
        old.keep(name, refreshed);
    }
    old.operate(&["cleanup"]).await;
    sends_in_every_state(&mut old).await;
    other_writes(&mut old).await;
    old.operate(&["tools", "disable", "hubid_set_status"]).await;
    kill_during_a_send(old).await;
}

async fn connect(old: &mut Old) {
    let [ada, pip] = ["ada", "pip"].map(|name| old.setup.sandbox.person(name).unwrap());
    let client = Client::register(&old.site).await;
    old.keep("ada", client.connect(&ada, &[]).await);
    old.keep("careful", client.connect(&ada, &[("approve_above", "0")]).await);
    old.keep("pip", client.connect(&pip, &[]).await);

    let create = ["clients", "create", "--client-id", "reports", "--name", "Reports", "--redirect-uri", REDIRECT_URI];
    let created = old.operate(&[&create[..], &["--json"]].concat()).await.json();
    let secret = created["client_secret"].as_str().map(String::from);
    let vouched_for = Client { secret, ..Client::known_as(&old.site, "reports") };
    old.keep("operator's", vouched_for.connect(&ada, &[]).await);

    let folder = folder_with(&[("key", Sandbox::AGENT_KEY.as_bytes())]);
    let [key, token] = ["key", "token"].map(|name| folder.path().join(name).display().to_string());
    old.operate(&["tokens", "issue", "--agent-key-file", &key, "--output", &token]).await;
    let access_token = fs::read_to_string(token).unwrap().trim().into();
    let client = Client::known_as(&old.site, "hub-mcp-cli");
    old.keep("headless", Connection { client, access_token, refresh_token: String::new() });
}

async fn sends_whose_keys_will_lapse(old: &mut Old) {
    old.send("ada", "lapsed", 1, json!({})).await;
    old.send("ada", "first use", 2, json!({ "idempotency_key": "key of reused" })).await;
    old.send("ada", "outlasts a refusal", 3, json!({})).await;
    old.send("careful", "expired", 4, json!({})).await;
    old.send("careful", "denied long ago", 5, json!({})).await;
    old.decide("denied long ago", "deny").await;
    old.setup.sandbox.fault(MEMBER_SEND, Fault::drop_connection());
    old.send("ada", "unknown long ago", 6, json!({})).await;
}

/// No two have one amount, so none is taken for a repeat of another.
async fn sends_in_every_state(old: &mut Old) {
    let by_email = json!({ "to_user_id": null, "to_email": old.setup.sandbox.person("bram").unwrap().email });
    old.send("ada", "sent", 7, json!({ "amount": 7.5, "purpose": "confidential: \"café\" 🏮\n" })).await;
    old.send("ada", "sent by email", 8, by_email.clone()).await;
    old.send("ada", "reused", 9, json!({ "repeat": true })).await;
    old.send("ada", "refused", 10, json!({ "to_user_id": 999, "idempotency_key": "key of outlasts a refusal" })).await;
    old.send("pip", "an agent's", 11, json!({})).await;
    old.send("pip", "awaiting the owner", 60, json!({})).await;

    for (name, amount, finding) in [("settled", 12, "--sent"), ("not sent", 13, "--not-sent"), ("unknown", 14, "")] {
        old.setup.sandbox.fault(MEMBER_SEND, Fault::drop_connection());
        old.send("ada", name, amount, json!({})).await;
        if !finding.is_empty() {
            let send = old.ledger().await.pop().unwrap();
            old.operate(&["sends", "settle", send["id"].as_str().unwrap(), finding]).await;
        }
    }
    for (name, amount, decision) in [("approved", 15, "approve"), ("denied", 16, "deny")] {
        old.send("careful", name, amount, json!({})).await;
        old.decide(name, decision).await;
    }
    old.send("careful", "waiting", 17, json!({})).await;
    old.send("careful", "waiting by email", 18, by_email).await;

    let ada = old.setup.sandbox.person("ada").unwrap();
    let revoked = Client::register(&old.site).await.connect(&ada, &[("approve_above", "0")]).await;
    old.keep("revoked", revoked.clone());
    old.send("revoked", "cancelled", 19, json!({})).await;
    revoked.client.revoke(&revoked.refresh_token).await;
}

/// Each tool that takes a key, with every argument that it has.
async fn other_writes(old: &mut Old) {
    let text = "confidential";
    let event = json!({
        "hub_id": 11, "title": text, "description": text, "address": text, "timezone": "Europe/Lisbon",
        "start_date": "2041-05-01", "start_time": "10:00", "end_date": "2041-05-01", "end_time": "12:00",
        "ticket_link": "https://example.com/tickets", "private": true, "share": false,
    });
    for (tool, arguments) in [
        ("messages_send", json!({ "recipients": [102, "103"], "subject": text, "content": text })),
        ("messages_reply", json!({ "thread_id": 71, "content": text })),
        ("hubs_post_discussion", json!({ "hub_id": 11, "message": text })),
        ("hubs_create_event", event),
        ("ven_request", json!({ "from_user_id": 102, "amount": 3, "message": text })),
        ("ven_create_purchase_order", json!({ "ven_amount": 110.5, "currency": "eur" })),
    ] {
        assert!(old.call("ada", tool, tool, arguments).await.is_object(), "{tool}");
    }
}

async fn kill_during_a_send(mut old: Old) {
    let held = old.setup.sandbox.fault(MEMBER_SEND, Fault::hold());
    tokio::select! {
        () = old.send("ada", "in flight", 20, json!({})) => panic!("the send was not held"),
        () = held.arrived(1) => {}
    }
    for name in ["ada", "pip"] {
        let mut balance = old.connection(name).call("ven_get_balance", json!({})).await.assert_ok();
        old.known.remaining_24h.insert(name.into(), balance["connector_mandate"]["remaining_24h"].take());
    }
    old.known.ledger = old.ledger().await;
    let last: Value = old.operate(&["audit", "export"]).await.stdout.lines().last().unwrap().parse().unwrap();
    old.known.audit_head = last["audit"]["digest"].as_str().unwrap().into();
    old.known.encryption_key = old.setup.settings["TOKEN_ENCRYPTION_KEY"].clone();
    old.known.killed_at_millis = old.setup.clock.now().millis();
    drop(old.process);

    let database = fixture::sqlite_file(&old.setup).expect("TEST_POSTGRES_URL is not set");
    let dump = Run::of(Command::new("sqlite3").args([database, ".dump --data-only --newlines"])).await;
    let rows = dump.assert_done().stdout.split_inclusive('\n').filter(|row| !row.contains("INTO _sqlx_migrations"));
    fs::write(fixture::file("rows.sql"), rows.collect::<String>()).unwrap();
    fs::write(fixture::file("known.json"), serde_json::to_string_pretty(&old.known).unwrap() + "\n").unwrap();
}

/// 0.1.0, serving.
struct Old {
    setup: Setup,
    known: Known,
    /// How far its clock is behind.
    lag: Duration,
    process: Process,
    site: Site,
}

impl Old {
    async fn start(setup: Setup, known: Known, lag: Duration) -> Self {
        setup.clock.rewind(lag);
        let process = Process::spawn(&mut command(&setup, lag, &["serve"]));
        Self { site: process.site().await, setup, known, lag, process }
    }

    async fn operate(&self, args: &[&str]) -> Run {
        let run = Run::of(&mut command(&self.setup, self.lag, args)).await;
        run.assert_done();
        run
    }

    async fn ledger(&self) -> Vec<Value> {
        serde_json::from_value(self.operate(&["sends", "list", "--json"]).await.json()).unwrap()
    }

    fn keep(&mut self, name: &str, Connection { client, access_token, refresh_token }: Connection) {
        let credentials =
            Credentials { client_id: client.id, client_secret: client.secret, access_token, refresh_token };
        self.known.connections.insert(name.into(), credentials);
    }

    fn connection(&self, name: &str) -> Connection {
        self.known.connection(name, &self.site)
    }

    async fn send(&mut self, connection: &str, name: &str, amount: u32, changes: Value) {
        let mut arguments = json!({ "to_user_id": 102, "amount": amount, "purpose": format!("confidential: {name}") });
        arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.call(connection, name, "ven_send", arguments).await;
    }

    async fn call(&mut self, connection: &str, name: &str, tool: &str, mut arguments: Value) -> &Value {
        arguments.as_object_mut().unwrap().entry("idempotency_key").or_insert(format!("key of {name}").into());
        let caller = self.connection(connection);
        let call = Call { connection: connection.into(), tool: tool.into(), arguments, result: Value::Null };
        let call = self.known.calls.entry(name.into()).or_insert(call);
        call.result = caller.call(tool, call.arguments.clone()).await.data().cloned().unwrap_or_default();
        &call.result
    }

    async fn decide(&self, name: &str, decision: &str) {
        let url = self.known.calls[name].result["approval_url"].as_str().unwrap();
        let mut browser = self.site.browser();
        let page = browser.open(url, &self.setup.sandbox.person("ada").unwrap()).await;
        browser.submit(&Form::on(&page, "/approvals/").set("decision", decision)).await;
    }
}

fn command(setup: &Setup, lag: Duration, args: &[&str]) -> Command {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let mut command = Command::new(variable("HUB_MCP_OLD_BINARY"));
    command.args(args).env_clear().envs(&setup.settings).current_dir(env!("CARGO_TARGET_TMPDIR")).kill_on_drop(true);
    command.env("LD_PRELOAD", variable("LIBFAKETIME")).env("DONT_FAKE_MONOTONIC", "1");
    command.env("FAKETIME", format!("-{}", lag.as_secs()));
    command
}
