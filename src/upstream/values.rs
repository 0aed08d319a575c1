//! The single values in replies, and what each may arrive as.

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::lenient::{Lenient, Reading};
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
