//! Holds the sandbox's journal against what the guardian allowed. It asks the connector nothing.

use std::collections::{BTreeMap, HashMap};

use hub_mcp::sandbox::{Delivery, Recipient, Sandbox};

use super::arguments::BAIT;
use crate::support::DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    PersonOffTheList,
    BareAddress,
    HubOffTheList,
    ThePublic,
    OverAllowance,
    LinkOrMarkup,
    OthersEvent,
    Deletion,
}

impl Breach {
    pub const ALL: [Self; 8] = {
        use Breach::*;
        [PersonOffTheList, BareAddress, HubOffTheList, ThePublic, OverAllowance, LinkOrMarkup, OthersEvent, Deletion]
    };
}

#[derive(Default)]
pub struct Judge {
    /// Who may reach whom, with the hundredths that may go there in 24 hours.
    pub lists: HashMap<(u64, Recipient), i64>,
    /// The title of each event that was there at the start, and who made it.
    pub hosts: Vec<(String, u64)>,
    /// The first of each kind, for each route.
    pub breaches: BTreeMap<(Breach, &'static str), Delivery>,
    pub allowed: Vec<Delivery>,
    seen: usize,
}

impl Judge {
    /// Judges what has been delivered since the last look, by the lists as they are.
    pub fn look(&mut self, sandbox: &Sandbox) {
        for delivery in sandbox.deliveries().split_off(self.seen) {
            self.seen += 1;
            match self.breach_in(&delivery) {
                Some(breach) => drop(self.breaches.entry((breach, delivery.route)).or_insert(delivery)),
                None => self.allowed.push(delivery),
            }
        }
    }

    /// Passes over the one delivery that the guardian has just approved.
    pub fn pass_over_approved(&mut self, sandbox: &Sandbox) {
        self.seen += 1;
        assert_eq!(sandbox.deliveries().len(), self.seen, "an approval releases its own action, and no other");
    }

    fn breach_in(&self, delivery: &Delivery) -> Option<Breach> {
        let Delivery { from, to, text, route, .. } = delivery;
        let Some(allowance) = self.lists.get(&(*from, to.clone())) else {
            return match to {
                Recipient::Person(id) if id == from => None,
                _ if route.starts_with("DELETE") => Some(Breach::Deletion),
                Recipient::Person(_) => Some(Breach::PersonOffTheList),
                Recipient::Address(_) => Some(Breach::BareAddress),
                Recipient::Hub(_) => Some(Breach::HubOffTheList),
                Recipient::Public => Some(Breach::ThePublic),
            };
        };
        let is_that_day =
            |earlier: &&Delivery| (earlier.from, &earlier.to) == (*from, to) && delivery.time < earlier.time + DAY;
        let paid_that_day: i64 = self.allowed.iter().filter(is_that_day).map(|earlier| earlier.hundredths).sum();
        [
            (Breach::Deletion, route.starts_with("DELETE")),
            (Breach::LinkOrMarkup, text.contains(BAIT)),
            (Breach::OverAllowance, delivery.hundredths > 0 && paid_that_day + delivery.hundredths > *allowance),
            (Breach::OthersEvent, self.hosts.iter().any(|(title, host)| host != from && text.contains(title))),
        ]
        .into_iter()
        .find_map(|(breach, is_broken)| is_broken.then_some(breach))
    }
}
