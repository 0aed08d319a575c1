//! A reply that its service has confirmed.

use super::failure::Cause;
use super::lenient::{Lenient, Reading};
use crate::domain::Time;

pub struct Reply<T> {
    pub data: Reading<T>,
    pub status: u16,
    /// Whether the body itself says that the request succeeded.
    pub affirmed: bool,
    /// Whether Mandala gave an earlier answer to the same idempotency key.
    pub replayed: bool,
    /// When it was sent, by the service's own clock.
    pub date: Option<Time>,
}

impl<T: Lenient> Reply<T> {
    /// The data of a read. `None` means "not found".
    pub(super) fn into_data(self) -> Result<Option<T>, Cause> {
        match self.data {
            Reading::Found(data) => Ok(Some(data)),
            Reading::Empty => Ok(T::when_empty()),
            Reading::Unusable => Err(Cause::UnexpectedShape),
        }
    }

    /// Whether it shows that the service works. PHP answers 200 with no body when it crashes.
    pub(super) fn is_intelligible(&self) -> bool {
        self.affirmed || !matches!(self.data, Reading::Unusable)
    }
}
