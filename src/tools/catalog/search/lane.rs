//! Searches through sources of one kind, the caller's threads or their hubs' walls, and keeps its place among them.

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::hit::{Hit, Kind, Wanted};
use crate::domain::HubId;
use crate::tools::gather::{Gap, Gaps, Gathered, Gatherer, Scan, Window};
use crate::upstream::Record;
use crate::upstream::hubid::hubs::{self, Post};
use crate::upstream::hubid::messages::{self, Mailbox, Message, Thread};

/// Listing sources stops early enough to leave requests for reading some.
const RESERVED_REQUESTS: usize = 3 * Gatherer::MAX_AT_ONCE;

/// What is still to be searched. The default is nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Place {
    /// The offset in the list of sources, and the id that stood there, if that is known.
    next: Option<(usize, Option<i64>)>,
    /// Sources that were begun, each with the offset to go on from.
    begun: Vec<(i64, usize)>,
}

impl Place {
    pub fn start() -> Self {
        Self { next: Some((0, None)), begun: Vec::new() }
    }

    pub fn is_end(&self) -> bool {
        self.next.is_none() && self.begun.is_empty()
    }
}

#[derive(Default)]
pub struct Searched {
    pub hits: Vec<Hit>,
    pub gaps: Gaps,
    pub rest: Place,
}

pub struct Lane<'a> {
    pub gatherer: &'a Gatherer<'a>,
    pub wanted: &'a Wanted,
    pub caller: HubId,
}

impl Lane<'_> {
    pub async fn search_threads(&self, place: Place) -> Searched {
        let threads = Scan::of(|paging| messages::threads(Mailbox::All, paging));
        // A thread that went on after `until` may still hold a match.
        let window = Window { until: None, ..self.wanted.window };
        self.search(Kind::Message, threads.within(window).keeping(|it| self.may_hold_a_match(it)), place).await
    }

    pub async fn search_hubs(&self, place: Place) -> Searched {
        self.search(Kind::Post, Scan::of(hubs::mine).usually_whole(), place).await
    }

    /// A thread need not list the caller, nor anyone at all.
    fn may_hold_a_match(&self, thread: &Thread) -> bool {
        let (Some(sender), Some(participants)) = (self.wanted.sender, &thread.heading.participants) else {
            return true;
        };
        let mut people = participants.iter().chain(&thread.heading.creator);
        participants.is_empty()
            || [Some(self.caller), thread.last_sender()].contains(&Some(sender))
            || people.any(|person| person.id == Some(sender))
    }

    async fn search<T: Record>(&self, kind: Kind, sources: Scan<'_, T>, place: Place) -> Searched {
        let mut searched = Searched::default();
        let listed = self.list(kind, sources, place.next, &mut searched).await;
        let mut begun = place.begun.into_iter();
        let mut listed = listed.into_iter();

        // A source is taken only when it can be begun, so what stays behind is where the next call starts.
        let queue = std::iter::from_fn(|| {
            (self.gatherer.requests_left() > 0)
                .then(|| begun.next().or_else(|| listed.next().map(|(_, id)| (id, 0))))?
        });
        let reads = stream::iter(queue).map(|(id, offset)| self.search_source(kind, id, offset));
        let read: Vec<Searched> = reads.buffer_unordered(Gatherer::MAX_AT_ONCE).collect().await;
        for source in read {
            searched.hits.extend(source.hits);
            searched.gaps.absorb(source.gaps);
            searched.rest.begun.extend(source.rest.begun);
        }
        searched.rest.begun.extend(begun);
        if let Some((offset, id)) = listed.next() {
            searched.rest.next = Some((offset, Some(id)));
        }
        if !searched.rest.is_end() {
            searched.gaps.add(format_args!("the other {kind}s"), [self.gatherer.why_stopped()]);
        }
        searched
    }

    /// The next sources, each with its offset in their list.
    async fn list<T: Record>(
        &self,
        kind: Kind,
        sources: Scan<'_, T>,
        next: Option<(usize, Option<i64>)>,
        searched: &mut Searched,
    ) -> Vec<(usize, i64)> {
        let Some((offset, expected)) = next else { return Vec::new() };
        let sources = sources.until(|found| found.max(RESERVED_REQUESTS) >= self.gatherer.requests_left());
        let part = format!("{kind}s");
        let (found, paused_at) = self.read_from(offset, sources, &part, &mut searched.gaps).await;
        searched.rest.next = paused_at.map(|offset| (offset, None));
        if expected.is_some() && paused_at != Some(offset) && expected != found.first().and_then(|(_, it)| it.id()) {
            searched.gaps.add(&part, [Gap::Shifted]);
        }
        let mut listed: Vec<_> =
            found.into_iter().filter_map(|(offset, source)| Some((offset, source.id()?))).collect();
        // One is held back, so that the next call can tell whether the list has shifted.
        if paused_at.is_some() && listed.len() > 1 {
            searched.rest.next = listed.pop().map(|(offset, id)| (offset, Some(id)));
        }
        listed
    }

    async fn search_source(&self, kind: Kind, id: i64, offset: usize) -> Searched {
        let mut searched = Searched::default();
        let part = format!("{kind} {id}");
        let window = self.wanted.window;
        let (written, paused_at): (Vec<_>, _) = match kind {
            Kind::Message => {
                let scan = Scan::of(|paging| messages::thread(id, paging)).within(window);
                let (found, paused_at) = self.read_from(offset, scan, &part, &mut searched.gaps).await;
                (found.into_iter().map(|(_, message)| message.split().1).collect(), paused_at)
            }
            Kind::Post => {
                let scan = Scan::of(|paging| hubs::wall(id, paging)).within(window);
                let (found, paused_at) = self.read_from(offset, scan, &part, &mut searched.gaps).await;
                (found.into_iter().map(|(_, post)| as_message(post)).collect(), paused_at)
            }
        };
        searched.hits.extend(written.into_iter().filter_map(|message| self.wanted.hit(kind, id, message)));
        searched.rest.begun.extend(paused_at.map(|offset| (id, offset)));
        searched
    }

    /// What a scan finds before it has to pause, and where that was. A pause is the cursor's to report.
    async fn read_from<T: Record>(
        &self,
        offset: usize,
        scan: Scan<'_, T>,
        part: &str,
        gaps: &mut Gaps,
    ) -> (Vec<(usize, T)>, Option<usize>) {
        let mut read = scan.resuming_at(offset).read(self.gatherer).await;
        let paused_at = match &mut read {
            Err(gap) if gap.is_pause() => return (Vec::new(), Some(offset)),
            Ok(Gathered { gaps, unread_from, .. }) if gaps.iter().any(Gap::is_pause) => {
                gaps.retain(|gap| !gap.is_pause());
                *unread_from
            }
            _ => None,
        };
        let mut found = gaps.note(part, read).found;
        found.retain(|(offset, _)| paused_at.is_none_or(|paused_at| *offset < paused_at));
        (found, paused_at)
    }
}

fn as_message(Post { id, message, timestamp, user }: Post) -> Message {
    Message { id, sender: user, content: message, timestamp }
}
