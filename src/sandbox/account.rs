//! Members and agents.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value;

use crate::domain::Time;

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

#[derive(Default)]
pub struct Account {
    pub id: u64,
    pub first: String,
    pub last: String,
    /// Unique, as names are not.
    pub handle: String,
    pub location: &'static str,
    pub status: Option<(String, Time)>,
    pub is_merchant: bool,
    /// One of the large network's crowd, whom the sign-in page does not list.
    pub is_in_crowd: bool,
    pub agent: Option<Agent>,
    pub agent_key: Option<String>,
    pub balance: i64,
    pub friends: BTreeSet<u64>,
    /// Friend requests received: who asks, and their message.
    pub asked_by: BTreeMap<u64, String>,
    /// Places in the ledger.
    pub transactions: Vec<usize>,
    /// Thread ids, by the time and id of their last message.
    pub threads: BTreeMap<(Time, u64), u64>,
    /// Oldest first.
    pub alerts: VecDeque<Value>,
}

#[derive(Clone)]
pub struct Agent {
    /// `None` until someone claims it.
    pub owner: Option<u64>,
    pub policy: Policy,
    /// By Mandala's names.
    pub scopes: Vec<String>,
}

impl Agent {
    pub const ALL_SCOPES: [&str; 6] =
        ["identity:read", "hub:read", "ven:read", "ven:send", "ven:request", "messages:send"];

    pub fn owned_by(owner: u64, policy: Policy) -> Self {
        Self { owner: Some(owner), policy, scopes: Self::ALL_SCOPES.map(String::from).into() }
    }
}

impl Account {
    pub fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }

    pub fn email(&self) -> String {
        format!("{}@sandbox.example", self.handle)
    }
}

impl From<&Account> for Person {
    fn from(account: &Account) -> Self {
        Self { id: account.id, name: account.name(), email: account.email(), agent_key: account.agent_key.clone() }
    }
}
