//! Public figures, which are passed on as they came.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::lenient::{Lenient, Reading};
use super::lists::Page;
use super::values::Amount;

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

shape! {
    /// A row of the exchange rates. The amount is that of the other currency for one Ven.
    pub struct Rate {
        currency as "secondary_currency": String,
        amount as "current_amount": Amount,
    }
}

impl Rate {
    /// Its currency's code, in upper case, if it has the form of one.
    pub fn ticker(&self) -> Option<String> {
        let is_ticker = |code: &&String| (3..=5).contains(&code.len()) && code.bytes().all(|c| c.is_ascii_alphabetic());
        Some(self.currency.as_ref().filter(is_ticker)?.to_ascii_uppercase())
    }
}

impl Market {
    /// Its rows, if it is a list of rates.
    pub fn rates(&self) -> Option<Vec<Rate>> {
        let page = serde_json::from_str::<Reading<Page<Rate>>>(self.0.get()).ok()?.found()?;
        Some(page.items)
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
