//! `since` and `until`.

use jiff::civil::{DateTime, date};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{DAY, Time, ToolError};

// An RFC 3339 time, or a date, which is a whole day in UTC. A doc comment would be repeated in every tool's schema.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Bound {
    /// The start of its date as written, in UTC.
    day: Time,
    instant: Option<Time>,
}

impl TryFrom<String> for Bound {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(text.trim()).ok_or(
            "must be a date that exists, such as 2027-01-15, or a time with its offset, such as 2027-01-15T08:00:00Z",
        )
    }
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        // ISO 8601 would also take eight digits for a date.
        let written = Pieces::parse(text).ok().filter(|_| text.find('-') == Some("YYYY".len()))?;
        // Not through a `Timestamp`, whose range ends short of the 9999-12-31 that models give for "no end".
        let time = |clock: DateTime, offset: Offset| {
            let millis = clock.duration_since(date(1970, 1, 1).into()).as_millis() as i64;
            Time::from_millis(millis - i64::from(offset.seconds()) * 1000)
        };
        let instant = match written.time() {
            None => None,
            Some(clock) => Some(time(written.date().to_datetime(clock), written.to_numeric_offset()?)),
        };
        Some(Self { day: time(written.date().into(), Offset::UTC), instant })
    }

    /// The day in UTC on which a time falls.
    pub fn day_of(time: Time) -> Self {
        let day = time.millis() - time.millis().rem_euclid(DAY.as_millis() as i64);
        Self { day: Time::from_millis(day), instant: None }
    }

    pub fn whole_day(self) -> Self {
        Self { instant: None, ..self }
    }

    pub fn start(self) -> Time {
        self.instant.unwrap_or(self.day)
    }

    pub fn end(self) -> Time {
        self.instant.unwrap_or(Time::from_millis((self.day + DAY).millis() - 1))
    }
}

/// A stretch of time, with both ends included. The default is all time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Window {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Window {
    pub fn since(since: Option<Bound>) -> Self {
        Self { since: since.map(Bound::start), until: None }
    }

    pub fn between(since: Option<Bound>, until: Option<Bound>) -> Result<Self, ToolError> {
        let window = Self { since: since.map(Bound::start), until: until.map(Bound::end) };
        match window.until.is_some_and(|until| window.starts_after(until)) {
            true => Err(ToolError::bad_argument("until", "must not be before since")),
            false => Ok(window),
        }
    }

    pub fn is_all_time(self) -> bool {
        self == Self::default()
    }

    pub fn starts_after(self, time: Time) -> bool {
        self.since.is_some_and(|since| time < since)
    }

    pub fn ends_before(self, time: Time) -> bool {
        self.until.is_some_and(|until| until < time)
    }

    pub fn contains(self, time: Time) -> bool {
        !self.starts_after(time) && !self.ends_before(time)
    }
}
