//! Sending and answering friend requests.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::actions::Plan;
use crate::domain::{Audience, HubId, Party, Principal, Scope, ToolError};
use crate::tools::audiences::{addressee, check_addressee};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::{Request, lookups};

pub struct SendFriendRequest;

#[derive(Deserialize, JsonSchema)]
pub struct Invitation {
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

impl WriteTool for SendFriendRequest {
    const ABOUT: About =
        About::new("hubid_send_friend_request", "Send a friend request", Scope::HubidWrite, Kind::Write)
            .describe("Ask someone to be the caller's friend. Give user_id or email, not both.")
            .ids_from("hubid_search")
            .shown_by("hubid_list_friend_requests, with direction outgoing,")
            .shown_in(Card::Action);
    type Input = Invitation;
    type Output = Invited;

    fn check(sender: Principal, input: &Invitation) -> Result<(), ToolError> {
        check_addressee(sender, ("user_id", input.user_id), ("email", input.email.as_deref()))
    }

    async fn plan(call: &Call, input: &mut Invitation) -> Result<Plan, ToolError> {
        let person = addressee(call, input.user_id, input.email.as_deref()).await?;
        Ok(Plan::new("Send a friend request", "to", person.into()).addressed_by("email"))
    }

    async fn run(permit: &Permit, Invitation { message, .. }: Invitation) -> Result<Invited, ToolError> {
        let body = match &permit.audience().0[..] {
            [Party::Person { id, .. }] => json!({ "id": id, "message": message }),
            [Party::Address(email)] => json!({ "email": email, "message": message }),
            _ => return Err(ToolError::internal("a friend request is not for one person")),
        };
        permit.write::<()>(Request::with_body(Method::POST, "/friends", &body)).await?;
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

impl WriteTool for AnswerFriendRequest {
    const ABOUT: About =
        About::new("hubid_answer_friend_request", "Answer a friend request", Scope::HubidWrite, Kind::Destructive)
            .describe("Accept or decline an incoming friend request.")
            .ids_from("hubid_list_friend_requests")
            .shown_by("hubid_list_friend_requests")
            .shown_in(Card::Action);
    type Input = Answer;
    type Output = Answered;

    /// A friend request goes by the id of the person who sent it.
    async fn plan(call: &Call, &mut Answer { request_id, accept }: &mut Answer) -> Result<Plan, ToolError> {
        if accept {
            return Ok(Plan::new("Accept a friend request", "from", Audience::people([request_id])));
        }
        let name = call.read_if_quick(lookups::person(request_id)).await.and_then(|person| person.name());
        Ok(Plan::for_nobody(format!("Decline a friend request from HubID {request_id}")).with_fact("Person", name))
    }

    async fn run(permit: &Permit, Answer { request_id, accept }: Answer) -> Result<Answered, ToolError> {
        let method = if accept { Method::PUT } else { Method::DELETE };
        permit.write::<()>(Request::bodiless(method, format!("/friend/request/{request_id}"))).await?;
        Ok(Answered { request_id, accepted: accept })
    }
}
