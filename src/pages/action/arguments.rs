//! The arguments of an action, each whole and as text.

use minijinja::{Value, context};
use serde_json::{Map, Value as Json};

use crate::actions::Details;
use crate::domain::text::without_invisible;
use crate::domain::{Party, Subject};

/// The arguments by which the built-in tools name an audience.
const NAMING: [&str; 9] =
    ["email", "from_user_id", "hub_id", "recipients", "request_id", "to_email", "to_user_id", "user_id", "user_ids"];

/// All but those that only repeat the audience or the amount, which are shown apart.
pub fn view(details: &Details) -> Value {
    let is_shown_apart = |name: &str, value: &Json| {
        (NAMING.contains(&name) && is_in_audience(details, value)) || (name == "amount" && details.transfer.is_some())
    };
    let arguments = parse(details).into_iter().filter(|(name, value)| !value.is_null() && !is_shown_apart(name, value));
    arguments.map(|(name, value)| context! { name, value => text(&value), is_text => value.is_string() }).collect()
}

pub fn has_invisible(details: &Details) -> bool {
    parse(details).values().map(text).any(|text| without_invisible(&text) != text)
}

fn parse(details: &Details) -> Map<String, Json> {
    serde_json::from_str(&details.arguments).unwrap_or_default()
}

fn is_in_audience(details: &Details, value: &Json) -> bool {
    let is_party = |party: &Party| match party.subject() {
        Some(Subject::Person(id) | Subject::Hub(id)) if *value == id => true,
        _ => party.address().is_some_and(|address| value == address),
    };
    match value {
        Json::Array(items) => items.iter().all(|item| is_in_audience(details, item)),
        _ => details.audience.0.iter().any(is_party),
    }
}

fn text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Bool(true) => "Yes".into(),
        Json::Bool(false) => "No".into(),
        Json::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Json::Null | Json::Number(_) | Json::Object(_) => value.to_string(),
    }
}
