//! Profiles and friends.

use schemars::JsonSchema;
use serde::de::MapAccess;
use serde::{Deserialize, Serialize};

use super::{Balance, Paging, Request};
use crate::domain::HubId;
use crate::upstream::{Lenient, Moment, Page, Reading};

shape! {
    /// All that is ever shown of another person. HubID also sends their email and bank details.
    pub struct User {
        id: HubId,
        name: String,
        first: String,
        last: String,
        url: String,
        location: String,
        picture: Picture,
        status: String,
        agent: bool,
        #[serde(skip)]
        profile: Kind,
    }
    tidy = |user| user.agent = Kind::is_agent(user.profile.take());
    bare = id: HubId;
    record = id;
}

shape! {
    /// Someone who is named inside something else.
    #[derive(Clone)]
    pub struct Person {
        id: HubId,
        name: String,
        agent: bool,
        #[serde(skip)]
        profile: Kind,
    }
    tidy = |person| person.agent = Kind::is_agent(person.profile.take());
    bare = id: HubId;
}

shape! {
    /// All that is read of a `profile`.
    #[derive(Clone)]
    pub struct Kind {
        profile_type: String,
    }
}

impl Kind {
    /// Never `false`: an agent that nobody has claimed may lack the mark.
    fn is_agent(kind: Option<Self>) -> Option<bool> {
        (kind?.profile_type? == "bot").then_some(true)
    }
}

shape! {
    /// The caller's own profile.
    pub struct Me {
        email: String,
        ven_balance: Balance,
        memberships: Vec<String>,
        status_info as "statusInfo": StatusInfo,
        is_merchant: bool,
        ..user: User,
    }
}

shape! {
    pub struct StatusInfo {
        message: String,
        timestamp: Moment,
    }
}

shape! {
    pub struct FriendRequest {
        message: String,
        ..user: User,
    }
    record = user.id;
}

shape! {
    pub struct Sizes {
        thumbnail: String,
    }
}

/// The URL of a thumbnail.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Picture(String);

impl Lenient for Picture {
    fn from_text(url: &str) -> Option<Self> {
        String::from_text(url).map(Self)
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        Ok(Sizes::from_object(object)?.found().and_then(|sizes| sizes.thumbnail).map(Self).into())
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[default]
    Incoming,
    Outgoing,
}

pub fn me() -> Request<Me> {
    Request::get("/user")
}

pub fn user(id: HubId) -> Request<User> {
    Request::get(format!("/user/{id}"))
}

pub fn search(text: &str, paging: Paging) -> Request<Page<User>> {
    Request::get("/users/search").query("search", Some(text)).paged(paging)
}

pub fn friends(name: Option<&str>, paging: Paging) -> Request<Page<User>> {
    Request::get("/friends").query("name", name).paged(paging)
}

pub fn friend_requests(direction: Direction, paging: Paging) -> Request<Page<FriendRequest>> {
    Request::get(match direction {
        Direction::Incoming => "/v2/friends/requests",
        Direction::Outgoing => "/v2/friends/pending",
    })
    .paged(paging)
}
