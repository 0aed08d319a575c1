//! A world with the guard on, and the steps that its stories share.

use serde_json::{Value, json};

use crate::money::payer::Payer;
use crate::support::{Connection, Form, World};

pub const ADA: u64 = 101;
pub const BRAM: u64 = 102;
pub const CLEO: u64 = 103;
pub const DOV: u64 = 104;

/// Ada's connection, under the default settings.
pub async fn guarded() -> (World, Payer) {
    let world = World::lasting(&[("ASK_FIRST", "")]).await;
    let ada = world.connect(&world.ada, &[]).await;
    (world, ada)
}

pub fn message(to: &[u64], content: &str) -> Value {
    json!({ "recipients": to, "content": content })
}

impl Connection {
    /// Gives the result of a write that must wait.
    pub async fn is_held(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments.clone()).await.assert_ok();
        assert_eq!(result["status"], "pending_approval", "{tool} {arguments} gave {result}");
        result
    }

    /// Gives the result of a write that must go at once.
    pub async fn goes(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments.clone()).await.assert_ok();
        assert!(
            result.get("approval_url").is_none() && result["action_id"].is_string(),
            "{tool} {arguments} gave {result}"
        );
        result
    }

    /// An action as `actions_list` gives it.
    pub async fn action(&self, result: &Value) -> Value {
        self.call("actions_list", json!({ "action_id": result["action_id"] })).await.assert_ok()["items"][0].take()
    }
}

impl Payer {
    /// Decides on a held action's page, with every `person` box ticked.
    pub async fn answers(&self, held: &Value, decision: &str) {
        self.submits(held["approval_url"].as_str().unwrap(), "/approvals/", |form| choose(form, decision)).await;
    }

    /// Has a write held, and puts its audience on the list.
    pub async fn allows(&self, tool: &str, arguments: Value) {
        self.answers(&self.connection.is_held(tool, arguments).await, "allow").await;
    }
}

pub fn choose(form: Form, decision: &str) -> Form {
    let boxes = form.offered.clone();
    let form = if boxes.is_empty() { form } else { form.set_all("person", &boxes) };
    form.set("decision", decision)
}

impl World {
    /// The text of each delivery so far.
    pub fn delivered(&self) -> Vec<String> {
        self.sandbox.deliveries().into_iter().map(|delivery| delivery.text).collect()
    }
}
