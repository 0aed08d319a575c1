//! Posting in a hub.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::hubs::{self, Post};

pub struct PostDiscussion;

#[derive(Deserialize, JsonSchema)]
pub struct NewPost {
    /// From hubs_list.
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

impl Tool for PostDiscussion {
    const ABOUT: About = About::new("hubs_post_discussion", "Post in a hub", Scope::HubsWrite, Kind::Write)
        .describe("Post on a hub's wall, for all its members to see. To write to certain people, use messages_send.")
        .with_optional_key()
        .ids_from("hubs_list")
        .shown_by("hubs_read_discussions");
    type Input = NewPost;
    type Output = Posted;

    async fn run(call: &Call, input: NewPost) -> Result<Posted, ToolError> {
        Ok(Posted { posted: true, post: call.write(hubs::post(input.hub_id, &input.message)).await? })
    }
}
