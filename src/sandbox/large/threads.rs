//! A year of Ada's conversations.

use super::dice::Dice;
use super::words;
use crate::domain::{HOUR, Time};
use crate::sandbox::network::Network;
use crate::sandbox::seed::{ADA, BRAM};

pub const LONG: u64 = 81;
pub const KEY: u64 = 82;

/// How many threads Bram is in besides, at any scale.
const WITH_BRAM: usize = 12;

pub fn grow(network: &mut Network, dice: &mut Dice, friends: &[u64], total: usize) {
    long(network, dice, friends);
    key(network, dice);
    let already = network.account(ADA).map_or(0, |ada| ada.threads.len());
    for count in 0..total.saturating_sub(already) {
        let size = if dice.chance(0.75) { 1..2 } else { 2..5 };
        let mut people = dice.pick_some(friends, size);
        people.extend((count < WITH_BRAM).then_some(BRAM));
        people.insert(usize::from(dice.chance(0.6)), ADA);
        conversation(network, dice, people);
    }
}

fn conversation(network: &mut Network, dice: &mut Dice, people: Vec<u64>) {
    let thing = dice.pick(words::THINGS);
    let (subject, opening) = dice.pick(words::OPENINGS);
    let mut lines = vec![(people[0], dice.fill(opening, thing))];
    let mut speaker = people[0];
    for _ in 0..dice.number(0..10) {
        let others: Vec<_> = people.iter().copied().filter(|&id| id != speaker).collect();
        speaker = dice.pick(&others);
        let mentions_a_key = speaker != BRAM && dice.chance(0.02);
        let sentences = if mentions_a_key { words::OTHER_KEYS } else { words::REPLIES };
        lines.push((speaker, dice.fill_some(sentences, 1..4, thing)));
    }
    if speaker != ADA && dice.chance(0.3) {
        lines.push((ADA, dice.fill_some(words::SHORT_REPLIES, 1..2, thing)));
    }
    let id = network.next_id();
    network.open_thread(id, &dice.fill(subject, thing), people);
    let end = dice.within_days(365);
    say_all(network, dice, id, lines, end);
}

fn long(network: &mut Network, dice: &mut Dice, friends: &[u64]) {
    let people = [dice.pick_some(friends, 11..12), vec![ADA]].concat();
    let line = |turn: usize| {
        let speaker = people.get(turn).copied().unwrap_or_else(|| dice.pick(&people));
        (speaker, dice.fill_one(words::SHORT_REPLIES))
    };
    let mut lines: Vec<_> = (0..120).map(line).collect();
    lines[0].1 = "Who can take what for the regatta?".into();
    lines[119].1 = "Settled: we launch at ten, from the slipway.".into();
    network.open_thread(LONG, "Planning the regatta", people);
    say_all(network, dice, LONG, lines, dice.days_ago(9));
}

fn key(network: &mut Network, dice: &mut Dice) {
    let lines = [
        (ADA, "I am coming early on Sunday to varnish the oars. How do I get in?"),
        (BRAM, "I left the boathouse key under the blue flowerpot, by the rain barrel."),
        (ADA, "Found it, thank you."),
    ];
    network.open_thread(KEY, "Sunday", vec![ADA, BRAM]);
    say_all(network, dice, KEY, lines.map(|(speaker, text)| (speaker, text.into())).into(), dice.days_ago(140));
}

/// The last line is said at `end`. Ada has read all but the last few days'.
fn say_all(network: &mut Network, dice: &mut Dice, id: u64, lines: Vec<(u64, String)>, end: Time) {
    let times: Vec<_> =
        std::iter::successors(Some(end), |&later| Some(later - dice.up_to(6 * HOUR))).take(lines.len()).collect();
    for ((speaker, text), time) in lines.into_iter().zip(times.into_iter().rev()) {
        network.say(id, speaker, &text, time);
    }
    if let Some(thread) = network.threads.get_mut(&id).filter(|_| end < dice.days_ago(5)) {
        thread.unread_by.clear();
    }
}
