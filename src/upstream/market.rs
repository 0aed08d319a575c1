//! Public figures, which are passed on as they came.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::lenient::{Lenient, Reading};
use super::lists::Page;
use super::values::Moment;
use crate::domain::Time;

/// Before Ven existed. A smaller number is an id or an amount.
const EARLIEST_RATE: Time = Time::from_seconds(1_000_000_000);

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

impl Market {
    /// Its rows, if it is a list of them.
    pub fn rows<T: Lenient>(&self) -> Option<Vec<T>> {
        Some(serde_json::from_str::<Reading<Page<T>>>(self.0.get()).ok()?.found()?.items)
    }

    /// A row's first field that reads as a time.
    pub fn time(&self) -> Option<Time> {
        let fields: Map<String, Value> = serde_json::from_str(self.0.get()).ok()?;
        let mut times =
            fields.into_iter().filter_map(|(_, field)| Reading::<Moment>::deserialize(field).ok()?.found()?.time());
        times.find(|time| *time >= EARLIEST_RATE)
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
#[schemars(with = "Map<String, Value>")]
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
