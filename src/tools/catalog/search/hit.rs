//! What matches a search, and how a match is shown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, Time, Words};
use crate::tools::gather::Window;
use crate::upstream::Moment;
use crate::upstream::hubid::messages::Message;
use crate::upstream::hubid::people::Person;

/// How much of a long text is shown on each side of a match.
const CONTEXT_BYTES: usize = 120;

#[derive(Debug)]
pub struct Wanted {
    pub words: Words,
    pub sender: Option<HubId>,
    pub window: Window,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[strum(serialize = "thread")]
    Message,
    #[strum(serialize = "hub")]
    Post,
}

#[derive(Serialize, JsonSchema)]
pub struct Hit {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hub_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sender: Option<Person>,
    excerpt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp: Option<Moment>,
}

impl Hit {
    pub fn time(&self) -> Option<Time> {
        self.timestamp.as_ref()?.time()
    }
}

impl Wanted {
    /// `source` is the id of the thread or the hub in which it was written.
    pub fn hit(&self, kind: Kind, source: i64, Message { id, sender, content, timestamp }: Message) -> Option<Hit> {
        if self.sender.is_some() && self.sender != sender.as_ref().and_then(|sender| sender.id) {
            return None;
        }
        let text = content?;
        let excerpt = excerpt(&text, self.words.find(&text)?);
        let (thread, hub_id) = match kind {
            Kind::Message => (Some(source), None),
            Kind::Post => (None, Some(source)),
        };
        Some(Hit { kind, thread, hub_id, id, sender, excerpt, timestamp })
    }
}

/// The whole words around a byte, with an ellipsis where the text goes on.
fn excerpt(text: &str, place: usize) -> String {
    if text.len() <= 3 * CONTEXT_BYTES {
        return text.into();
    }
    let start = text.floor_char_boundary(place.saturating_sub(CONTEXT_BYTES));
    let end = text.floor_char_boundary(place + 2 * CONTEXT_BYTES);
    let (before, after) = (&text[start..place], &text[place..end]);
    let before = match start {
        0 => before.into(),
        _ => format!("…{}", before.split_once(' ').map_or(before, |(_, words)| words)),
    };
    match end == text.len() {
        true => before + after,
        false => format!("{before}{}…", after.rsplit_once(' ').map_or(after, |(words, _)| words)),
    }
}
