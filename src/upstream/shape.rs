//! The objects in replies. A tool may declare one beside itself.

use serde::de::MapAccess;

use super::lenient::{Key, Reading};

/// Declares what is read from an object, which is also all that a client can be shown of it.
///
/// Every field is optional. An object that has keys but none of these is unusable. Fields after `..` are read from
/// the same object, as part of another shape. `tidy` runs on the finished value, and a `bare` value that is not an
/// object is taken as that one field. `record` names the id, and any time, by which a list of them is gathered.
macro_rules! shape {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident $(as $key:literal)?: $type:ty,)*
            $(..$base:ident: $base_type:ty,)?
        }
        $(tidy = $tidy:expr;)?
        $(bare = $bare:ident: $bare_type:ty;)?
        $(record = $($id:ident).+ $(, $time:ident)?;)?
    ) => {
        #[derive(Debug, Default, serde::Serialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub struct $name {
            $(#[serde(flatten)] pub $base: $base_type,)?
            $(
                $(#[$field_meta])*
                #[serde($(rename = $key,)? skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )*
        }

        impl $crate::upstream::shape::Shape for $name {
            fn read_field<'de, A: serde::de::MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<bool, A::Error> {
                $(if key == [$($key,)? stringify!($field)][0] {
                    let value = object.next_value::<$crate::upstream::Reading<$type>>()?.found();
                    self.$field = value;
                    return Ok(self.$field.is_some());
                })*
                $crate::upstream::shape::read_rest!(key, object $(, self.$base)?)
            }

            fn tidy(&mut self) {
                $($crate::upstream::shape::Shape::tidy(&mut self.$base);)?
                $(($tidy as fn(&mut Self))(self);)?
            }
        }

        impl $crate::upstream::Lenient for $name {
            fn from_object<'de, A: serde::de::MapAccess<'de>>(object: A) -> Result<$crate::upstream::Reading<Self>, A::Error> {
                $crate::upstream::shape::read_shape(object)
            }

            $(
                fn from_text(text: &str) -> Option<Self> {
                    let mut shape = Self::default();
                    shape.$bare = Some(<$bare_type>::from_text(text)?);
                    Some(shape)
                }

                fn from_integer(number: i64) -> Option<Self> {
                    Self::from_text(&number.to_string())
                }
            )?
        }

        $(impl $crate::upstream::Record for $name {
            fn id(&self) -> Option<i64> {
                self.$($id).+
            }

            $(fn time(&self) -> Option<$crate::domain::Time> {
                self.$time.as_ref()?.time()
            })?
        })?
    };
}
pub(crate) use shape;

macro_rules! read_rest {
    ($key:ident, $object:ident) => {
        $object.next_value::<serde::de::IgnoredAny>().map(|_| false)
    };
    ($key:ident, $object:ident, $base:expr) => {
        $crate::upstream::shape::Shape::read_field(&mut $base, $key, $object)
    };
}
pub(crate) use read_rest;

/// What `shape!` implements.
pub trait Shape: Default {
    /// Consumes the value of `key`, and says whether it was of any use.
    fn read_field<'de, A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<bool, A::Error>;

    fn tidy(&mut self);
}

pub fn read_shape<'de, T: Shape, A: MapAccess<'de>>(mut object: A) -> Result<Reading<T>, A::Error> {
    let mut shape = T::default();
    let mut reading = Reading::Empty;
    while let Some(Key(key)) = object.next_key()? {
        if shape.read_field(&key, &mut object)? {
            reading = Reading::Found(());
        } else if matches!(reading, Reading::Empty) {
            reading = Reading::Unusable;
        }
    }
    shape.tidy();
    Ok(reading.map(|()| shape))
}
