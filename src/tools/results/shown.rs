//! Values cut to fit. The cut is made on their JSON, so no field of any shape can escape it.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer, ser};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::shorten::{shorten, size};

const MAX_RESULT_CHARS: usize = 40_000;
/// Kept free for what stands beside a result's items: its counts, its totals and what it left out.
const HEADING_CHARS: usize = 3000;
const TRUNCATED: &str = r#""truncated":true"#;

/// The space for some items, in characters.
#[derive(Clone, Copy)]
pub struct Room {
    /// For each text in them, and each list, such as of participants.
    pub text: usize,
    pub total: usize,
}

impl Room {
    pub const WHOLE: Self = Self { text: MAX_RESULT_CHARS, total: MAX_RESULT_CHARS };
    pub const LIST: Self = Self { text: 600, total: MAX_RESULT_CHARS - HEADING_CHARS };

    /// An item that is asked for alone comes whole.
    pub fn for_page(self, limit: Option<usize>) -> Self {
        if limit == Some(1) { Self { text: self.total, ..self } } else { self }
    }

    pub fn less(self, used: usize) -> Self {
        Self { total: self.total.saturating_sub(used), ..self }
    }

    /// For a list that has no next page: cuts its texts shorter while `size_in` that room is over `goal`.
    pub fn tightened(self, goal: usize, size_in: impl Fn(Self) -> usize) -> Self {
        let with = |text| Self { text, ..self };
        let unbounded = |text| Self { text, total: 2 * self.total };
        with(
            [self.text, self.text / 2]
                .into_iter()
                .find(|text| size_in(unbounded(*text)) <= goal)
                .unwrap_or(self.text / 4),
        )
    }

    /// As many of the first items as fit. There is always space for one.
    pub fn fill<'a, T: Serialize + 'a>(self, items: impl IntoIterator<Item = &'a T>) -> Vec<Shown<T>> {
        let mut used = 0;
        let shown = items.into_iter().map(|item| Shown::within(item, self));
        shown
            .take_while(|item| {
                let is_first = used == 0;
                used += item.size();
                is_first || used <= self.total
            })
            .collect()
    }

    /// As [`Self::fill`], for a list that has no next page.
    pub fn squeeze<T: Serialize>(self, items: &[T]) -> Vec<Shown<T>> {
        let shown = self.fill(items);
        match shown.len() == items.len() {
            true => shown,
            false => self.tightened(self.total, |room| Shown::size_of(&room.fill(items))).fill(items),
        }
    }
}

/// A `T` as it is shown. If anything in an object was cut, it has `truncated: true`.
pub struct Shown<T> {
    /// Nothing, if the value could not be written.
    json: Option<Box<RawValue>>,
    pub is_cut: bool,
    value: PhantomData<fn() -> T>,
}

impl<T: Serialize> Shown<T> {
    /// A result of its own, cut only if it is over the budget.
    pub fn whole(value: T) -> Self {
        Self::within(&value, Room::WHOLE)
    }

    pub fn within(value: &T, room: Room) -> Self {
        let json = to_raw_value(value).ok();
        match json.as_ref().and_then(|json| fit(json.get(), room)) {
            Some(cut) => Self { json: RawValue::from_string(cut).ok(), is_cut: true, value: PhantomData },
            None => Self { json, is_cut: false, value: PhantomData },
        }
    }
}

impl<T> Shown<T> {
    /// With the comma after it.
    pub fn size(&self) -> usize {
        self.json.as_ref().map_or(0, |json| size(json.get())) + 1
    }

    pub fn size_of(items: &[Self]) -> usize {
        items.iter().map(Self::size).sum()
    }
}

/// Nothing, if `json` fits as it is.
fn fit(json: &str, room: Room) -> Option<String> {
    let mut max_chars = room.text;
    let mut cut = shorten(json, max_chars);
    if cut.is_none() && (json.len() <= room.total || size(json) <= room.total) {
        return None;
    }
    while size(cut.as_deref().unwrap_or(json)) + TRUNCATED.len() >= room.total {
        max_chars = max_chars.min(room.total) * 9 / 10;
        if max_chars == 0 {
            return Some(format!("{{{TRUNCATED}}}"));
        }
        cut = shorten(cut.as_deref().unwrap_or(json), max_chars).or(cut);
    }
    cut.map(|cut| cut.strip_suffix('}').map_or_else(|| cut.clone(), |fields| format!("{fields},{TRUNCATED}}}")))
}

impl<T> Serialize for Shown<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.as_ref().ok_or_else(|| ser::Error::custom("a value cannot be written as JSON"))?.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for Shown<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Shown{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        fn allow_mark(schema: &mut serde_json::Value) {
            if let Some(fields) = schema.get_mut("properties") {
                fields["truncated"] = json!({ "type": "boolean" });
            }
            schema
                .get_mut("anyOf")
                .and_then(|choices| choices.as_array_mut())
                .into_iter()
                .flatten()
                .for_each(allow_mark);
        }
        let mut schema = T::json_schema(generator).to_value();
        allow_mark(&mut schema);
        schema.try_into().unwrap_or_default()
    }
}
