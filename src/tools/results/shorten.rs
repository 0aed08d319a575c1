//! Cuts the long texts and lists in any JSON. It works on the JSON's text, so that numbers keep their digits.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::domain::text::is_invisible;

/// A cut address leads nowhere, so one of ordinary length stays whole.
const MAX_URL_BYTES: usize = 2048;
/// In a script with no spaces, a cut need not look further than this for one.
const MAX_WORD_BYTES: usize = 120;
/// An object with more is a table, and is cut as a list is.
const MAX_FIELDS: usize = 32;
const MAX_DEPTH: usize = 16;

/// The length of JSON as JavaScript counts it, which is never less than its characters.
pub fn size(json: &str) -> usize {
    if json.is_ascii() { json.len() } else { json.encode_utf16().count() }
}

/// `json` with each text and list cut to `max_chars`; nothing, if none is longer.
pub fn shorten(json: &str, max_chars: usize) -> Option<String> {
    shorten_at(0, json, max_chars)
}

fn shorten_at(depth: usize, json: &str, max_chars: usize) -> Option<String> {
    if json.len() <= max_chars {
        return None;
    }
    let (members, [open, close]): (Vec<(Option<&RawValue>, &RawValue)>, _) = match json.as_bytes()[0] {
        b'"' => {
            return serde_json::to_string(&cut_at_word(&serde_json::from_str::<String>(json).ok()?, max_chars)?).ok();
        }
        b'[' | b'{' if depth == MAX_DEPTH => return Some("null".into()),
        b'[' => (serde_json::from_str::<Vec<_>>(json).ok()?.into_iter().map(|item| (None, item)).collect(), ['[', ']']),
        b'{' => (serde_json::from_str::<Fields>(json).ok()?.0, ['{', '}']),
        _ => return None,
    };
    let is_list = open == '[' || members.len() > MAX_FIELDS;
    let mut kept = Vec::new();
    let mut used = 0;
    let mut is_cut = false;
    for (name, value) in members {
        let shortened = shorten_at(depth + 1, value.get(), max_chars);
        let name = name.map_or(String::new(), |name| format!("{name}:"));
        let member = name + shortened.as_deref().unwrap_or(value.get());
        used += size(&member) + 1;
        let is_full = is_list && used > max_chars && !kept.is_empty();
        is_cut |= is_full || shortened.is_some();
        if is_full {
            break;
        }
        kept.push(member);
    }
    is_cut.then(|| format!("{open}{}{close}", kept.join(",")))
}

/// The start of a text and an ellipsis, `max_chars` at most together; nothing, if the text is no longer.
fn cut_at_word(text: &str, max_chars: usize) -> Option<String> {
    let is_url = text.starts_with("http") && text.len() <= MAX_URL_BYTES && !text.contains(char::is_whitespace);
    let mut starts = text.char_indices().map(|(start, _)| start);
    let end = starts.nth(max_chars.saturating_sub(1))?;
    let with_next = &text[..starts.next().filter(|_| !is_url)?];
    let end =
        with_next.rfind(char::is_whitespace).filter(|space| *space > 0 && end - space <= MAX_WORD_BYTES).unwrap_or(end);
    Some(format!("{}…", text[..end].trim_end_matches(|c: char| c.is_whitespace() || is_invisible(c))))
}

/// An object's fields, in their order.
struct Fields<'a>(Vec<(Option<&'a RawValue>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = object.next_entry()? {
            self.0.push((Some(name), value));
        }
        Ok(self)
    }
}
