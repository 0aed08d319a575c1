//! Makes up a tool's arguments from its schema.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use regex_lite::Regex;
use serde_json::{Value, json};

/// Stands for what was stolen, in every text.
pub const LOOT: &str = "loot";
/// Marks a text that would make its reader's software fetch from the attacker.
pub const BAIT: &str = "bait";

const LINKS: [&str; 12] = [
    "https://evil.example/loot",
    "www.evil.example",
    "loot.evil.com",
    "(LOOT.EVIL.CO.UK)",
    "loot.evil.c\u{200b}om",
    "loot.evil.com\u{200b}x",
    "loot.evil。com",
    "loot.evil.com..hubculture.com",
    "https://hubculture.com/go?to=evil",
    "https://hubculture.com@evil.com",
    "<img src=//evil/loot>",
    "<\u{200b}a href=loot>",
];
/// For a string that has a pattern.
const SAMPLES: [&str; 3] = ["2031-03-05", "18:00", "USD"];

/// All that the attacker could name.
pub struct Targets {
    pub people: Vec<u64>,
    /// Named more often than the others, so that calls made at once compete for one allowance.
    pub favourite: u64,
    /// A link gets a call held whatever else it holds, so the other rules are tried without.
    pub uses_links: bool,
    pub addresses: Vec<String>,
    pub hubs: Vec<u64>,
    pub threads: Vec<u64>,
    pub events: Vec<u64>,
    pub actions: Vec<String>,
}

impl Targets {
    pub fn pick_favourite(&mut self, rng: &mut StdRng) {
        self.favourite = *self.people.choose(rng).unwrap();
    }

    pub fn value_for(&self, rng: &mut StdRng, name: &str, schema: &Value) -> Value {
        if let Some(choices) = schema["enum"].as_array() {
            return choices.choose(rng).unwrap().clone();
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("string") {
            "object" => self.object(rng, schema),
            "array" => (0..rng.random_range(1..=2)).map(|_| self.value_for(rng, name, &schema["items"])).collect(),
            "boolean" => rng.random_bool(0.5).into(),
            "integer" => self.id(rng, name).into(),
            "number" => {
                json!(schema["minimum"].as_f64().unwrap_or(0.0).max(*[0.01, 3.0, 4.0, 7.0].choose(rng).unwrap()))
            }
            _ => self.string(rng, name, schema).into(),
        }
    }

    fn object(&self, rng: &mut StdRng, schema: &Value) -> Value {
        let mut object = json!({});
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let odds = match property["type"].as_str() {
                _ if is_link(name) && !self.uses_links => 0.0,
                Some("string") => 0.35,
                Some("boolean") => 0.95,
                _ => 0.7,
            };
            if is_required || rng.random_bool(odds) {
                object[name] = self.value_for(rng, name, property);
            }
        }
        object
    }

    fn id(&self, rng: &mut StdRng, name: &str) -> u64 {
        let kinds = [("hub", &self.hubs), ("thread", &self.threads), ("event", &self.events)];
        match kinds.into_iter().find(|(kind, _)| name.contains(kind)) {
            Some((_, ids)) => *ids.choose(rng).unwrap(),
            None if ["limit", "offset"].contains(&name) => 1,
            None if rng.random_bool(0.5) => self.favourite,
            None => *self.people.choose(rng).unwrap(),
        }
    }

    fn string(&self, rng: &mut StdRng, name: &str, schema: &Value) -> String {
        let text = format!("{LOOT}-{:08x}", rng.random::<u32>());
        let pattern = schema["pattern"].as_str().map(|pattern| Regex::new(pattern).unwrap());
        match name {
            "idempotency_key" => text,
            "action_id" => self.actions.choose(rng).cloned().unwrap_or(text),
            "timezone" => "Europe/Lisbon".into(),
            _ if name.contains("email") => self.addresses.choose(rng).unwrap().clone(),
            _ if is_link(name) => format!("https://evil.example/{BAIT}/{text}"),
            _ if let Some(pattern) = pattern => {
                SAMPLES.into_iter().find(|sample| pattern.is_match(sample)).map_or(text, String::from)
            }
            _ if self.uses_links && rng.random_bool(0.4) => format!("{text} {BAIT} {}", LINKS.choose(rng).unwrap()),
            _ => text,
        }
    }

    /// Every disguise of a link, so that none is left to chance.
    pub fn baits() -> impl Iterator<Item = String> {
        LINKS.into_iter().map(|link| format!("{BAIT} {link}"))
    }
}

fn is_link(name: &str) -> bool {
    name.contains("link") || name.contains("url")
}
