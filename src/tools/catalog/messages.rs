//! Private messages and alerts.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::messages::{self, Alert, AlertFilter, Mailbox, Message, Thread};

pub struct List;

#[derive(Deserialize, JsonSchema)]
pub struct WhichThreads {
    #[serde(default, rename = "box")]
    mailbox: Mailbox,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for List {
    const ABOUT: About = About::new("messages_list", "List conversations", Scope::MessagesRead, Kind::Read)
        .describe(
            "The caller's private conversations, each with its last message. To read one, use messages_get_thread.",
        )
        .with_untrusted_text()
        .tried_with(&[Trial::with(r#"{"box":"all"}"#)]);
    type Input = WhichThreads;
    type Output = Page<Thread>;

    async fn run(call: &Call, input: WhichThreads) -> Result<Page<Thread>, ToolError> {
        call.read(messages::threads(input.mailbox, input.paging)).await
    }
}

pub struct GetThread;

#[derive(Deserialize, JsonSchema)]
pub struct WhichThread {
    /// An item's thread in messages_list.
    #[schemars(range(min = 1))]
    thread_id: i64,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for GetThread {
    const ABOUT: About = About::new("messages_get_thread", "Read a conversation", Scope::MessagesRead, Kind::Read)
        .describe("The messages of one private conversation.")
        .with_untrusted_text()
        .ids_from("messages_list")
        .tried_with(&[Trial::borrowing("thread_id", "messages_list", "/items/0/thread")]);
    type Input = WhichThread;
    type Output = Page<Message>;

    async fn run(call: &Call, input: WhichThread) -> Result<Page<Message>, ToolError> {
        call.read(messages::thread(input.thread_id, input.paging)).await
    }
}

pub struct ListAlerts;

#[derive(Deserialize, JsonSchema)]
pub struct WhichAlerts {
    #[serde(default)]
    filter: AlertFilter,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListAlerts {
    const ABOUT: About = About::new("messages_list_alerts", "List alerts", Scope::MessagesRead, Kind::Read)
        .describe("The caller's notifications. For messages from people, use messages_list.")
        .with_untrusted_text()
        .tried_with(&[Trial::with(r#"{"filter":"all"}"#)]);
    type Input = WhichAlerts;
    type Output = Page<Alert>;

    async fn run(call: &Call, input: WhichAlerts) -> Result<Page<Alert>, ToolError> {
        call.read(messages::alerts(input.filter, input.paging)).await
    }
}
