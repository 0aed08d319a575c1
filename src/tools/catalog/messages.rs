//! The lists of conversations and of alerts.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Scope, ToolError};
use crate::tools::gather::{Bound, Gap, Gaps, Gatherer, Scan, Window};
use crate::tools::results::Listing;
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::messages::{self, Alert, AlertFilter, Mailbox, Thread};

pub struct List;

#[derive(Deserialize, JsonSchema)]
pub struct WhichThreads {
    #[serde(default, rename = "box")]
    mailbox: Mailbox,
    unread: Option<bool>,
    unanswered: Option<bool>,
    since: Option<Bound>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for List {
    const ABOUT: About = About::new("messages_list", "List conversations", Scope::MessagesRead, Kind::Read)
        .describe(
            "Private conversations, each with its last message. unread or unanswered (someone else wrote last) keeps \
             only those; since compares the last message.",
        )
        .tried_with(&[Trial::with(r#"{"box":"all"}"#), Trial::with(r#"{"unread":true}"#).labelled("unread")]);
    type Input = WhichThreads;
    type Output = Listing<Thread>;

    async fn run(call: &Call, input: WhichThreads) -> Result<Listing<Thread>, ToolError> {
        let WhichThreads { mailbox, since, paging, .. } = input;
        // Some clients fill in every argument, so `false` must not filter.
        let only_unread = input.unread == Some(true);
        let only_unanswered = input.unanswered == Some(true);
        if !only_unread && !only_unanswered && since.is_none() {
            return Ok(Listing::of_page(call.read(messages::threads(mailbox, paging)).await?, paging));
        }
        let scan = match mailbox {
            Mailbox::Inbox if only_unread => Scan::of(messages::unread_threads),
            _ => Scan::of(move |paging| messages::threads(mailbox, paging)),
        };
        let scan = scan.keeping(move |it| !only_unread || it.unread != Some(false));
        let gatherer = Gatherer::new(call);
        let mut gaps = Gaps::default();
        let mut threads = gaps.note("threads", scan.within(Window::since(since)).read(&gatherer).await).newest_first();
        // Only the inbox has a route for unread threads. Elsewhere each must say so itself.
        if only_unread && mailbox != Mailbox::Inbox {
            let unsaid = threads.extract_if(.., |thread| thread.unread.is_none()).count();
            gaps.add("which threads are unread", (unsaid > 0).then_some(Gap::Unreadable));
        }
        if only_unanswered {
            let unknown = threads.iter_mut().filter(|thread| thread.last_sender().is_none());
            let lookups: Vec<_> = unknown.map(|thread| look_up_last_message(&gatherer, thread)).collect();
            gaps.add("who wrote last", join_all(lookups).await.into_iter().filter_map(Result::err));
            threads.retain(|thread| thread.last_sender().is_some_and(|sender| sender != call.principal().hubid));
        }
        Ok(Listing::of_all(&threads, paging, gaps.coverage("Give a later since.")?))
    }
}

/// For a list that does not say who wrote last.
async fn look_up_last_message(gatherer: &Gatherer<'_>, thread: &mut Thread) -> Result<(), Gap> {
    let id = thread.heading.thread.ok_or(Gap::Unreadable)?;
    let mut latest = Scan::of(|paging| messages::thread(id, paging)).run_of(None, 1).read(gatherer).await?;
    latest.gaps.pop().map_or(Ok(()), Err)?;
    let (_, mut ranked) = latest.ranked();
    thread.last_message = ranked.pop().map(|(_, message)| message.split().1);
    thread.last_sender().map(drop).ok_or(Gap::Unreadable)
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
        .describe("The caller's notifications.")
        .tried_with(&[Trial::with(r#"{"filter":"all"}"#)]);
    type Input = WhichAlerts;
    type Output = Listing<Alert>;

    async fn run(call: &Call, WhichAlerts { filter, paging }: WhichAlerts) -> Result<Listing<Alert>, ToolError> {
        Ok(Listing::of_page(call.read(messages::alerts(filter, paging)).await?, paging))
    }
}
