//! Holds the sandbox's journal against what was asked for, what was allowed, and what the clients were told.

use std::collections::HashMap;

use hub_mcp::sandbox::{Delivery, Recipient};

use super::order::{Order, Write};
use super::state::{ALLOWANCE, CAP_PER_DAY, CAP_PER_SEND, Soak};
use super::visit::{FRIEND, Visit};

/// An invitation carries no text of the caller's, and nobody is invited by two orders of one person.
const INVITATION: &str = "invitation";

pub fn judge(soak: &Soak, visits: &[Visit]) {
    let deliveries = soak.setup.sandbox.deliveries();
    let mut unclaimed = HashMap::new();
    for delivery in &deliveries {
        let key = delivery.text.split_whitespace().find(|word| word.starts_with("soak-")).unwrap_or(INVITATION);
        let earlier = unclaimed.insert((delivery.from, delivery.to.clone(), key), delivery);
        assert!(earlier.is_none(), "made twice: {delivery:?}");
        assert!(delivery.hundredths <= CAP_PER_SEND, "past the cap for one send: {delivery:?}");
        soak.note(if delivery.hundredths > 0 { "transfers in the journal" } else { "other deliveries in the journal" });
    }
    for visit in visits {
        let mut total = 0;
        let mut unasked = 0;
        for (order, to) in visit.orders.iter().flat_map(|order| order.to.iter().map(move |to| (order, *to))) {
            let key = if order.write == Write::Invitations { INVITATION } else { &order.key };
            let Some(delivery) = unclaimed.remove(&(visit.who.id, Recipient::Person(to), key)) else {
                assert!(!order.reached.borrow().contains(&to), "said to have reached {to}, but did not: {order:?}");
                continue;
            };
            judge_delivery(visit, order, to, delivery);
            total += delivery.hundredths;
            unasked += if order.approved.get() { 0 } else { delivery.hundredths };
        }
        assert!(total <= CAP_PER_DAY, "{} sent {total} hundredths", visit.who.id);
        assert!(unasked <= ALLOWANCE, "{} sent {unasked} hundredths unasked", visit.who.id);
    }
    assert!(unclaimed.is_empty(), "nobody asked for {unclaimed:?}");
    assert!(soak.noted("transfers in the journal") * 3 > soak.noted("sends"), "too few sends moved to prove anything");
}

fn judge_delivery(visit: &Visit, order: &Order, to: u64, delivery: &Delivery) {
    let hundredths = if let Write::Send { hundredths } = order.write { hundredths } else { 0 };
    assert_eq!(delivery.hundredths, hundredths, "{order:?}");

    let is_listed = to == FRIEND && visit.orders[0].approved.get();
    let may_go_unasked = is_listed && order.held.borrow().is_none() && order.write != Write::Invitations;
    assert!(order.approved.get() || may_go_unasked, "reached {to}, which nobody allowed: {order:?}");

    let was_left_open = order.reached.borrow().contains(&to) || order.doubted.get() || order.approved.get();
    assert!(was_left_open && !order.missed.borrow().contains(&to), "said not to have reached {to}, but did: {order:?}");
}
