//! An event, and who is coming.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use serde_json::Value;

use crate::domain::Time;

/// Where someone stands with an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guest {
    /// They asked to attend.
    Asked,
    /// They have an invitation.
    Invited,
    /// They accepted it.
    Accepted,
}

pub struct Event {
    /// As HubID sends it.
    pub record: Value,
    pub hub: u64,
    pub is_private: bool,
    pub start: Time,
    pub guests: BTreeMap<u64, Guest>,
}

impl Event {
    /// The record's times are local to its zone, or else in UTC.
    pub fn new(record: Value) -> Self {
        let zone = record["timezone"].as_str().unwrap_or("UTC");
        let local = record["dates"]["start"]["dateTimeString"].as_str().and_then(|text| text.parse::<DateTime>().ok());
        let start = local.and_then(|local| local.in_tz(zone).or_else(|_| local.in_tz("UTC")).ok());
        Self {
            hub: record["group"].as_u64().unwrap_or(0),
            is_private: record["private"] != 0,
            start: Time::from_seconds(start.map_or(0, |start| start.timestamp().as_second())),
            guests: BTreeMap::new(),
            record,
        }
    }

    /// All that its host wrote.
    pub fn texts(&self) -> Vec<&str> {
        let fields = ["title", "description", "address", "timezone", "ticket_link"];
        fields.iter().filter_map(|field| self.record[field].as_str()).collect()
    }
}
