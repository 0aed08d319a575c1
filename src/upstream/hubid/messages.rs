//! Private messages and alerts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::people::User;
use super::{Paging, Request};
use crate::upstream::Page;
use crate::upstream::values::Moment;

shape! {
    /// What a thread and each of its messages both have.
    pub struct Heading {
        thread: i64,
        subject: String,
        creator: User,
        participants: Vec<User>,
        #[serde(skip)]
        threadsubject: String,
    }
    tidy = |heading| heading.subject = heading.subject.take().or(heading.threadsubject.take());
}

shape! {
    pub struct Thread {
        unread: bool,
        last: Moment,
        last_message as "lastMessage": LastMessage,
        ..heading: Heading,
    }
}

shape! {
    pub struct LastMessage {
        id: i64,
        content: String,
        timestamp: Moment,
    }
}

shape! {
    pub struct Message {
        id: i64,
        content: String,
        timestamp: Moment,
        sender: User,
        recipients: Vec<User>,
        ..heading: Heading,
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
        user: User,
    }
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

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema, strum::Display)]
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
    Request::get(format!("/v2/messages/thread/{mailbox}")).paged(paging)
}

pub fn thread(id: i64, paging: Paging) -> Request<Page<Message>> {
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
