//! Hubs and what they hold, and the public feeds.

use std::time::Duration;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::de::{MapAccess, SeqAccess};
use serde::{Deserialize, Serialize};

use super::people::{Person, User};
use super::request::Auth;
use super::{Paging, Request};
use crate::domain::{HOUR, Time};
use crate::upstream::html::Html;
use crate::upstream::{Amount, Feed, Lenient, Moment, Page, Reading, Record};

/// Stands for a hub's id in the lists of events.
pub const ALL_HUBS: i64 = 0;

shape! {
    pub struct Hub {
        id: i64,
        name: String,
        description: Html,
        url: String,
        timezone: String,
        price: Amount,
        privacy: String,
    }
    record = id;
}

shape! {
    pub struct Post {
        id: i64,
        message: String,
        timestamp: Moment,
        user: Person,
    }
    record = id, timestamp;
}

shape! {
    pub struct Article {
        id: i64,
        title: String,
        content: Html,
        thumb: Thumb,
        user: Person,
        url: String,
        timestamp: Moment,
    }
    record = id, timestamp;
}

shape! {
    pub struct Thumb {
        full: String,
    }
}

shape! {
    pub struct Event {
        id: i64,
        title: String,
        description: Html,
        start: Moment,
        end: Moment,
        address: String,
        timezone: String,
        ticket_link: String,
        private: bool,
        approved: bool,
        group: HubRef,
        url: String,
        #[serde(skip)]
        dates: Dates,
    }
    tidy = |event| {
        let Dates { start, end } = event.dates.take().unwrap_or_default();
        event.start = start.and_then(|date| date.text).or(event.start.take());
        event.end = end.and_then(|date| date.text).or(event.end.take());
    };
}

impl Event {
    /// UTC, if it names none that exists.
    fn zone(&self) -> TimeZone {
        self.timezone.as_deref().and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }

    pub fn is_over(&self, now: Time) -> bool {
        let zone = self.zone();
        let time = |moment: &Option<Moment>| moment.as_ref()?.time_in(&zone);
        time(&self.end).max(time(&self.start)).is_some_and(|end| end < now)
    }
}

impl Record for Event {
    /// HubID may sort by the instant, where we compare each event's own clock. Zones lie up to 26 hours apart.
    const DISORDER: Duration = HOUR.saturating_mul(26);

    fn id(&self) -> Option<i64> {
        self.id
    }

    /// Its local start, as if that were UTC, so that it falls on its own date.
    fn time(&self) -> Option<Time> {
        let start = self.start.as_ref()?.wall_clock(&self.zone())?;
        Some(Time::from_millis(TimeZone::UTC.to_timestamp(start).ok()?.as_millisecond()))
    }
}

shape! {
    pub struct Dates {
        start: Date,
        end: Date,
    }
}

shape! {
    pub struct Date {
        text as "dateTimeString": Moment,
    }
}

shape! {
    /// A hub's id, which may arrive as the hub itself.
    #[serde(transparent)]
    pub struct HubRef {
        id: i64,
    }
    bare = id: i64;
}

shape! {
    pub struct EventInFull {
        coordinates: Coordinates,
        ..event: Event,
    }
}

shape! {
    pub struct Pavilion {
        id: i64,
        name: String,
        localename: String,
        address: String,
        timezone: String,
        territory: String,
        url: String,
        latitude: Amount,
        longitude: Amount,
    }
}

shape! {
    pub struct PavilionInFull {
        group: HubRef,
        message: Html,
        image: String,
        is_private: bool,
        created_by_user: Person,
        ..pavilion: Pavilion,
    }
}

shape! {
    pub struct StoreItem {
        id: i64,
        name: String,
        description: Html,
        price: Amount,
        url: String,
    }
}

shape! {
    pub struct Point {
        latitude: Amount,
        longitude: Amount,
        lat: Amount,
        lng: Amount,
    }
}

/// Nothing says which of these HubID sends.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Coordinates {
    Text(String),
    Pair(Vec<Amount>),
    Point(Point),
}

impl Lenient for Coordinates {
    fn from_text(text: &str) -> Option<Self> {
        String::from_text(text).map(Self::Text)
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Reading<Self>, A::Error> {
        Ok(Vec::from_list(list)?.found().filter(|pair| !pair.is_empty()).map(Self::Pair).into())
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        Ok(Point::from_object(object)?.map(Self::Point))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Order {
    Desc,
    Asc,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FeedName {
    Events,
    News,
    Pavilions,
    StoreItems,
}

pub fn mine(paging: Paging) -> Request<Page<Hub>> {
    Request::get("/user/hubs").paged(paging)
}

/// By id if `name` is all digits, else by slug. Gives nothing for a slug that no hub can have.
pub fn named(name: &str) -> Option<Request<Hub>> {
    let by = if name.bytes().all(|byte| byte.is_ascii_digit()) { "id" } else { "url" };
    Request::get_segments(&["group", by, name])
}

pub fn members(hub: i64, paging: Paging) -> Request<Page<User>> {
    Request::get(format!("/group/id/{hub}/users")).paged(paging)
}

pub fn wall(hub: i64, paging: Paging) -> Request<Page<Post>> {
    Request::get(format!("/wall/group/{hub}/list")).paged(paging)
}

pub fn news(hub: i64, paging: Paging) -> Request<Page<Article>> {
    Request::get(format!("/articles/group/{hub}/news")).paged(paging)
}

pub fn events(hub: i64, order: Option<Order>, paging: Paging) -> Request<Page<Event>> {
    Request::get(format!("/events/list/group/{hub}")).query("order", order).paged(paging)
}

/// HubID may not heed the time, so what comes must be filtered too.
pub fn events_after(hub: i64, start: Option<Time>, paging: Paging) -> Request<Page<Event>> {
    let start = start.map(|start| (start - Event::DISORDER).seconds()).filter(|seconds| *seconds > 0);
    events(hub, Some(Order::Asc), paging).query("startTime", start)
}

pub fn event(id: i64) -> Request<EventInFull> {
    Request::get(format!("/event/{id}"))
}

pub fn pavilions(title: Option<&str>, territory: Option<&str>, paging: Paging) -> Request<Page<Pavilion>> {
    Request::get("/v2/pavilions/list").query("title", title).query("territory", territory).paged(paging)
}

pub fn pavilion(id: i64) -> Request<PavilionInFull> {
    Request::get(format!("/pavilions/{id}"))
}

pub fn feed<T>(name: FeedName) -> Request<Feed<T>> {
    Request::get(format!("/zeke/{name}/all")).with(Auth::Public)
}
