//! Writing private messages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::messages::{self, NewThread};

#[derive(Serialize, JsonSchema)]
pub struct Sent {
    #[serde(skip_serializing_if = "Option::is_none")]
    thread_id: Option<i64>,
    sent: bool,
}

pub struct Start;

impl Tool for Start {
    const ABOUT: About = About::new("messages_send", "Start a conversation", Scope::MessagesSend, Kind::Write)
        .describe("Start a new private conversation. To answer in an existing one, use messages_reply.")
        .with_optional_key()
        .ids_from("hubid_search")
        .shown_by("messages_list, with box sent,");
    type Input = NewThread;
    type Output = Sent;

    async fn run(call: &Call, input: NewThread) -> Result<Sent, ToolError> {
        Ok(Sent { thread_id: call.write(messages::start(&input)).await?.thread_id(), sent: true })
    }
}

pub struct Reply;

#[derive(Deserialize, JsonSchema)]
pub struct NewReply {
    /// An item's thread in messages_list.
    #[schemars(range(min = 1))]
    thread_id: i64,
    #[schemars(length(min = 1, max = 10_000))]
    content: String,
}

impl Tool for Reply {
    const ABOUT: About = About::new("messages_reply", "Reply in a conversation", Scope::MessagesSend, Kind::Write)
        .describe("Add a message to a private conversation, for everyone in it.")
        .with_optional_key()
        .ids_from("messages_list")
        .shown_by("messages_get_thread");
    type Input = NewReply;
    type Output = Sent;

    async fn run(call: &Call, input: NewReply) -> Result<Sent, ToolError> {
        call.write(messages::reply(input.thread_id, &input.content)).await?;
        Ok(Sent { thread_id: Some(input.thread_id), sent: true })
    }
}
