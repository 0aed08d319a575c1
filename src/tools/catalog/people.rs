//! Profiles and friends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, PrincipalKind, Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::people::{self, Direction, FriendRequest, Me, User};

pub struct GetProfile;

#[derive(Deserialize, JsonSchema)]
pub struct Whose {
    /// Leave out for the caller.
    #[schemars(range(min = 1))]
    user_id: Option<HubId>,
}

#[derive(Serialize, JsonSchema)]
pub struct Profile {
    #[serde(flatten)]
    person: Me,
    #[serde(skip_serializing_if = "Option::is_none")]
    principal: Option<PrincipalKind>,
}

impl Tool for GetProfile {
    const ABOUT: About = About::new("hubid_get_profile", "Get a profile", Scope::ProfileRead, Kind::Read)
        .describe(
            "The caller's own profile, with email, memberships and whether it is a member or an agent; or another \
             person's public profile. To find someone's id, use hubid_search.",
        )
        .with_untrusted_text()
        .ids_from("hubid_search");
    type Input = Whose;
    type Output = Profile;

    async fn run(call: &Call, input: Whose) -> Result<Profile, ToolError> {
        let caller = call.principal();
        Ok(match input.user_id.filter(|id| *id != caller.hubid) {
            None => Profile { person: call.read(people::me()).await?, principal: Some(caller.kind) },
            Some(id) => {
                Profile { person: Me { user: call.read(people::user(id)).await?, ..Me::default() }, principal: None }
            }
        })
    }
}

pub struct Search;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// A name or an email address.
    #[schemars(length(min = 3, max = 50))]
    search: String,
}

impl Tool for Search {
    const ABOUT: About = About::new("hubid_search", "Search for people", Scope::ProfileRead, Kind::Read)
        .describe("Find anyone on Hub Culture, and the user id that other tools take. For the caller's friends, use hubid_list_friends.")
        .with_untrusted_text().tried_with(&[Trial::borrowing("search", "hubid_get_profile", "/name")]);
    type Input = Query;
    type Output = Page<User>;

    async fn run(call: &Call, input: Query) -> Result<Page<User>, ToolError> {
        call.read(people::search(&input.search)).await
    }
}

pub struct ListFriends;

#[derive(Deserialize, JsonSchema)]
pub struct WhichFriends {
    /// Only friends with this in their name.
    #[schemars(length(min = 2, max = 250))]
    name: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListFriends {
    const ABOUT: About = About::new("hubid_list_friends", "List friends", Scope::ProfileRead, Kind::Read)
        .describe("The caller's friends, with their user ids. For anyone else, use hubid_search.")
        .with_untrusted_text();
    type Input = WhichFriends;
    type Output = Page<User>;

    async fn run(call: &Call, input: WhichFriends) -> Result<Page<User>, ToolError> {
        call.read(people::friends(input.name.as_deref(), input.paging)).await
    }
}

pub struct ListFriendRequests;

#[derive(Deserialize, JsonSchema)]
pub struct WhichRequests {
    #[serde(default)]
    direction: Direction,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListFriendRequests {
    const ABOUT: About =
        About::new("hubid_list_friend_requests", "List friend requests", Scope::ProfileRead, Kind::Read)
            .describe("Friend requests that wait for an answer. Each item is the other person.")
            .with_untrusted_text();
    type Input = WhichRequests;
    type Output = Page<FriendRequest>;

    async fn run(call: &Call, input: WhichRequests) -> Result<Page<FriendRequest>, ToolError> {
        call.read(people::friend_requests(input.direction, input.paging)).await
    }
}
