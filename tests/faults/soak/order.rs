//! One write, however many times it was asked for, and what the client was told of it.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use serde_json::{Value, json};

use super::client::{Caller, until_some};
use super::guardian::Guardian;
use super::state::Soak;
use crate::support::Outcome;

pub const PATIENT: Duration = Duration::from_secs(60);
/// A repeat waits for a killed replica's deadline. The client hangs up on that, and asks again when the run is over.
pub const IMPATIENT: Duration = Duration::from_millis(500);
/// Someone else's, in a hub that every newcomer is in.
const EVENT: u64 = 43;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Send {
        hundredths: i64,
    },
    Message,
    /// A request for each guest.
    Invitations,
}

/// What is done with an order that is held.
#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    Allow,
    Approve,
    Deny,
    Cancel,
    /// Approved twice, denied and cancelled, all at once.
    Race,
    LeaveWaiting,
}

#[derive(Debug)]
pub struct Order {
    /// Also its text, and so in the sandbox's journal.
    pub key: String,
    pub write: Write,
    pub to: Vec<u64>,
    pub answered: Cell<bool>,
    /// Some reply was lost, or said that it may have gone through.
    pub doubted: Cell<bool>,
    /// The result that said that it waits.
    pub held: RefCell<Option<Value>>,
    /// Its guardian pressed the button, whatever came of that.
    pub approved: Cell<bool>,
    /// Those whom it was said to have reached.
    pub reached: RefCell<Vec<u64>>,
    /// Those whom it was said, for good, not to have reached.
    pub missed: RefCell<Vec<u64>>,
}

impl Order {
    pub fn new(key: String, write: Write, to: &[u64]) -> Self {
        Self {
            key,
            write,
            to: to.into(),
            answered: false.into(),
            doubted: false.into(),
            held: None.into(),
            approved: false.into(),
            reached: RefCell::default(),
            missed: RefCell::default(),
        }
    }

    fn call(&self) -> (&'static str, Value) {
        let Self { key, to, .. } = self;
        let (tool, mut arguments) = match self.write {
            Write::Send { hundredths } => {
                ("ven_send", json!({ "to_user_id": to[0], "amount": hundredths as f64 / 100.0, "purpose": key }))
            }
            Write::Message => ("messages_send", json!({ "recipients": to, "content": key })),
            Write::Invitations => ("hubs_invite_to_event", json!({ "event_id": EVENT, "user_ids": to })),
        };
        arguments["idempotency_key"] = key.as_str().into();
        (tool, arguments)
    }

    /// Asks under the same key until the tool answers, or a repeat takes longer than `wait_for_repeat`.
    pub async fn place(&self, soak: &Soak, caller: &Caller<'_>, wait_for_repeat: Duration) {
        let (tool, arguments) = self.call();
        let mut wait = PATIENT;
        until_some(tool, async || {
            match caller.call(tool, &arguments, std::mem::replace(&mut wait, wait_for_repeat)).await {
                Ok(Some(outcome)) => self.hear(soak, &outcome),
                Ok(None) => return caller.signed_out.get().then_some(()),
                Err(error) => {
                    soak.note("writes whose reply the client lost");
                    self.doubted.set(true);
                    return error.is_timeout().then_some(());
                }
            }
            Some(())
        })
        .await;
    }

    fn hear(&self, soak: &Soak, outcome: &Outcome) {
        self.answered.set(true);
        match outcome.error() {
            Some(text) if text.contains("may have gone through") && !text.contains("moved nothing") => {
                self.doubted.set(true);
            }
            Some(text) if text.contains("in 24 hours") => soak.note("refusals at the 24-hour cap"),
            Some(_) => {}
            None => {
                let result = outcome.assert_ok();
                if result["replayed"] == true {
                    soak.note("replays");
                }
                match result["status"].as_str() {
                    Some("pending_approval") => drop(self.held.replace(Some(result))),
                    _ => self.hear_result(&result),
                }
            }
        }
    }

    fn hear_result(&self, result: &Value) {
        if self.write == Write::Invitations {
            let guests = |list: &str| serde_json::from_value::<Vec<u64>>(result[list].clone()).unwrap();
            self.reached.borrow_mut().extend(guests("invited"));
            self.missed.borrow_mut().extend(guests("failed"));
        } else {
            assert!(result["status"] == "sent" || result["sent"] == true, "{result}");
            self.reached.borrow_mut().extend(&self.to);
        }
    }

    /// If it is held, has it decided, and asks what became of it.
    pub async fn follow_up(&self, soak: &Soak, caller: &Caller<'_>, guardian: &Guardian<'_>, verdict: Verdict) {
        let Some(held) = self.held.borrow().clone() else { return };
        let url = held["approval_url"].as_str().unwrap();
        let action = json!({ "action_id": held["action_id"] });
        let decide = |decision| guardian.decide(url, decision);
        let cancel = async || drop(caller.insist("actions_cancel", action.clone()).await);
        soak.note("holds");
        self.approved.set(matches!(verdict, Verdict::Allow | Verdict::Approve | Verdict::Race));
        match verdict {
            Verdict::Allow => decide("allow").await,
            Verdict::Approve => decide("approve").await,
            Verdict::Deny => decide("deny").await,
            Verdict::Cancel => cancel().await,
            Verdict::Race => {
                tokio::join!(decide("approve"), decide("approve"), decide("deny"), cancel());
                soak.note("holds decided in a race");
            }
            Verdict::LeaveWaiting => return,
        }

        let Some(list) = caller.insist("actions_list", action).await else { return };
        let listed = &list.assert_ok()["items"][0];
        let (fate, missed) = match listed["status"].as_str().unwrap() {
            "sent" | "done" => {
                self.hear_result(&listed["result"]);
                ("holds approved and made", false)
            }
            "unknown" | "in_flight" => ("holds approved, with their outcome in doubt", false),
            "refused" => ("holds approved, and then refused", true),
            "denied" => ("holds denied", true),
            "cancelled" => ("holds cancelled", true),
            _ => panic!("after {verdict:?}: {listed}"),
        };
        soak.note(fate);
        self.missed.borrow_mut().extend(self.to.iter().filter(|_| missed));
    }
}
