use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use hub_mcp::testing::Setup;

use crate::support::Site;

/// In hundredths of a Ven. Everyone tries to send a little more than the day allows.
pub const CAP_PER_SEND: i64 = 500;
pub const CAP_PER_DAY: i64 = 7000;
/// What each guardian lets go to one friend unasked.
pub const ALLOWANCE: i64 = 4000;

/// What the clients, the faults and the judge share.
pub struct Soak {
    pub setup: Setup,
    pub seed: u64,
    pub people: u64,
    /// As a load balancer knows them: `None` while one is down.
    pub replicas: RefCell<Vec<Option<Site>>>,
    pub turn: Cell<usize>,
    pub over: Cell<bool>,
    pub tally: RefCell<BTreeMap<&'static str, u64>>,
}

impl Soak {
    pub fn note(&self, what: &'static str) {
        *self.tally.borrow_mut().entry(what).or_default() += 1;
    }

    pub fn noted(&self, what: &str) -> u64 {
        self.tally.borrow().get(what).copied().unwrap_or(0)
    }

    /// The next replica that is up, if any is.
    pub fn site(&self) -> Option<Site> {
        let (replicas, turn) = (self.replicas.borrow(), self.turn.replace(self.turn.get() + 1));
        replicas.iter().flatten().cycle().nth(turn % replicas.len()).cloned()
    }
}

/// A run that fails prints its figures too.
impl Drop for Soak {
    fn drop(&mut self) {
        self.tally.get_mut().iter().for_each(|(what, count)| println!("{count:>9}  {what}"));
    }
}
