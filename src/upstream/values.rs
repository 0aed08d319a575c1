//! The single values in replies, and what each may arrive as.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::lenient::{Lenient, Reading};
use crate::domain::text::without_invisible;
use crate::domain::{Time, parse_decimal, serialize_decimal};

/// Strangers write most of this text, and what a reader cannot see a model must not see either.
impl Lenient for String {
    fn from_text(text: &str) -> Option<Self> {
        Some(without_invisible(text).into_owned())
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

impl Lenient for usize {
    fn from_text(text: &str) -> Option<Self> {
        Self::from_integer(i64::from_text(text)?)
    }

    fn from_integer(number: i64) -> Option<Self> {
        number.try_into().ok()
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

/// As a tool's argument.
impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(deserializer)?.found().ok_or_else(|| serde::de::Error::custom("must be a number"))
    }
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
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "String")]
pub enum Moment {
    At(Time),
    Text(String),
}

impl Moment {
    /// Text with no offset is taken as UTC.
    pub fn time(&self) -> Option<Time> {
        self.time_in(&TimeZone::UTC)
    }

    /// Text with no offset is taken as the time in `zone`.
    pub fn time_in(&self, zone: &TimeZone) -> Option<Time> {
        let instant = match self {
            Self::At(time) => return Some(*time),
            Self::Text(text) => text.parse().ok().or_else(|| zone.to_timestamp(text.parse().ok()?).ok())?,
        };
        Some(Time::from_millis(instant.as_millisecond()))
    }

    /// What the clocks in `zone` show then.
    pub fn wall_clock(&self, zone: &TimeZone) -> Option<DateTime> {
        match self {
            Self::Text(text) if let Ok(as_written) = text.parse() => Some(as_written),
            _ => Some(zone.to_datetime(Timestamp::from_millisecond(self.time()?.millis()).ok()?)),
        }
    }
}

impl Lenient for Moment {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().map_or_else(|_| String::from_text(text).map(Self::Text), Self::from_integer)
    }

    fn from_integer(seconds: i64) -> Option<Self> {
        Some(Self::At(Time::from_seconds(seconds)))
    }

    fn from_float(seconds: f64) -> Option<Self> {
        Some(Self::At(Time::from_millis((seconds * 1000.0) as i64)))
    }
}
