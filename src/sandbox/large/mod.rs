//! The large network: Ada as a busy member, with years of invented history around the small network's.

mod dice;
mod hubs;
mod threads;
mod words;

use serde::{Deserialize, Serialize};

use self::dice::Dice;
use super::account::Account;
use super::network::{Network, Transfer};
use super::replies::amount_text;
use super::seed::{self, ADA, BRAM, CLEO};
use crate::domain::Time;

/// How busy Ada is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Large {
    /// At 1 she has 320 threads, 640 transactions, 450 events, 12 hubs and 180 friends. A larger scale multiplies
    /// them all, over the same span of time.
    pub scale: usize,
    /// The same seed gives the same people and words.
    pub seed: u64,
}

impl Default for Large {
    fn default() -> Self {
        Self { scale: 1, seed: 0 }
    }
}

impl Large {
    /// A thread of 12 people and 120 short messages.
    pub const LONG_THREAD: u64 = threads::LONG;

    /// An old thread that holds the one message in which Bram mentions the key. He also does so in one post.
    pub const KEY_THREAD: u64 = threads::KEY;

    pub(super) fn grow(self, network: &mut Network, now: Time) {
        let dice = &mut Dice::new(self.seed, now);
        let crowd = crowd(network, dice, 300 * self.scale);
        let friends = befriend(network, dice, &crowd, 180 * self.scale);
        hubs::grow(network, dice, &crowd, self.scale);
        threads::grow(network, dice, friends, 320 * self.scale);
        transfers(network, dice, friends, 640 * self.scale);
        alerts(network, dice, friends);
    }
}

fn crowd(network: &mut Network, dice: &mut Dice, count: usize) -> Vec<u64> {
    let enrol = |_| {
        let account = Account {
            id: network.next_id(),
            first: dice.pick(words::FIRST_NAMES).into(),
            last: [dice.pick(words::NAME_STARTS), dice.pick(words::NAME_ENDS)].concat(),
            location: dice.pick(words::TOWNS).0,
            status: dice.chance(0.3).then(|| (dice.fill_one(words::STATUSES), dice.within_days(90))),
            balance: dice.number(0..200_000),
            is_in_crowd: true,
            ..Account::default()
        };
        seed::enrol(network, account, None).id
    };
    (0..count).map(enrol).collect()
}

/// Gives those of the crowd who became Ada's friends. The next few are still waiting for her answer.
fn befriend<'a>(network: &mut Network, dice: &mut Dice, crowd: &'a [u64], total: usize) -> &'a [u64] {
    let already = network.account(ADA).map_or(0, |ada| ada.friends.len());
    let (friends, others) = crowd.split_at(total.saturating_sub(already));
    for &friend in friends {
        network.befriend(ADA, friend);
    }
    for &other in others.iter().take(3) {
        let message = dice.fill_one(words::INTRODUCTIONS);
        network.update(ADA, |ada| drop(ada.asked_by.insert(other, message)));
    }
    friends
}

/// Two years of payments, of which Bram and Cleo have more than their share. Balances stay as they are.
fn transfers(network: &mut Network, dice: &mut Dice, friends: &[u64], total: usize) {
    let already = network.account(ADA).map_or(0, |ada| ada.transactions.len());
    let transfer = |_| {
        let other = if dice.chance(0.15) { dice.pick(&[BRAM, CLEO]) } else { dice.pick(friends) };
        let (from, to) = if dice.chance(0.55) { (ADA, other) } else { (other, ADA) };
        let hundredths = if dice.chance(0.5) { dice.number(1..60) * 100 } else { dice.number(50..9000) };
        Transfer::of_member(from, to, hundredths, &dice.fill_one(words::PURPOSES), dice.within_days(730))
    };
    network.add_history((already..total).map(transfer).collect());
}

/// Of the latest payments to Ada, and of comments. She has read all but the last few days'.
fn alerts(network: &mut Network, dice: &mut Dice, friends: &[u64]) {
    let name = |id| network.account(id).map(Account::name).unwrap_or_default();
    let mut alerts = Vec::new();
    for Transfer { from, hundredths, time, .. } in network.ledger.iter().rev().filter(|it| it.to == ADA).take(60) {
        let news = format!("{} sent you {} Ven", name(*from), amount_text(*hundredths));
        alerts.push((*time, *from, "ven_received", news));
    }
    for _ in 0..30 {
        let friend = dice.pick(friends);
        let news = format!("{} commented on your post about the {}", name(friend), dice.pick(words::THINGS));
        alerts.push((dice.within_days(60), friend, "comment", news));
    }
    for (time, from, kind, news) in alerts {
        network.alert(ADA, from, kind, &news, time);
    }
    let read_until = dice.days_ago(4).seconds();
    network.update(ADA, |ada| {
        ada.alerts.make_contiguous().sort_by_key(|alert| alert["timestamp"].as_i64());
        for alert in ada.alerts.iter_mut().filter(|alert| alert["timestamp"].as_i64() < Some(read_until)) {
            alert["read"] = "1".into();
        }
    });
}
