//! What a wallet holds, which both the wallet and the caller's profile give.

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::upstream::lenient::present;
use crate::upstream::{Amount, Lenient, Reading};

/// Arrives bare, or as `{balance}`.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Balance(pub Amount);

impl Lenient for Balance {
    /// No wallet yet.
    fn when_empty() -> Option<Self> {
        Some(Self::default())
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reading<Self>, D::Error> {
        #[derive(Deserialize)]
        struct Wallet {
            user: Option<IgnoredAny>,
            #[serde(default, deserialize_with = "present")]
            balance: Option<Reading<Amount>>,
        }
        // An object that names neither is not a wallet, and must not pass for an empty one.
        let held = |Wallet { user, balance }| balance.or(user.map(|_| Reading::Empty)).unwrap_or(Reading::Unusable);
        let amount = match <&RawValue>::deserialize(deserializer)?.get() {
            "{}" => Ok(Reading::Empty),
            json if json.starts_with('{') => serde_json::from_str(json).map(held),
            json => serde_json::from_str(json),
        };
        Ok(amount.unwrap_or(Reading::Unusable).map(Self))
    }
}
