//! Reading one conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::gather::{Bound, Gap, Gaps, Gatherer, Scan, Window};
use crate::tools::results::{Listing, Room, Shown};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Counts;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::messages::{self, Heading, Message};
use crate::upstream::hubid::people::Person;

/// Messages are what was asked for, so they may run longer than the texts of other lists.
const MESSAGES: Room = Room { text: 4000, ..Room::LIST };

pub struct GetThread;

#[derive(Deserialize, JsonSchema)]
pub struct WhichThread {
    #[schemars(range(min = 1))]
    thread_id: i64,
    since: Option<Bound>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Conversation {
    thread: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<Shown<String>>,
    participants: Shown<Vec<Person>>,
    /// The subject or the participants were cut.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(flatten)]
    messages: Listing<Message>,
}

impl Tool for GetThread {
    const ABOUT: About = About::new("messages_get_thread", "Read a conversation", Scope::MessagesRead, Kind::Read)
        .describe(
            "One conversation's messages, oldest first. With no offset, the latest; offset counts from the oldest. \
             To read all of it in one call, give since 2000-01-01.",
        )
        .ids_from("messages_list")
        .tried_with(&[Trial::borrowing("thread_id", "messages_list", "/items/0/thread")]);
    type Input = WhichThread;
    type Output = Conversation;

    async fn run(
        call: &Call,
        WhichThread { thread_id, since, paging }: WhichThread,
    ) -> Result<Conversation, ToolError> {
        let limit = paging.limit.or(since.is_none().then_some(Paging::DEFAULT_LIMIT));
        let scan = Scan::of(|paging| messages::thread(thread_id, paging));
        let scan = match limit.filter(|_| since.is_none()) {
            Some(limit) => scan.run_of(paging.offset, limit),
            None => scan.within(Window::since(since)),
        };
        let mut gaps = Gaps::default();
        let (total, ranked) = gaps.note("messages", scan.read(&Gatherer::new(call)).await).ranked();

        let mut heading = Heading::default();
        let mut wanted = Vec::new();
        for (rank, message) in ranked {
            let (its_heading, message) = message.split();
            heading.subject = its_heading.subject.or(heading.subject);
            heading.participants = its_heading.participants.or(heading.participants);
            if rank >= paging.offset.unwrap_or(0) {
                wanted.push((rank, message));
            }
        }
        let subject = heading.subject.map(|subject| Shown::within(&subject, Room::LIST));
        let participants = heading.participants.unwrap_or_else(|| senders(&wanted));
        let participants = Shown::within(&participants, Room { total: 2 * MESSAGES.text, ..MESSAGES });
        let room = MESSAGES.less(participants.size() + subject.as_ref().map_or(0, Shown::size)).for_page(limit);

        let messages = wanted.iter().map(|(_, message)| message);
        let count = limit.unwrap_or(usize::MAX);
        let mut advice = "Give a later since.";
        let (offset, items) = match paging.offset {
            Some(offset) => (offset, room.fill(messages.take(count))),
            None => {
                let latest: Vec<_> = room.fill(messages.rev().take(count)).into_iter().rev().collect();
                if let dropped @ 1.. = wanted.len().min(count) - latest.len() {
                    gaps.add(format_args!("{dropped} earlier messages"), [Gap::TooLong]);
                    advice = "For those, repeat the call with an earlier offset, and follow next_offset.";
                }
                (wanted.get(wanted.len() - latest.len()).map_or(0, |(rank, _)| *rank), latest)
            }
        };
        Ok(Conversation {
            thread: thread_id,
            truncated: participants.is_cut || subject.as_ref().is_some_and(|subject| subject.is_cut),
            subject,
            participants,
            messages: Listing {
                counts: Counts { total: Some(total), offset: Some(offset), limit },
                next_offset: Some(offset + items.len()).filter(|next| *next < total && !items.is_empty()),
                coverage: Some(gaps.coverage(advice)?),
                items,
            },
        })
    }
}

/// For a thread that names no participants.
fn senders(messages: &[(usize, Message)]) -> Vec<Person> {
    let mut senders: Vec<_> = messages.iter().filter_map(|(_, message)| message.sender.clone()).collect();
    senders.sort_by_key(|sender| sender.id);
    senders.dedup_by_key(|sender| sender.id);
    senders
}
