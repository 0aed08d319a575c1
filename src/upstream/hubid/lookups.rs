//! The look-ups on which the guard decides.
//!
//! A shape leaves out what it cannot use, which is right for a result and wrong here: someone in a thread whom we
//! cannot identify would still get the reply. So these read the whole record, and drop nobody.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Request;
use crate::domain::{HubId, Party};
use crate::upstream::{Lenient, Reading};

const THREAD_PEOPLE: [&str; 4] = ["participants", "recipients", "sender", "creator"];
/// No witness says which of these names an event's maker.
const EVENT_MAKER: [&str; 5] = ["user", "user_id", "creator", "created_by", "created_by_user"];

/// A reply's data, as it came.
#[derive(PartialEq)]
pub struct Record(Value);

impl Lenient for Record {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reading<Self>, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(if is_empty(&value) { Reading::Empty } else { Reading::Found(Self(value)) })
    }
}

impl Record {
    pub fn text(&self, field: &str) -> Option<String> {
        lenient(&self.0[field])
    }

    /// A person's or a hub's.
    pub fn name(&self) -> Option<String> {
        name_of(&self.0)
    }

    /// The length of the whole list, if this is a page that gives it.
    pub fn total(&self) -> Option<i64> {
        lenient(&self.0["total"])
    }

    /// Nothing, if this is neither a list nor a page.
    fn items(&self) -> Option<Vec<&Value>> {
        match self.0.get("items") {
            Some(items) if is_empty(items) => Some(Vec::new()),
            None if self.total() == Some(0) => Some(Vec::new()),
            items => as_list(items.unwrap_or(&self.0)),
        }
    }

    pub fn item_count(&self) -> Option<usize> {
        self.items().map(|items| items.len())
    }

    /// A field of each item, read as an id. Nothing, unless every item has it.
    pub fn ids(&self, field: &str) -> Option<Vec<i64>> {
        self.items()?.into_iter().map(|item| lenient(&item[field])).collect()
    }

    /// Everyone who is named anywhere in a page of a thread.
    pub fn people_in_thread(&self) -> Vec<Party> {
        let mut people = Vec::new();
        collect_people(&self.0, &mut people);
        people
    }

    pub fn thread_subject(&self) -> Option<String> {
        let first = *self.items()?.first()?;
        lenient(&first["subject"]).or_else(|| lenient(&first["threadsubject"]))
    }

    /// The users in a list who have exactly this address. Nothing, if this is no list.
    pub fn holders_of(&self, address: &str) -> Option<Vec<Party>> {
        let holders = self.items()?.into_iter().filter(|user| has_address(user, address));
        Some(holders.map(party_of).collect())
    }

    pub fn has_address(&self, address: &str) -> bool {
        has_address(&self.0, address)
    }

    /// Whether an event names its maker, and names nobody else as that.
    pub fn is_made_by(&self, hubid: HubId) -> bool {
        let makers = EVENT_MAKER.iter().map(|field| &self.0[field]).filter(|maker| !is_empty(maker));
        let makers: Vec<_> = makers.map(|maker| party_of(maker).hubid()).collect();
        !makers.is_empty() && makers.iter().all(|maker| *maker == Some(hubid))
    }
}

fn collect_people(value: &Value, people: &mut Vec<Party>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_people(item, people)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if THREAD_PEOPLE.contains(&name.as_str()) {
                    people.extend(people_in(field));
                } else {
                    collect_people(field, people);
                }
            }
        }
        _ => {}
    }
}

/// One person, a list or a page. An empty slot in a list is someone, and so is whoever a page leaves out.
fn people_in(field: &Value) -> Vec<Party> {
    let listed = field.get("items").unwrap_or(field);
    let slots = if is_empty(listed) { Vec::new() } else { as_list(listed).unwrap_or_else(|| vec![listed]) };
    let total = lenient(&field["total"]).and_then(|total: i64| usize::try_from(total).ok());
    let left_out =
        total.filter(|total| *total > slots.len()).map(|ordinal| Party::Unidentified { name: None, ordinal });
    let mut people: Vec<_> = slots.into_iter().map(party_of).collect();
    number_namesakes(&mut people);
    people.extend(left_out);
    people
}

/// Two people with no id must not count as one, or a thread could gain the second unnoticed.
fn number_namesakes(people: &mut [Party]) {
    let mut counts = HashMap::new();
    for party in people {
        if let Party::Unidentified { name, ordinal } = party {
            *ordinal = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
        }
    }
}

fn party_of(person: &Value) -> Party {
    let name = name_of(person);
    match lenient(person.get("id").unwrap_or(person)).filter(|id| *id > 0) {
        Some(id) => Party::Person { id, name, address: None },
        None => Party::Unidentified { name: name.or_else(|| lenient(person)), ordinal: 0 },
    }
}

fn name_of(record: &Value) -> Option<String> {
    let parts: Vec<String> = ["first", "last"].iter().filter_map(|part| lenient(&record[part])).collect();
    lenient(&record["name"]).or_else(|| (!parts.is_empty()).then(|| parts.join(" ")))
}

fn has_address(user: &Value, address: &str) -> bool {
    user["email"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(address))
}

/// PHP writes an array with gaps as an object with numbers for keys.
fn as_list(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(items) => Some(items.iter().collect()),
        Value::Object(fields) if fields.keys().all(|key| key.parse::<u64>().is_ok()) => Some(fields.values().collect()),
        _ => None,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn lenient<T>(value: &Value) -> Option<T>
where
    Reading<T>: DeserializeOwned,
{
    Reading::deserialize(value).ok()?.found()
}

pub fn me() -> Request<Record> {
    Request::get("/user")
}

pub fn person(id: HubId) -> Request<Record> {
    Request::get(format!("/user/{id}"))
}

pub fn users_with(address: &str) -> Request<Record> {
    Request::get("/users/search").query("search", Some(address))
}

pub fn hub(id: i64) -> Request<Record> {
    Request::get(format!("/group/id/{id}"))
}

pub fn event(id: i64) -> Request<Record> {
    Request::get(format!("/event/{id}"))
}

pub fn thread(id: i64) -> Request<Record> {
    Request::get(format!("/v2/messages/thread/{id}"))
}

pub fn unread_threads() -> Request<Record> {
    Request::get("/v2/messages/thread/inbox/unread")
}
