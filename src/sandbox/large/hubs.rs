//! Ada's hubs: half a year of posts and news, and events from over a year ago to half a year ahead.

use serde_json::Value;

use super::dice::Dice;
use super::words;
use crate::domain::DAY;
use crate::sandbox::network::Network;
use crate::sandbox::seed::{self, ADA, Happening};

const POSTS_PER_HUB: usize = 50;
const ARTICLES_PER_HUB: usize = 10;
const ARTICLE_BYTES: usize = 6000;

pub fn grow(network: &mut Network, dice: &mut Dice, crowd: &[u64], scale: usize) {
    for count in network.hubs.len()..12 * scale {
        found(network, dice, count);
    }
    let hubs: Vec<_> = network.hubs.keys().copied().collect();
    for &hub in &hubs {
        let members = dice.pick_some(crowd, 20..120);
        publish(network, dice, hub, members);
    }
    for _ in network.events.len()..450 * scale {
        let hub = dice.pick(&hubs);
        event(network, dice, hub);
    }
}

/// Each count gives another name.
fn found(network: &mut Network, dice: &mut Dice, count: usize) {
    let (town, zone) = words::TOWNS[count % words::TOWNS.len()];
    let round = count / words::TOWNS.len();
    let guild = words::GUILDS[(count + round) % words::GUILDS.len()];
    let name = match round / words::GUILDS.len() {
        0 => format!("{town} {guild}"),
        branch => format!("{town} {guild} {}", branch + 1),
    };
    let description = format!("<p>For the {} of {town}. {}</p>", guild.to_lowercase(), dice.fill_one(words::PROSE));
    let id = network.next_id();
    let mut hub = seed::hub(id, &name, &description, dice.chance(0.25), vec![ADA]);
    hub.about["timezone"] = zone.into();
    network.hubs.insert(id, hub);
}

/// Adds members to a hub, and what they wrote there.
fn publish(network: &mut Network, dice: &mut Dice, hub: u64, members: Vec<u64>) {
    let post = |_| {
        let thing = dice.pick(words::THINGS);
        let message =
            format!("{} {}", dice.fill_some(words::NOTICES, 1..2, thing), dice.fill_some(words::PROSE, 0..3, thing));
        seed::post(network.next_id(), dice.pick(&members), message.trim_end(), dice.within_days(180))
    };
    let posts: Vec<_> = (0..POSTS_PER_HUB).map(post).collect();
    let article = |_| {
        let thing = dice.pick(words::THINGS);
        let title = dice.fill_some(words::HEADLINES, 1..2, thing);
        seed::article(network.next_id(), dice.pick(&members), &title, &html(dice, thing), dice.within_days(180))
    };
    let articles: Vec<_> = (0..ARTICLES_PER_HUB).map(article).collect();
    let hub = network.hubs.entry(hub).or_default();
    hub.members.extend(members);
    for (list, more) in [(&mut hub.posts, posts), (&mut hub.articles, articles)] {
        list.extend(more);
        list.sort_by_cached_key(|item: &Value| item["timestamp"].as_i64());
    }
}

fn html(dice: &mut Dice, thing: &str) -> String {
    let mut html = String::new();
    while html.len() < ARTICLE_BYTES {
        let heading = dice.fill_some(words::HEADLINES, 1..2, thing);
        let paragraph = dice.fill_some(words::PROSE, 4..8, thing);
        let page = dice.number(1..500);
        html += &format!(
            "<h2>{heading}</h2>\n<p style=\"margin:0 0 1em\">{paragraph} \
             <a href=\"https://sandbox.example/notes/{page}\">Notes &amp; photographs</a></p>\n"
        );
    }
    html
}

fn event(network: &mut Network, dice: &mut Dice, hub_id: u64) {
    let id = network.next_id();
    let Some(hub) = network.hubs.get(&hub_id) else { return };
    let thing = dice.pick(words::THINGS);
    let happening = Happening {
        id,
        hub: hub_id,
        host: dice.pick(&hub.members),
        day: dice.within_days(600) + DAY * 180,
        hour: dice.number(8..21),
        zone: hub.about["timezone"].as_str().unwrap_or("UTC"),
        title: &dice.fill_some(words::EVENT_TITLES, 1..2, thing),
        description: &format!("<p>{}</p>", dice.fill_some(words::PROSE, 2..9, thing)),
        address: &dice.fill("{n} Invented Lane, behind the {place}", thing),
    };
    let event = happening.into();
    network.events.insert(id, event);
}
