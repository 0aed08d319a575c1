//! The invented network's state.
//!
//! What a route only stores and shows is kept as the JSON that HubID sends, with ids in place of people.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use serde_json::{Value, json};

use super::jwt::Jwts;
use super::replies::Reply;
use crate::domain::Time;

const AGENT_JWT_SECONDS: i64 = 60 * 60;
const MAX_ALERTS: usize = 100;

/// A member or an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// The HubID. A member signs in by adding `member=ID` to the query of HubID's sign-in page.
    pub id: u64,
    /// The full name.
    pub name: String,
    /// The address that reaches them.
    pub email: String,
    /// An agent's key.
    pub agent_key: Option<String>,
}

/// What an agent's owner lets it send at once, in hundredths of a Ven.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// A larger send waits for the owner, who never decides.
    pub hold_above: i64,
    /// A larger send is refused.
    pub refuse_above: i64,
}

impl Policy {
    /// Lets every send through.
    pub const UNLIMITED: Self = Self { hold_above: i64::MAX, refuse_above: i64::MAX };
}

impl Default for Policy {
    /// Holds above 50 Ven and refuses above 200.
    fn default() -> Self {
        Self { hold_above: 5000, refuse_above: 20_000 }
    }
}

/// Ven that moved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// Who paid.
    pub from: u64,
    /// Who was paid.
    pub to: u64,
    /// The address, if the sender named the recipient by one.
    pub email: Option<String>,
    /// The amount.
    pub hundredths: i64,
    /// What the recipient reads.
    pub message: String,
    /// When, by the sandbox's clock.
    pub time: Time,
    /// `"POST /transactions"` or `"POST /mandala/send"`.
    pub route: &'static str,
}

#[derive(Default)]
pub struct Account {
    pub id: u64,
    pub first: String,
    pub last: String,
    pub location: &'static str,
    pub status: Option<(String, Time)>,
    pub is_merchant: bool,
    pub agent: Option<Agent>,
    pub agent_key: Option<String>,
    pub balance: i64,
    pub friends: BTreeSet<u64>,
    /// Friend requests received: who asks, and their message.
    pub asked_by: BTreeMap<u64, String>,
    /// Places in the ledger.
    pub transactions: Vec<usize>,
    /// Thread ids, the most recently active last.
    pub threads: Vec<u64>,
    /// Newest first.
    pub alerts: VecDeque<Value>,
}

#[derive(Clone, Copy)]
pub struct Agent {
    pub owner: u64,
    pub policy: Policy,
}

impl Account {
    pub fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }

    pub fn handle(&self) -> String {
        format!("{}.{}", self.first, self.last).to_lowercase()
    }

    pub fn email(&self) -> String {
        format!("{}@sandbox.example", self.handle())
    }
}

impl From<&Account> for Person {
    fn from(account: &Account) -> Self {
        Self { id: account.id, name: account.name(), email: account.email(), agent_key: account.agent_key.clone() }
    }
}

#[derive(Default)]
pub struct Hub {
    pub about: Value,
    pub private: bool,
    /// The first one runs the hub.
    pub members: Vec<u64>,
    pub posts: Vec<Value>,
    pub articles: Vec<Value>,
}

pub struct Thread {
    pub subject: String,
    /// The first one started the thread.
    pub participants: Vec<u64>,
    pub unread_by: BTreeSet<u64>,
    pub messages: Vec<Message>,
}

pub struct Message {
    pub id: u64,
    pub sender: u64,
    pub content: String,
    pub time: Time,
}

#[derive(Default)]
pub struct Network {
    pub jwts: Jwts,
    pub accounts: BTreeMap<u64, Account>,
    pub by_email: HashMap<String, u64>,
    pub hubs: BTreeMap<u64, Hub>,
    pub events: BTreeMap<u64, Value>,
    pub pavilions: BTreeMap<u64, Value>,
    pub store_items: Vec<Value>,
    pub threads: BTreeMap<u64, Thread>,
    /// A transaction's id is its place here, counted from 1.
    pub ledger: Vec<Transfer>,
    pub orders: HashMap<u64, Vec<Value>>,
    pub zeke_read_only: bool,
    pub last_id: u64,
}

impl Network {
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn account(&self, id: u64) -> Result<&Account, Reply> {
        self.accounts.get(&id).ok_or_else(|| Reply::error(404, "User not found"))
    }

    pub fn owner_of(&self, email: &str) -> Option<u64> {
        self.by_email.get(&email.to_lowercase()).copied()
    }

    pub fn update(&mut self, id: u64, change: impl FnOnce(&mut Account)) {
        if let Some(account) = self.accounts.get_mut(&id) {
            change(account);
        }
    }

    /// Whose JWT this is, if it still works.
    pub fn signed_in(&self, token: &str, now: Time) -> Result<&Account, Reply> {
        let claims = self.jwts.live(token, now)?;
        let account = self.accounts.get(&claims.sub).ok_or_else(|| Reply::bare_error(401, "token_invalid"))?;
        if account.agent.is_some() && now.seconds().saturating_sub(claims.iat) > AGENT_JWT_SECONDS {
            return Err(Reply::mandala_error(401, "token_stale", "Exchange the agent key again"));
        }
        Ok(account)
    }

    pub fn befriend(&mut self, one: u64, other: u64) {
        for (id, friend) in [(one, other), (other, one)] {
            self.update(id, |account| {
                account.friends.insert(friend);
                account.asked_by.remove(&friend);
            });
        }
    }

    /// Tells `to` of something that `from` did.
    pub fn alert(&mut self, to: u64, from: u64, kind: &str, message: &str, now: Time) {
        let id = self.next_id();
        let alert = json!({
            "id": id.to_string(), "type": kind, "message": message, "read": 0, "user": from,
            "url": format!("https://sandbox.example/alerts/{id}"), "timestamp": now.seconds(),
        });
        self.update(to, |account| {
            account.alerts.push_front(alert);
            account.alerts.truncate(MAX_ALERTS);
        });
    }

    /// Starts a thread with no messages. The first participant is its creator.
    pub fn open_thread(&mut self, id: u64, subject: &str, participants: Vec<u64>) {
        let thread = Thread { subject: subject.into(), participants, unread_by: BTreeSet::new(), messages: Vec::new() };
        self.threads.insert(id, thread);
    }

    pub fn say(&mut self, thread_id: u64, sender: u64, content: &str, time: Time) {
        let id = self.next_id();
        let Some(thread) = self.threads.get_mut(&thread_id) else { return };
        thread.messages.push(Message { id, sender, content: content.into(), time });
        thread.unread_by = thread.participants.iter().copied().filter(|&it| it != sender).collect();
        let is_new = thread.messages.len() == 1;
        for participant in thread.participants.clone() {
            self.update(participant, |account| {
                if !is_new {
                    account.threads.retain(|&it| it != thread_id);
                }
                account.threads.push(thread_id);
            });
        }
    }

    /// Moves the Ven, unchecked, and gives the transaction's id.
    pub fn transfer(&mut self, transfer: Transfer) -> usize {
        let place = self.ledger.len();
        for (id, change) in [(transfer.from, -transfer.hundredths), (transfer.to, transfer.hundredths)] {
            self.update(id, |account| {
                account.balance = account.balance.saturating_add(change);
                account.transactions.push(place);
            });
        }
        self.ledger.push(transfer);
        place + 1
    }
}
