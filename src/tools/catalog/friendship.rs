//! Sending and answering friend requests.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, Principal, Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::people::{self, NewFriendRequest};

pub struct SendFriendRequest;

#[derive(Deserialize, JsonSchema)]
pub struct Invitation {
    /// From hubid_search.
    #[schemars(range(min = 1))]
    user_id: Option<HubId>,
    #[schemars(email)]
    email: Option<String>,
    #[schemars(length(min = 4, max = 500))]
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Invited {
    sent: bool,
}

impl Tool for SendFriendRequest {
    const ABOUT: About =
        About::new("hubid_send_friend_request", "Send a friend request", Scope::HubidWrite, Kind::Write)
            .describe("Ask someone to be the caller's friend. Give user_id or email.")
            .ids_from("hubid_search")
            .shown_by("hubid_list_friend_requests, with direction outgoing,");
    type Input = Invitation;
    type Output = Invited;

    fn check(_: Principal, input: &Invitation) -> Result<(), ToolError> {
        match (input.user_id, &input.email) {
            (None, None) => Err(ToolError::bad_argument("user_id", "is required, unless email is given")),
            _ => Ok(()),
        }
    }

    async fn run(call: &Call, Invitation { user_id, email, message }: Invitation) -> Result<Invited, ToolError> {
        call.write(people::send_friend_request(&NewFriendRequest { id: user_id, email, message })).await?;
        Ok(Invited { sent: true })
    }
}

pub struct AnswerFriendRequest;

#[derive(Deserialize, JsonSchema)]
pub struct Answer {
    /// An item's id in hubid_list_friend_requests.
    #[schemars(range(min = 1))]
    request_id: HubId,
    /// False declines.
    accept: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Answered {
    request_id: HubId,
    accepted: bool,
}

impl Tool for AnswerFriendRequest {
    const ABOUT: About =
        About::new("hubid_answer_friend_request", "Answer a friend request", Scope::HubidWrite, Kind::Destructive)
            .describe("Accept or decline an incoming friend request.")
            .ids_from("hubid_list_friend_requests")
            .shown_by("hubid_list_friend_requests");
    type Input = Answer;
    type Output = Answered;

    async fn run(call: &Call, Answer { request_id, accept }: Answer) -> Result<Answered, ToolError> {
        call.write(people::answer_friend_request(request_id, accept)).await?;
        Ok(Answered { request_id, accepted: accept })
    }
}
