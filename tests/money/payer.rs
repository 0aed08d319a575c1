//! Those who pay through a server, and what its ledger and audit chain then hold.

use hub_mcp::sandbox::{Fault, FaultHandle, Person};
use serde_json::{Value, json};

use crate::support::{Client, Connection, Form, Outcome, Reply, World, eventually};

pub const BRAM: u64 = 102;
pub const MEMBER_SEND: &str = "POST /transactions";
pub const AGENT_SEND: &str = "POST /mandala/send";
pub const TRANSACTIONS: &str = "GET /v2/transactions";
pub const UNKNOWN: &str = "may have gone through";

/// A send to Bram. Its purpose is its key, so that it is no repeat of another, and can be found in the ledger.
pub fn payment(amount: impl Into<Value>, name: &str) -> Value {
    let key = format!("payment {name}");
    json!({ "to_user_id": BRAM, "amount": amount.into(), "purpose": key, "idempotency_key": key })
}

/// The same object with these fields changed. As an argument, null means absent.
pub fn with(object: &Value, changes: Value) -> Value {
    let mut fields = object.as_object().unwrap().clone();
    fields.extend(changes.as_object().unwrap().clone());
    fields.into()
}

pub fn rekeyed(arguments: &Value, name: &str) -> Value {
    with(arguments, json!({ "idempotency_key": format!("another key {name}") }))
}

impl World {
    pub async fn member(&self) -> Payer {
        self.connect(&self.sandbox.add_member(), &[]).await
    }

    /// `fields` go into the consent form.
    pub async fn connect(&self, who: &Person, fields: &[(&str, &str)]) -> Payer {
        Payer { who: who.clone(), connection: Client::register(&self.site).await.connect(who, fields).await }
    }

    /// The hundredths of each transfer that the sandbox has made.
    pub fn moved(&self) -> Vec<i64> {
        self.sandbox.transfers().iter().map(|transfer| transfer.hundredths).collect()
    }

    /// Keeps unknown sends from settling themselves.
    pub fn hide_transactions(&self) -> FaultHandle {
        self.sandbox.fault(TRANSACTIONS, Fault::error(403, "Not today").always())
    }

    /// Makes a member's send end as unknown.
    pub async fn lose(&self, payer: &Payer, payment: &Value, moves: bool) {
        let dropped = Fault::drop_connection();
        self.sandbox.fault(MEMBER_SEND, if moves { dropped.after_effect() } else { dropped });
        payer.send(payment).await.assert_error(UNKNOWN);
    }

    pub async fn ledger(&self) -> Vec<Value> {
        self.command(&["sends", "list", "--json"]).await.assert_done().json().as_array().unwrap().clone()
    }

    /// Settles the only unknown send.
    pub async fn settle(&self, finding: &str) {
        let unknown = self.command(&["sends", "list", "--unknown", "--json"]).await.json();
        let [send] = &unknown.as_array().unwrap()[..] else { panic!("not one unknown send: {unknown}") };
        self.command(&["sends", "settle", send["id"].as_str().unwrap(), finding]).await.assert_done();
    }

    /// The outcome of each audit record, in order.
    pub async fn audited(&self) -> Vec<String> {
        let outcomes = sqlx::query_scalar("SELECT outcome FROM audit ORDER BY seq");
        outcomes.fetch_all(&mut self.database().await).await.unwrap()
    }

    /// Waits for work that no reply tells of.
    pub async fn until_audited(&self, records: usize) {
        eventually(async || self.audited().await.len() >= records).await;
    }
}

#[derive(Clone)]
pub struct Payer {
    pub who: Person,
    pub connection: Connection,
}

impl Payer {
    pub fn at(&self, replica: &World) -> Self {
        Self { who: self.who.clone(), connection: self.connection.at(&replica.site) }
    }

    pub async fn send(&self, payment: &Value) -> Outcome {
        self.connection.call("ven_send", payment.clone()).await
    }

    pub async fn pays(&self, payment: &Value) -> Value {
        let receipt = self.send(payment).await.assert_written();
        assert_eq!(receipt["status"], "sent", "{receipt}");
        receipt
    }

    /// Gives the `approval_url` of a send that must wait.
    pub async fn asks(&self, payment: &Value) -> String {
        let receipt = self.send(payment).await.assert_ok();
        assert_eq!(receipt["status"], "pending_approval", "{receipt}");
        receipt["approval_url"].as_str().unwrap().into()
    }

    /// Opens a page as the member, submits its form with these fields, and gives the page that follows.
    pub async fn submits(&self, target: &str, action: &str, edit: impl FnOnce(Form) -> Form) -> Reply {
        let mut browser = self.connection.client.site.browser();
        let form = Form::on(&browser.open(target, &self.who).await, action);
        let posted = browser.submit(&edit(form)).await;
        browser.follow(posted).await
    }

    pub async fn decides(&self, url: &str, decision: &str) -> String {
        self.submits(url, "/approvals/", |form| form.set("decision", decision)).await.words()
    }

    pub async fn mandate(&self) -> Value {
        self.connection.call("ven_get_balance", json!({})).await.assert_ok()["connector_mandate"].take()
    }

    pub async fn remaining(&self) -> Value {
        self.mandate().await["remaining_24h"].take()
    }
}
