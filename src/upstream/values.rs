//! The kinds of value that replies are made of, and what each may arrive as.

use std::borrow::Cow;

use rust_decimal::Decimal;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::lenient::{Key, Lenient, Reading};
use crate::domain::{Time, parse_decimal, serialize_decimal};

impl Lenient for String {
    fn from_text(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn from_integer(number: i64) -> Option<Self> {
        Some(number.to_string())
    }
}

impl Lenient for i64 {
    fn from_text(text: &str) -> Option<Self> {
        text.trim().parse().ok()
    }

    fn from_integer(number: i64) -> Option<Self> {
        Some(number)
    }
}

impl Lenient for bool {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok().or_else(|| Self::from_integer(text.parse().ok()?))
    }

    /// A count, such as of unread messages, is true above 0.
    fn from_integer(number: i64) -> Option<Self> {
        (number >= 0).then_some(number > 0)
    }

    fn from_flag(flag: bool) -> Option<Self> {
        Some(flag)
    }
}

/// For a reply whose data we have no use for.
impl Lenient for () {}

/// A number, kept digit for digit.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Amount(
    #[serde(serialize_with = "serialize_amount")]
    #[schemars(with = "f64")]
    pub Decimal,
);

fn serialize_amount<S: Serializer>(amount: &Decimal, serializer: S) -> Result<S::Ok, S::Error> {
    serialize_decimal(*amount, serializer)
}

impl Lenient for Amount {
    /// From the reply's own text, since a parser would go through a float.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reading<Self>, D::Error> {
        Ok(match <&RawValue>::deserialize(deserializer)?.get().trim_matches('"').trim() {
            "" | "null" | "[]" => Reading::Empty,
            text => parse_decimal(text).map(Self).into(),
        })
    }
}

/// A Unix time, written out; or any other text as it came.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Moment(String);

impl Lenient for Moment {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().map_or_else(|_| Some(Self(text.into())), Self::from_integer)
    }

    fn from_integer(seconds: i64) -> Option<Self> {
        Some(Self(Time::from_seconds(seconds).to_string()))
    }

    fn from_float(seconds: f64) -> Option<Self> {
        Some(Self(Time::from_millis((seconds * 1000.0) as i64).to_string()))
    }
}

/// Unusable items are left out, but a list of nothing else is unusable: it must not pass for an empty one.
impl<T: Lenient> Lenient for Vec<T> {
    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Items::default();
        while let Some(item) = list.next_element()? {
            items.add(item);
        }
        Ok(items.finish())
    }

    /// PHP writes an array with gaps as an object with numbers for keys.
    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Items::default();
        while let Some((Key(key), item)) = object.next_entry()? {
            items.add(if key.parse::<u64>().is_ok() { item } else { Reading::Unusable });
        }
        Ok(items.finish())
    }
}

struct Items<T> {
    usable: Vec<T>,
    any_unusable: bool,
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self { usable: Vec::new(), any_unusable: false }
    }
}

impl<T> Items<T> {
    fn add(&mut self, item: Reading<T>) {
        self.any_unusable |= matches!(item, Reading::Unusable);
        self.usable.extend(item.found());
    }

    fn finish(self) -> Reading<Vec<T>> {
        if self.usable.is_empty() && self.any_unusable { Reading::Unusable } else { Reading::Found(self.usable) }
    }
}

/// A list, which arrives as a page or as a bare array.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Page<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    pub items: Vec<T>,
}

impl<T> Page<T> {
    fn of(items: Vec<T>) -> Self {
        Self { total: None, offset: None, limit: None, items }
    }
}

impl<T: Lenient> Lenient for Page<T> {
    fn when_empty() -> Option<Self> {
        Some(Self::of(Vec::new()))
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Reading<Self>, A::Error> {
        Ok(Vec::from_list(list)?.map(Self::of))
    }

    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let (mut page, mut items, mut any_key) = (Self::of(Vec::new()), None, false);
        while let Some(Key(key)) = object.next_key()? {
            any_key = true;
            match &*key {
                "total" => page.total = object.next_value::<Reading<_>>()?.found(),
                "offset" => page.offset = object.next_value::<Reading<_>>()?.found(),
                "limit" => page.limit = object.next_value::<Reading<_>>()?.found(),
                "items" | "orders" => items = Some(object.next_value()?),
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        Ok(match items {
            Some(Reading::Found(items)) => Reading::Found(Self { items, ..page }),
            Some(Reading::Empty) => Reading::Found(page),
            None if !any_key || page.total == Some(0) => Reading::Found(page),
            Some(Reading::Unusable) | None => Reading::Unusable,
        })
    }
}

/// A whole unpaged list, of which only the head is kept and the rest is counted.
pub struct Feed<T> {
    pub total: i64,
    pub head: Vec<T>,
}

impl<T> Feed<T> {
    const MOST_KEPT: usize = 100;
}

impl<T: Lenient> Lenient for Feed<T> {
    fn when_empty() -> Option<Self> {
        Some(Self { total: 0, head: Vec::new() })
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Reading<Self>, A::Error> {
        let (mut items, mut total) = (Items::default(), 0);
        while items.usable.len() < Self::MOST_KEPT
            && let Some(item) = list.next_element()?
        {
            items.add(item);
            total += 1;
        }
        while list.next_element::<IgnoredAny>()?.is_some() {
            total += 1;
        }
        Ok(items.finish().map(|head| Self { total, head }))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        let feed = |page: Page<T>| Self { total: page.total.unwrap_or(page.items.len() as i64), head: page.items };
        Ok(Page::from_object(object)?.map(feed))
    }
}

/// Public figures, whose shape is not known. The one kind of value that passes unchanged.
#[derive(Debug, Serialize)]
pub struct Market(pub Box<RawValue>);

impl Lenient for Market {
    fn when_empty() -> Option<Self> {
        RawValue::from_string("[]".into()).ok().map(Self)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reading<Self>, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        Ok(if json.get() == "null" { Reading::Empty } else { Reading::Found(Self(json)) })
    }
}

impl JsonSchema for Market {
    fn schema_name() -> Cow<'static, str> {
        "Market".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({})
    }
}

/// A [`Market`] as a whole result, which must be an object.
#[derive(JsonSchema)]
#[schemars(with = "serde_json::Map<String, serde_json::Value>")]
pub struct MarketObject(pub Market);

impl Serialize for MarketObject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Market(json) = &self.0;
        if json.get().starts_with('{') {
            return json.serialize(serializer);
        }
        let mut object = serializer.serialize_map(Some(1))?;
        object.serialize_entry(if json.get().starts_with('[') { "items" } else { "value" }, json)?;
        object.end()
    }
}
