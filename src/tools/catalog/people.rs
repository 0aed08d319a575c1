//! Profiles and friends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, PrincipalKind, Scope, ToolError};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::people::{self, Direction, FriendRequest, Me, User};

pub struct GetProfile;

#[derive(Deserialize, JsonSchema)]
pub struct Whose {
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
        .describe("Who the caller is: id, email, status, member or agent. With user_id, another's public profile.")
        .ids_from("hubid_search");
    type Input = Whose;
    type Output = Shown<Profile>;

    async fn run(call: &Call, input: Whose) -> Result<Shown<Profile>, ToolError> {
        let caller = call.principal();
        let mut profile = match input.user_id.filter(|id| *id != caller.hubid) {
            None => Profile { person: call.read(people::me()).await?, principal: Some(caller.kind) },
            Some(id) => {
                Profile { person: Me { user: call.read(people::user(id)).await?, ..Me::default() }, principal: None }
            }
        };
        profile.person.ven_balance.take_if(|_| !call.has_scope(Scope::VenRead));
        Ok(Shown::whole(profile))
    }
}

pub struct ListFriends;

#[derive(Deserialize, JsonSchema)]
pub struct WhichFriends {
    #[schemars(length(min = 2, max = 250))]
    name: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListFriends {
    const ABOUT: About = About::new("hubid_list_friends", "List friends", Scope::ProfileRead, Kind::Read)
        .describe("The caller's friends, or those with name in their name.");
    type Input = WhichFriends;
    type Output = Listing<User>;

    async fn run(call: &Call, WhichFriends { name, paging }: WhichFriends) -> Result<Listing<User>, ToolError> {
        Ok(Listing::of_page(call.read(people::friends(name.as_deref(), paging)).await?, paging))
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
            .describe("Friend requests that wait for an answer. Each item is the other person.");
    type Input = WhichRequests;
    type Output = Listing<FriendRequest>;

    async fn run(call: &Call, WhichRequests { direction, paging }: WhichRequests) -> Result<Self::Output, ToolError> {
        Ok(Listing::of_page(call.read(people::friend_requests(direction, paging)).await?, paging))
    }
}
