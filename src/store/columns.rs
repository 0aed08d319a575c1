//! How our types are kept in columns. A `Secret` is not among them, so none can be stored in the clear.

use std::str::FromStr;

use sqlx::any::{AnyRow, AnyTypeInfo, AnyValueRef};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Any, Decode, Encode, FromRow, Row, Type};

use super::{ClientOrigin, Decision, DeviceState};
use crate::domain::{
    ActionState, AskFirst, Cancellation, HoldReason, Id, Principal, PrincipalKind, RedirectUri, RedirectUris, Scopes,
    SendLimits, Time, Ven,
};
use crate::secrets::{Digest, Sealed, SecretHash};

macro_rules! column {
    ($ours:ty as $sql:ty, $to:expr, $from:expr) => {
        impl Type<Any> for $ours {
            fn type_info() -> AnyTypeInfo {
                <$sql as Type<Any>>::type_info()
            }

            fn compatible(other: &AnyTypeInfo) -> bool {
                <$sql as Type<Any>>::compatible(other)
            }
        }

        impl Encode<'_, Any> for $ours {
            fn encode_by_ref(
                &self,
                buffer: &mut <Any as sqlx::Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                let to: fn(&Self) -> $sql = $to;
                Encode::<Any>::encode(to(self), buffer)
            }
        }

        impl Decode<'_, Any> for $ours {
            fn decode(value: AnyValueRef<'_>) -> Result<Self, BoxDynError> {
                let from: fn($sql) -> Result<Self, BoxDynError> = $from;
                from(Decode::<Any>::decode(value)?)
            }
        }
    };
}

macro_rules! named_columns {
    ($($ours:ty),*) => { $(column!($ours as String, |value| <&str>::from(value).into(), |name| Ok(name.parse()?));)* };
}

named_columns!(AskFirst, ClientOrigin, Decision, DeviceState, PrincipalKind, ActionState, Cancellation, HoldReason);
column!(Time as i64, |time| time.millis(), |millis| Ok(Time::from_millis(millis)));
column!(Ven as i64, |amount| amount.hundredths(), |hundredths| Ok(Ven::from_hundredths(hundredths)));
column!(Id as String, Id::to_string, |text| Ok(text.parse()?));
column!(Scopes as String, Scopes::to_string, |text| Ok(Scopes::named_in(&text)));
column!(RedirectUri as String, RedirectUri::to_string, |text| Ok(text.parse()?));
column!(RedirectUris as String, RedirectUris::to_string, |text| {
    Ok(RedirectUris(text.split_whitespace().map(RedirectUri::from_str).collect::<Result<_, _>>()?))
});
column!(SecretHash as String, |hash| hash.0.clone(), |text| Ok(SecretHash(text)));
column!(Digest as Vec<u8>, |digest| digest.0.into(), |bytes| Ok(Digest(bytes.as_slice().try_into()?)));
column!(Sealed as Vec<u8>, |sealed| sealed.0.clone(), |bytes| Ok(Sealed(bytes)));

impl FromRow<'_, AnyRow> for Principal {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { kind: row.try_get("principal")?, hubid: row.try_get("hubid")? })
    }
}

impl FromRow<'_, AnyRow> for SendLimits {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            per_send: row.try_get("per_send")?,
            per_24h: row.try_get("per_24h")?,
            approve_above: row.try_get("approve_above")?,
        })
    }
}
