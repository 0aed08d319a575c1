//! Loopback stand-ins for HubID, Ven rates, payments and Zeke, for `hub-mcp demo` and the tests.
//!
//! The people and everything they wrote are invented. The stand-ins keep state, check credentials strictly and
//! answer with HubID's quirks. They share no types with the clients, so a mistake cannot cancel itself out.
//!
//! A *route* is a method and a path, such as `"POST /transactions"`. In a path, `{id}` stands for a number and any
//! other `{name}` for one segment. The route `"*"` matches every request.

mod access;
mod call;
mod faults;
mod hubid;
mod journal;
mod jwt;
mod keys;
mod network;
mod payments;
mod ports;
mod rates;
mod replies;
mod routes;
mod seed;
mod serve;
mod zeke;

use std::io;

pub use self::call::Request;
pub use self::faults::{Fault, FaultHandle, Odds};
pub use self::network::{Person, Policy, Transfer};
use self::ports::Ports;
pub use self::routes::Service;
use self::serve::Shared;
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

    /// Seeds the network and starts to serve it.
    pub fn start(clock: Clock) -> io::Result<Self> {
        let shared = Shared::new(clock);
        Ok(Self { ports: Ports::open(&shared)?, shared })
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
    /// Finds someone by first name, in any case. Ada, Bram, Cleo, Dov and Esme are members; Pip is Ada's agent.
    pub fn person(&self, first_name: &str) -> Option<Person> {
        let state = self.shared.lock();
        state.network.accounts.values().find(|it| it.first.eq_ignore_ascii_case(first_name)).map(Person::from)
    }

    /// Adds a member of the public hubs with ten million Ven and no history.
    pub fn add_member(&self) -> Person {
        seed::newcomer(&mut self.shared.lock().network, None)
    }

    /// Adds an agent, as [`Self::add_member`] adds a member. Ada owns it.
    pub fn add_agent(&self, policy: Policy) -> Person {
        seed::newcomer(&mut self.shared.lock().network, Some(policy))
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
        self.shared.lock().network.ledger.iter().skip(seed::TRANSFERS.len()).cloned().collect()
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
