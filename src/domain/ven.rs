//! Amounts of Ven. They are whole hundredths, and never pass through a float.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

/// An amount of Ven, from 0 to a trillion, with at most two decimal places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ven(i64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum VenError {
    #[error("must be an amount of Ven, such as 50 or 12.50")]
    Malformed,
    #[error("must not be negative")]
    Negative,
    #[error("must have at most two decimal places")]
    TooFine,
    #[error("is too large")]
    TooLarge,
    #[error("could mean thousands or decimals: write it with no separator (1000) or with two decimal places (1.00)")]
    Ambiguous,
}

impl Ven {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    const MAX_HUNDREDTHS: i64 = 100_000_000_000_000;

    /// From hundredths: 1250 is 12.50 Ven.
    pub const fn from_hundredths(hundredths: i64) -> Self {
        Self(hundredths)
    }

    /// In hundredths.
    pub const fn hundredths(self) -> i64 {
        self.0
    }

    /// What is left after taking `other` away, and never less than nothing.
    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0).max(0))
    }

    /// With both decimal places, as a statement shows it.
    pub(crate) fn in_full(self) -> String {
        Decimal::new(self.0, 2).to_string()
    }

    fn decimal(self) -> Decimal {
        Decimal::new(self.0, 2).normalize()
    }
}

impl TryFrom<Decimal> for Ven {
    type Error = VenError;

    fn try_from(amount: Decimal) -> Result<Self, VenError> {
        if amount < Decimal::ZERO {
            return Err(VenError::Negative);
        }
        if amount.normalize().scale() > 2 {
            return Err(VenError::TooFine);
        }
        let hundredths = amount.checked_mul(Decimal::ONE_HUNDRED).and_then(|hundredths| hundredths.to_i64());
        hundredths.filter(|hundredths| *hundredths <= Self::MAX_HUNDREDTHS).map(Self).ok_or(VenError::TooLarge)
    }
}

/// Reads an amount as a person types it: `50`, ` 50.5 `, `50,50` or `50 Ven`.
impl FromStr for Ven {
    type Err = VenError;

    fn from_str(typed: &str) -> Result<Self, VenError> {
        let typed = typed.trim().to_ascii_lowercase();
        let number = typed.strip_suffix("ven").or(typed.strip_prefix("ven")).unwrap_or(&typed).trim();
        if number.starts_with('-') {
            return Err(VenError::Negative);
        }
        let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        if digits().count() == 0 || !digits().all(|digit| digit.is_ascii_digit()) {
            return Err(VenError::Malformed);
        }
        match fraction.len() {
            0..=2 => {
                Decimal::from_str_exact(&format!("0{whole}.{fraction}0")).map_err(|_| VenError::TooLarge)?.try_into()
            }
            3 => Err(VenError::Ambiguous),
            _ => Err(VenError::TooFine),
        }
    }
}

impl fmt::Display for Ven {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decimal().fmt(f)
    }
}

impl Serialize for Ven {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_decimal(self.decimal(), serializer)
    }
}

impl<'de> Deserialize<'de> for Ven {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = <&RawValue>::deserialize(deserializer)?;
        parse_decimal(number.get()).ok_or(VenError::Malformed).and_then(Self::try_from).map_err(de::Error::custom)
    }
}

impl JsonSchema for Ven {
    fn schema_name() -> Cow<'static, str> {
        "Ven".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number" })
    }
}

/// The exact value of a number in JSON's notation, or nothing if it has more digits than a decimal can hold.
pub fn parse_decimal(text: &str) -> Option<Decimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unzip();
    // `Decimal` would also take `1_000`, and rounds an over-long mantissa in scientific notation.
    let mantissa = Decimal::from_str_exact(mantissa.unwrap_or(text)).ok().filter(|_| !text.contains('_'))?;
    if exponent.is_some() { Decimal::from_scientific(text).ok() } else { Some(mantissa) }
}

/// Writes a JSON number digit for digit.
pub fn serialize_decimal<S: Serializer>(number: Decimal, serializer: S) -> Result<S::Ok, S::Error> {
    RawValue::from_string(number.normalize().to_string()).map_err(ser::Error::custom)?.serialize(serializer)
}
