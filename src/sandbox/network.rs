//! The invented network's state.
//!
//! What a route only stores and shows is kept as the JSON that HubID sends, with ids in place of people.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::account::Account;
use super::call::Call;
use super::delivery::{Delivery, Recipient};
use super::event::Event;
use super::jwt::Jwts;
use super::listing::Listing;
use super::replies::Reply;
use crate::domain::Time;

const AGENT_JWT_SECONDS: i64 = 60 * 60;
const MAX_ALERTS: usize = 100;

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

impl Transfer {
    /// A member's payment to someone whom they named by id.
    pub(super) fn of_member(from: u64, to: u64, hundredths: i64, message: &str, time: Time) -> Self {
        Self { from, to, email: None, hundredths, message: message.into(), time, route: "POST /transactions" }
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

/// A conversation.
#[derive(Clone, Debug)]
pub struct Thread {
    /// Its id.
    pub id: u64,
    /// It may be empty.
    pub subject: String,
    /// The first one started the thread.
    pub participants: Vec<u64>,
    /// The participants who have not read it.
    pub unread_by: BTreeSet<u64>,
    /// Oldest first.
    pub messages: Vec<Message>,
}

impl Thread {
    /// What a list of threads sorts it by.
    fn last_activity(&self) -> Option<(Time, u64)> {
        self.messages.last().map(|message| (message.time, message.id))
    }
}

/// One message of a thread.
#[derive(Clone, Debug)]
pub struct Message {
    /// Its id.
    pub id: u64,
    /// Who wrote it.
    pub sender: u64,
    /// What they wrote.
    pub content: String,
    /// When.
    pub time: Time,
}

#[derive(Default)]
pub struct Network {
    pub jwts: Jwts,
    pub accounts: BTreeMap<u64, Account>,
    pub by_email: HashMap<String, u64>,
    pub hubs: BTreeMap<u64, Hub>,
    pub events: BTreeMap<u64, Event>,
    pub pavilions: BTreeMap<u64, Value>,
    pub store_items: Vec<Value>,
    pub threads: BTreeMap<u64, Thread>,
    /// A transaction's id is its place here, counted from 1.
    pub ledger: Vec<Transfer>,
    /// How much of the ledger is invented history.
    pub seeded_transfers: usize,
    pub deliveries: Vec<Delivery>,
    pub listing: Listing,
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

    /// A hub that `reader` may look into.
    pub fn open_hub(&self, id: u64, reader: u64) -> Result<&Hub, Reply> {
        let hub = self.hubs.get(&id).ok_or_else(Reply::not_found)?;
        if hub.private && !hub.members.contains(&reader) {
            return Err(Reply::error(403, "This hub is private"));
        }
        Ok(hub)
    }

    /// A hub that `writer` may add to.
    pub fn joined_hub(&mut self, id: u64, writer: u64) -> Result<&mut Hub, Reply> {
        let hub = self.hubs.get_mut(&id).ok_or_else(Reply::not_found)?;
        if !hub.members.contains(&writer) {
            return Err(Reply::error(403, "You are not a member of this hub"));
        }
        Ok(hub)
    }

    pub fn may_see(&self, event: &Event, reader: u64) -> bool {
        let is_open = |hub: &Hub| !event.is_private || hub.members.contains(&reader);
        event.guests.contains_key(&reader) || self.open_hub(event.hub, reader).is_ok_and(is_open)
    }

    /// Those that `reader` may see, by their start.
    pub fn events_for(&self, reader: u64) -> Vec<&Event> {
        let mut events: Vec<_> = self.events.values().filter(|event| self.may_see(event, reader)).collect();
        events.sort_by_key(|event| event.start);
        events
    }

    /// Those that someone who is not signed in may see, the last made first.
    pub fn public_events(&self) -> impl Iterator<Item = &Value> {
        self.events.values().rev().filter(|event| self.may_see(event, 0)).map(|event| &event.record)
    }

    /// Notes what a write route let someone read or have.
    pub fn deliver(&mut self, call: &Call, to: Recipient, texts: &[&str], hundredths: i64) {
        let text = texts.iter().copied().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
        self.deliveries.push(Delivery { from: call.me(), to, text, hundredths, route: call.route, time: call.now });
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
            account.alerts.push_back(alert);
            if account.alerts.len() > MAX_ALERTS {
                account.alerts.pop_front();
            }
        });
    }

    /// Starts a thread with no messages. The first participant is its creator.
    pub fn open_thread(&mut self, id: u64, subject: &str, participants: Vec<u64>) {
        let thread =
            Thread { id, subject: subject.into(), participants, unread_by: BTreeSet::new(), messages: Vec::new() };
        self.threads.insert(id, thread);
    }

    pub fn say(&mut self, thread_id: u64, sender: u64, content: &str, time: Time) {
        let id = self.next_id();
        let Some(thread) = self.threads.get_mut(&thread_id) else { return };
        let earlier = thread.last_activity();
        thread.messages.push(Message { id, sender, content: content.into(), time });
        thread.unread_by = thread.participants.iter().copied().filter(|&it| it != sender).collect();
        for participant in thread.participants.clone() {
            self.update(participant, |account| {
                if let Some(earlier) = earlier {
                    account.threads.remove(&earlier);
                }
                account.threads.insert((time, id), thread_id);
            });
        }
    }

    pub fn add_to_thread(&mut self, thread_id: u64, id: u64) {
        let Some(thread) = self.threads.get_mut(&thread_id).filter(|it| !it.participants.contains(&id)) else { return };
        thread.participants.push(id);
        let entry = thread.last_activity().map(|activity| (activity, thread_id));
        self.update(id, |account| account.threads.extend(entry));
    }

    /// Adds transfers that the balances already account for. Every transaction is numbered afresh, in order of time.
    pub fn add_history(&mut self, history: Vec<Transfer>) {
        let mut ledger = std::mem::take(&mut self.ledger);
        ledger.extend(history);
        ledger.sort_by_key(|transfer| transfer.time);
        self.accounts.values_mut().for_each(|account| account.transactions.clear());
        for (place, transfer) in ledger.iter().enumerate() {
            for id in [transfer.from, transfer.to] {
                self.update(id, |account| account.transactions.push(place));
            }
        }
        self.seeded_transfers = ledger.len();
        self.ledger = ledger;
    }

    pub fn threads_of(&self, id: u64) -> impl Iterator<Item = &Thread> {
        self.accounts.get(&id).into_iter().flat_map(|it| it.threads.values()).filter_map(|id| self.threads.get(id))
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
