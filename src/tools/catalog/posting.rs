//! Posting in a hub.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::actions::Plan;
use crate::domain::{Audience, Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::Request;
use crate::upstream::hubid::hubs::Post;

pub struct PostDiscussion;

#[derive(Deserialize, JsonSchema)]
pub struct NewPost {
    #[schemars(range(min = 1))]
    hub_id: i64,
    #[schemars(length(min = 1, max = 5000))]
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Posted {
    posted: bool,
    #[serde(flatten)]
    post: Post,
}

impl WriteTool for PostDiscussion {
    const ABOUT: About = About::new("hubs_post_discussion", "Post in a hub", Scope::HubsWrite, Kind::Write)
        .describe("Post on a hub's wall, for all its members to see. To write to certain people, use messages_send.")
        .with_optional_key()
        .ids_from("hubs_list")
        .shown_by("hubs_read_discussions")
        .shown_in(Card::Action);
    type Input = NewPost;
    type Output = Posted;

    async fn plan(_: &Call, input: &mut NewPost) -> Result<Plan, ToolError> {
        Ok(Plan::new("Post", "in", Audience::hub(input.hub_id)).named_by(&[Scope::HubsRead]))
    }

    async fn run(permit: &Permit, NewPost { hub_id, message }: NewPost) -> Result<Posted, ToolError> {
        let path = format!("/wall/group/{hub_id}/add");
        let post = permit.write(Request::with_body(Method::POST, path, &json!({ "message": message }))).await?;
        Ok(Posted { posted: true, post })
    }
}
