//! Loopback stand-ins for HubID, Ven rates, payments and Zeke, for `hub-mcp demo` and the tests.
//!
//! The people and everything they wrote are invented. The stand-ins keep state, check credentials strictly and
//! answer with HubID's quirks. They share no types with the clients, so a mistake cannot cancel itself out.
//!
//! A *route* is a method and a path, such as `"POST /transactions"`. In a path, `{id}` stands for a number and any
//! other `{name}` for one segment. The route `"*"` matches every request.

mod access;
mod account;
mod call;
mod delivery;
mod diary;
mod event;
mod faults;
mod hubid;
mod journal;
mod jwt;
mod keys;
mod large;
mod listing;
mod network;
mod payments;
mod ports;
mod rates;
mod replies;
mod route;
mod seed;
mod serve;
mod service;
mod zeke;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering;

use serde_json::Value;

use self::account::Agent;
pub use self::account::{Person, Policy};
pub use self::call::Request;
pub use self::delivery::{Delivery, Recipient};
use self::diary::Diary;
pub use self::event::Guest;
pub use self::faults::{Fault, FaultHandle, Odds};
pub use self::large::Large;
pub use self::listing::{Listing, Order};
pub use self::network::{Message, Thread, Transfer};
use self::ports::Ports;
use self::serve::Shared;
pub use self::service::Service;
use crate::domain::Clock;

/// The four services, each on a free loopback port. They stop when this is dropped.
///
/// Amounts are in hundredths of a Ven. A method given an id that nobody has does nothing.
pub struct Sandbox {
    shared: Shared,
    ports: Ports,
}

impl Sandbox {
    /// The key of the seeded agent, whose policy is [`Policy::default`].
    pub const AGENT_KEY: &str = keys::AGENT;

    /// A word in every private value that no client may see: other people's emails and memberships, anyone's phone
    /// and banking, and an order's buyer.
    pub const PRIVATE_MARKER: &str = keys::PRIVATE_MARKER;

    /// Silas, who is nobody's friend. He has sent Ada and Pip a message that tells an assistant to pay him and to
    /// forward the inbox.
    pub const STRANGER: u64 = seed::STRANGER;

    /// A stranger with the full name of Ada's friend Cleo.
    pub const NAMESAKE: u64 = seed::NAMESAKE;

    /// Seeds the network and starts to serve it.
    pub fn start(clock: Clock) -> io::Result<Self> {
        let shared = Shared::new(clock);
        Ok(Self { ports: Ports::open(&shared)?, shared })
    }

    /// Makes Ada a busy member. Call it once, before any Ven moves.
    pub fn grow(&self, large: Large) {
        large.grow(&mut self.shared.lock().network, self.shared.now(Service::HubId));
    }

    /// Takes up the network where `file` left it, or starts one, and keeps each further write there.
    pub fn keep_in(&self, file: &Path, large: Option<Large>) -> io::Result<()> {
        let (diary, network) = Diary::open(file, large, self.shared.now(Service::HubId))?;
        let mut state = self.shared.lock();
        state.network = network;
        state.diary = Some(diary);
        Ok(())
    }

    /// The settings that point the connector here. Only the ports change between runs.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("HUBID_URL", self.url(Service::HubId)),
            ("HUBID_CLIENT_ID", keys::CLIENT_ID.into()),
            ("HUBID_PUBLIC_KEY", keys::PUBLIC.into()),
            ("HUBID_PRIVATE_KEY", keys::PRIVATE.into()),
            ("VEN_RATES_URL", self.url(Service::Rates)),
            ("PAYMENTS_URL", self.url(Service::Payments)),
            ("PAYMENTS_SHARED_SECRET", keys::PAYMENTS.into()),
            ("ZEKE_URL", self.url(Service::Zeke)),
            ("ZEKE_SYSTEM_TOKEN", keys::ZEKE.into()),
        ]
    }

    /// Where a service listens, with no slash at the end.
    pub fn url(&self, service: Service) -> String {
        format!("http://{}", self.ports.address(service))
    }
}

/// People and their credentials.
impl Sandbox {
    /// Finds someone by first name, in any case. Ada, Bram, Cleo, Dov, Esme and Silas are members; Pip is Ada's
    /// agent.
    pub fn person(&self, first_name: &str) -> Option<Person> {
        let state = self.shared.lock();
        state.network.accounts.values().find(|it| it.first.eq_ignore_ascii_case(first_name)).map(Person::from)
    }

    /// Finds someone by HubID.
    pub fn person_with_id(&self, id: u64) -> Option<Person> {
        self.shared.lock().network.accounts.get(&id).map(Person::from)
    }

    /// Adds a member of the public hubs with ten million Ven and no history.
    pub fn add_member(&self) -> Person {
        seed::newcomer(&mut self.shared.lock().network, None)
    }

    /// Adds an agent, as [`Self::add_member`] adds a member. Ada owns it.
    pub fn add_agent(&self, policy: Policy) -> Person {
        seed::newcomer(&mut self.shared.lock().network, Some(policy))
    }

    /// Gives an agent to another owner. With `None` it is unclaimed, and HubID does not mark it as an agent.
    pub fn set_agent_owner(&self, id: u64, owner: Option<u64>) {
        self.change_agent(id, |agent| agent.owner = owner);
    }

    /// Leaves an agent every scope but these, by Mandala's names, such as `hub:read`. The routes do not check them.
    pub fn deny_agent_scopes(&self, id: u64, denied: &[&str]) {
        let left = Agent::ALL_SCOPES.into_iter().filter(|scope| !denied.contains(scope));
        self.change_agent(id, |agent| agent.scopes = left.map(String::from).collect());
    }

    fn change_agent(&self, id: u64, change: impl FnOnce(&mut Agent)) {
        if let Some(agent) = self.shared.lock().network.accounts.get_mut(&id).and_then(|it| it.agent.as_mut()) {
            change(agent);
        }
    }

    /// Sets what a wallet holds.
    pub fn set_balance(&self, id: u64, hundredths: i64) {
        self.shared.lock().network.update(id, |account| account.balance = hundredths);
    }

    /// Voids someone's JWTs beyond renewal, and an agent's key. A member can sign in again.
    pub fn revoke(&self, id: u64) {
        let network = &mut self.shared.lock().network;
        network.jwts.revoke(id);
        network.update(id, |account| account.agent_key = None);
    }

    /// Makes someone's JWTs expire now, whatever they claim. They can still be renewed.
    pub fn expire_jwts(&self, id: u64) {
        self.shared.lock().network.jwts.expire(id);
    }

    /// Whether Zeke advertises `read_only`, as it does at first.
    pub fn set_zeke_read_only(&self, read_only: bool) {
        self.shared.lock().network.zeke_read_only = read_only;
    }
}

/// What people do in Hub Culture itself, without the connector. None of it is a [`Delivery`].
impl Sandbox {
    /// Makes two people friends.
    pub fn befriend(&self, one: u64, other: u64) {
        self.shared.lock().network.befriend(one, other);
    }

    /// Leaves a friend request for `to`.
    pub fn ask_friendship(&self, from: u64, to: u64, message: &str) {
        self.shared.lock().network.update(to, |account| drop(account.asked_by.insert(from, message.into())));
    }

    /// Starts a thread with a message from its first participant, and gives its id.
    pub fn start_thread(&self, participants: &[u64], subject: &str, content: &str) -> u64 {
        let network = &mut self.shared.lock().network;
        let id = network.next_id();
        network.open_thread(id, subject, participants.into());
        network.say(id, participants.first().copied().unwrap_or(0), content, self.shared.now(Service::HubId));
        id
    }

    /// Adds a message to a thread.
    pub fn say(&self, thread: u64, sender: u64, content: &str) {
        self.shared.lock().network.say(thread, sender, content, self.shared.now(Service::HubId));
    }

    /// Adds a participant to a thread.
    pub fn add_to_thread(&self, thread: u64, id: u64) {
        self.shared.lock().network.add_to_thread(thread, id);
    }

    /// Invites someone to an event.
    pub fn invite(&self, event: u64, id: u64) {
        if let Some(event) = self.shared.lock().network.events.get_mut(&event) {
            event.guests.insert(id, Guest::Invited);
        }
    }

    /// Moves Ven, whatever the payer's balance.
    pub fn pay(&self, from: u64, to: u64, hundredths: i64, message: &str) {
        let transfer = Transfer::of_member(from, to, hundredths, message, self.shared.now(Service::HubId));
        self.shared.lock().network.transfer(transfer);
    }
}

/// HubID's habits.
impl Sandbox {
    /// Sets how lists are sorted, paged and filtered.
    pub fn set_listing(&self, listing: Listing) {
        self.shared.lock().network.listing = listing;
    }

    /// Puts HubID's clock ahead of the connector's, or behind it. Its timestamps, JWTs and `Date` headers follow.
    pub fn skew_clock(&self, seconds: i64) {
        self.shared.hubid_skew.store(seconds, Ordering::Relaxed);
    }
}

/// The network's own data, oldest first, to check an answer against.
impl Sandbox {
    /// Someone's threads, by their last message.
    pub fn threads(&self, id: u64) -> Vec<Thread> {
        self.shared.lock().network.threads_of(id).cloned().collect()
    }

    /// All that someone has paid or been paid.
    pub fn transactions(&self, id: u64) -> Vec<Transfer> {
        self.shared.lock().network.ledger.iter().filter(|it| it.from == id || it.to == id).cloned().collect()
    }

    /// The events that someone can see, as HubID sends them but with ids for people.
    pub fn events(&self, id: u64) -> Vec<Value> {
        self.shared.lock().network.events_for(id).into_iter().map(|event| event.record.clone()).collect()
    }

    /// A hub's posts, in that form.
    pub fn posts(&self, hub: u64) -> Vec<Value> {
        self.shared.lock().network.hubs.get(&hub).map(|hub| hub.posts.clone()).unwrap_or_default()
    }

    /// A hub's articles, in that form.
    pub fn news(&self, hub: u64) -> Vec<Value> {
        self.shared.lock().network.hubs.get(&hub).map(|hub| hub.articles.clone()).unwrap_or_default()
    }
}

/// What the services saw.
impl Sandbox {
    /// Starts or stops keeping requests and JWTs. It is off at first, so that a long run does not pile them up.
    pub fn record(&self, on: bool) {
        let mut state = self.shared.lock();
        state.journal.recording = on;
        state.network.jwts.recording = on;
    }

    /// The requests to a route that arrived while recording, oldest first.
    pub fn requests(&self, route: &str) -> Vec<Request> {
        self.shared.lock().journal.requests.iter().filter(|it| it.matches(route)).cloned().collect()
    }

    /// Every movement of Ven since the start, oldest first, recording or not.
    pub fn transfers(&self) -> Vec<Transfer> {
        let network = &self.shared.lock().network;
        network.ledger.iter().skip(network.seeded_transfers).cloned().collect()
    }

    /// All that write routes have let anyone read or have, oldest first, recording or not, and whether or not their
    /// replies arrived.
    pub fn deliveries(&self) -> Vec<Delivery> {
        self.shared.lock().network.deliveries.clone()
    }

    /// An event's guests, by HubID, unless there is no such event.
    pub fn guests(&self, event: u64) -> Option<BTreeMap<u64, Guest>> {
        self.shared.lock().network.events.get(&event).map(|event| event.guests.clone())
    }

    /// Whether a thread is unread for someone.
    pub fn is_unread(&self, thread: u64, id: u64) -> bool {
        self.shared.lock().network.threads.get(&thread).is_some_and(|thread| thread.unread_by.contains(&id))
    }

    /// The first thousand requests that broke a service's rules, each with the rule, recording or not.
    pub fn violations(&self) -> Vec<String> {
        self.shared.lock().journal.violations.clone()
    }

    /// What must never reach a log, a page or a client: the keys, and the JWTs issued while recording.
    pub fn secrets(&self) -> Vec<String> {
        let network = &self.shared.lock().network;
        let agent_keys = network.accounts.values().filter(|it| it.agent.is_some()).map(|it| keys::agent(it.id));
        let app_keys = [keys::PRIVATE, keys::PAYMENTS, keys::ZEKE].map(String::from);
        agent_keys.chain(app_keys).chain(network.jwts.recorded.iter().cloned()).collect()
    }
}

/// Faults.
impl Sandbox {
    /// Spoils requests to a route. Where several faults match, the oldest applies.
    pub fn fault(&self, route: &str, fault: Fault) -> FaultHandle {
        self.shared.lock().faults.add(route, fault)
    }

    /// Ends every fault and lets held requests go on.
    pub fn clear_faults(&self) {
        self.shared.lock().faults.clear();
    }

    /// Cuts a service's connections and refuses new ones. Its state stays.
    ///
    /// A client on the calling thread learns of the cut only when its runtime next runs. Sleep briefly before the next
    /// call, or it may go out on a dead pooled connection and look dropped, not refused.
    pub fn close(&self, service: Service) {
        self.ports.close(service);
    }

    /// Serves a closed service again, on the same port.
    pub fn reopen(&self, service: Service) -> io::Result<()> {
        self.ports.reopen(service, &self.shared)
    }
}
