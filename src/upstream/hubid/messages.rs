//! Private messages and alerts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::people::Person;
use super::{Paging, Request};
use crate::domain::HubId;
use crate::upstream::{Moment, Page};

shape! {
    /// What a thread and each of its messages both have.
    pub struct Heading {
        thread: i64,
        subject: String,
        creator: Person,
        participants: Vec<Person>,
        #[serde(skip)]
        threadsubject: String,
    }
    tidy = |heading| heading.subject = heading.subject.take().or(heading.threadsubject.take());
}

shape! {
    pub struct Thread {
        unread: bool,
        last: Moment,
        last_message as "lastMessage": Message,
        // Hub Culture's SDK reads the last message from the top of the item.
        #[serde(skip)]
        sender: Person,
        #[serde(skip)]
        content: String,
        #[serde(skip)]
        timestamp: Moment,
        ..heading: Heading,
    }
    tidy = Thread::collect_last_message;
    record = heading.thread, last;
}

impl Thread {
    fn collect_last_message(&mut self) {
        let mut message = self.last_message.take().unwrap_or_default();
        message.sender = message.sender.or(self.sender.take());
        message.content = message.content.or(self.content.take());
        message.timestamp = message.timestamp.or(self.timestamp.take());
        self.last = self.last.take().or_else(|| message.timestamp.clone());
        let is_known = message.id.is_some() || message.sender.is_some() || message.content.is_some();
        self.last_message = is_known.then_some(message);
    }

    pub fn last_sender(&self) -> Option<HubId> {
        self.last_message.as_ref()?.sender.as_ref()?.id
    }
}

shape! {
    pub struct Message {
        id: i64,
        sender: Person,
        content: String,
        timestamp: Moment,
    }
}

shape! {
    /// A message as its thread lists it, with the thread's heading each time.
    pub struct HeadedMessage {
        id: i64,
        sender: Person,
        content: String,
        timestamp: Moment,
        ..heading: Heading,
    }
    record = id, timestamp;
}

impl HeadedMessage {
    pub fn split(self) -> (Heading, Message) {
        let Self { heading, id, sender, content, timestamp } = self;
        (heading, Message { id, sender, content, timestamp })
    }
}

shape! {
    pub struct Alert {
        id: i64,
        kind as "type": String,
        message: String,
        url: String,
        read: bool,
        timestamp: Moment,
        user: Person,
    }
    record = id, timestamp;
}

shape! {
    pub struct Started {
        thread: StartedThread,
        id: i64,
    }
}

shape! {
    pub struct StartedThread {
        thread: i64,
    }
    bare = thread: i64;
}

impl Started {
    pub fn thread_id(self) -> Option<i64> {
        self.thread.and_then(|thread| thread.thread).or(self.id)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mailbox {
    #[default]
    Inbox,
    Sent,
    All,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AlertFilter {
    #[default]
    Unread,
    Read,
    All,
}

pub fn threads(mailbox: Mailbox, paging: Paging) -> Request<Page<Thread>> {
    let kind = (mailbox != Mailbox::All).then_some("messages");
    Request::get(format!("/v2/messages/thread/{mailbox}")).query("type", kind).paged(paging)
}

/// Those of the inbox.
pub fn unread_threads(paging: Paging) -> Request<Page<Thread>> {
    Request::get("/v2/messages/thread/inbox/unread").paged(paging)
}

pub fn thread(id: i64, paging: Paging) -> Request<Page<HeadedMessage>> {
    Request::get(format!("/v2/messages/thread/{id}")).paged(paging)
}

pub fn alerts(filter: AlertFilter, paging: Paging) -> Request<Page<Alert>> {
    Request::get(match filter {
        AlertFilter::Unread => "/v2/alerts/unread",
        AlertFilter::Read => "/v2/alerts/read",
        AlertFilter::All => "/v2/alerts",
    })
    .paged(paging)
}
