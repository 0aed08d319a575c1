//! Writing private messages, and marking a conversation as read.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::actions::Plan;
use crate::domain::{Audience, HubId, Party, Scope, ToolError};
use crate::tools::audiences::{Pages, read_pages};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::Request;
use crate::upstream::hubid::lookups::{self, Record};
use crate::upstream::hubid::messages::Started;

#[derive(Serialize, JsonSchema)]
pub struct Sent {
    #[serde(skip_serializing_if = "Option::is_none")]
    thread_id: Option<i64>,
    sent: bool,
}

pub struct Start;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewThread {
    /// User ids.
    #[schemars(length(min = 1, max = 20), inner(range(min = 1)))]
    recipients: Vec<HubId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 250))]
    subject: Option<String>,
    #[schemars(length(min = 1, max = 10_000))]
    content: String,
}

impl WriteTool for Start {
    const ABOUT: About = About::new("messages_send", "Start a conversation", Scope::MessagesSend, Kind::Write)
        .describe("Start a new private conversation. To answer in an existing one, use messages_reply.")
        .with_optional_key()
        .ids_from("hubid_search")
        .shown_by("messages_list, with box sent,")
        .shown_in(Card::Action);
    type Input = NewThread;
    type Output = Sent;

    async fn plan(call: &Call, input: &mut NewThread) -> Result<Plan, ToolError> {
        let audience = Audience::people(input.recipients.iter().copied()).without(call.principal().hubid);
        Ok(Plan::new("Send a message", "to", audience))
    }

    async fn run(permit: &Permit, input: NewThread) -> Result<Sent, ToolError> {
        let started: Started = permit.write(Request::with_body(Method::POST, "/messages/thread", &input)).await?;
        Ok(Sent { thread_id: started.thread_id(), sent: true })
    }
}

pub struct Reply;

#[derive(Deserialize, JsonSchema)]
pub struct NewReply {
    #[schemars(range(min = 1))]
    thread_id: i64,
    #[schemars(length(min = 1, max = 10_000))]
    content: String,
}

impl WriteTool for Reply {
    const ABOUT: About = About::new("messages_reply", "Reply in a conversation", Scope::MessagesSend, Kind::Write)
        .describe("Add a message to a private conversation, for everyone in it.")
        .with_optional_key()
        .ids_from("messages_list")
        .shown_by("messages_get_thread")
        .shown_in(Card::Action);
    type Input = NewReply;
    type Output = Sent;

    /// Every page is read, since someone may be named on one message alone.
    async fn plan(call: &Call, &mut NewReply { thread_id, .. }: &mut NewReply) -> Result<Plan, ToolError> {
        let Pages { pages, is_complete } = read_pages(call, || lookups::thread(thread_id), |_| false).await?;
        let named = pages.iter().flat_map(Record::people_in_thread).collect::<Audience>();
        let mut audience = named.without(call.principal().hubid);
        if audience.0.is_empty() {
            let why = "Hub Culture names nobody else in this conversation, so nothing was sent.";
            return Err(ToolError::NotFound(why.into()));
        }
        if !is_complete {
            let name = Some("Anyone in the part that could not be read".into());
            audience.0.push(Party::Unidentified { name, ordinal: 0 });
        }
        Ok(Plan::new(format!("Reply in conversation {thread_id}"), "to", audience)
            .named_by(&[Scope::MessagesRead])
            .with_fact("Conversation", pages.first().and_then(Record::thread_subject)))
    }

    /// A `PUT`, but it adds a message each time.
    async fn run(permit: &Permit, NewReply { thread_id, content }: NewReply) -> Result<Sent, ToolError> {
        let path = format!("/messages/thread/{thread_id}");
        permit.write::<()>(Request::with_body(Method::PUT, path, &json!({ "content": content }))).await?;
        Ok(Sent { thread_id: Some(thread_id), sent: true })
    }
}

pub struct MarkRead;

#[derive(Deserialize, JsonSchema)]
pub struct WhichThread {
    #[schemars(range(min = 1))]
    thread_id: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Marked {
    thread_id: i64,
    read: bool,
}

impl WriteTool for MarkRead {
    const ABOUT: About =
        About::new("messages_mark_read", "Mark a conversation as read", Scope::MessagesSend, Kind::IdempotentWrite)
            .describe("Mark a private conversation as read. Reading it does not.")
            .ids_from("messages_list")
            .shown_by("messages_list, with unread true,");
    type Input = WhichThread;
    type Output = Marked;

    async fn plan(call: &Call, &mut WhichThread { thread_id }: &mut WhichThread) -> Result<Plan, ToolError> {
        let thread = call.read_if_quick(first_message(thread_id)).await;
        Ok(Plan::for_nobody(format!("Mark conversation {thread_id} as read"))
            .with_fact("Conversation", thread.as_ref().and_then(Record::thread_subject))
            .one_at_a_time())
    }

    /// HubID's route may toggle, so it is called only for a thread that is unread just now.
    async fn run(permit: &Permit, WhichThread { thread_id }: WhichThread) -> Result<Marked, ToolError> {
        if is_unread(permit, thread_id).await? {
            let path = format!("/messages/tag/thread/{thread_id}/updateUnread");
            permit.write::<()>(Request::bodiless(Method::PUT, path)).await?;
        } else {
            // A wrong id is not among the unread either.
            permit.read(first_message(thread_id)).await?;
        }
        Ok(Marked { thread_id, read: true })
    }
}

fn first_message(thread_id: i64) -> Request<Record> {
    lookups::thread(thread_id).query("limit", Some(1))
}

async fn is_unread(call: &Call, thread_id: i64) -> Result<bool, ToolError> {
    let has_it = |page: &Record| page.ids("thread").is_some_and(|threads| threads.contains(&thread_id));
    let Pages { pages, is_complete } = read_pages(call, lookups::unread_threads, has_it).await?;
    let is_listed = pages.iter().any(has_it);
    let is_all_read = is_complete && pages.iter().all(|page| page.ids("thread").is_some());
    if is_listed || is_all_read { Ok(is_listed) } else { Err(call.unreadable()) }
}
