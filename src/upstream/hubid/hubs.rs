//! Hubs and what they hold, and the public feeds.

use schemars::JsonSchema;
use serde::de::{MapAccess, SeqAccess};
use serde::{Deserialize, Serialize};

use super::people::User;
use super::request::Auth;
use super::{Paging, Request};
use crate::upstream::values::Moment;
use crate::upstream::{Amount, Feed, Lenient, Page, Reading};

shape! {
    pub struct Hub {
        id: i64,
        name: String,
        description: String,
        url: String,
        timezone: String,
        price: Amount,
        privacy: String,
    }
}

shape! {
    pub struct Post {
        id: i64,
        message: String,
        timestamp: Moment,
        user: User,
    }
}

shape! {
    pub struct Article {
        id: i64,
        title: String,
        content: String,
        thumb: Thumb,
        user: User,
        url: String,
        timestamp: Moment,
    }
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
        description: String,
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
        message: String,
        image: String,
        is_private: bool,
        created_by_user: User,
        ..pavilion: Pavilion,
    }
}

shape! {
    pub struct StoreItem {
        id: i64,
        name: String,
        description: String,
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
        Some(Self::Text(text.into()))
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

pub fn mine() -> Request<Page<Hub>> {
    Request::get("/user/hubs")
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

/// Hub 0 means every hub.
pub fn events(hub: i64, order: Option<Order>, paging: Paging) -> Request<Page<Event>> {
    Request::get(format!("/events/list/group/{hub}")).query("order", order).paged(paging)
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
