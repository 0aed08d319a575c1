//! Reads one list, page by page.

use std::collections::HashSet;

use futures_util::future::join_all;

use super::gap::Gap;
use super::gathered::Gathered;
use super::outline::{Need, Outline};
use super::reader::{MAX_AT_ONCE, Reader};
use super::window::Window;
use crate::upstream::hubid::{Paging, Request};
use crate::upstream::{Counts, Page, Record};

/// What is asked for. A server that allows fewer shows that in its first page.
pub const PAGE_SIZE: usize = 50;

/// What to read of one list.
pub struct Scan<'a, T> {
    route: Box<dyn Fn(Paging) -> Request<Page<T>> + Send + Sync + 'a>,
    need: Need,
    start: usize,
    is_usually_whole: bool,
    pages_at_once: usize,
    keeps: Box<dyn Fn(&T) -> bool + Send + Sync + 'a>,
    has_enough: Box<dyn Fn(usize) -> bool + Send + Sync + 'a>,
}

impl<'a, T: Record> Scan<'a, T> {
    /// All of a route's list.
    pub fn of(route: impl Fn(Paging) -> Request<Page<T>> + Send + Sync + 'a) -> Self {
        Self {
            route: Box::new(route),
            need: Need::Within(Window::default()),
            start: 0,
            is_usually_whole: false,
            pages_at_once: MAX_AT_ONCE,
            keeps: Box::new(|_| true),
            has_enough: Box::new(|_| false),
        }
    }

    pub fn within(self, window: Window) -> Self {
        Self { need: Need::Within(window), ..self }
    }

    /// At least the `count` items from a rank, or else the latest. [`Gathered::ranked`] gives their ranks.
    pub fn run_of(self, from: Option<usize>, count: usize) -> Self {
        Self { need: Need::Run { from, count }, ..self }
    }

    /// Goes on from an earlier scan's [`Gathered::unread_from`].
    pub fn resuming_at(self, start: usize) -> Self {
        Self { start, ..self }
    }

    /// For a route that is not known to take paging: it is sent none unless its reply looks like a page.
    pub fn usually_whole(self) -> Self {
        Self { is_usually_whole: true, ..self }
    }

    pub fn keeping(self, keeps: impl Fn(&T) -> bool + Send + Sync + 'a) -> Self {
        Self { keeps: Box::new(keeps), ..self }
    }

    /// Stops, with a gap, once this holds of the number of items kept.
    pub fn until(self, has_enough: impl Fn(usize) -> bool + Send + Sync + 'a) -> Self {
        // Pages that are read past that point are wasted.
        Self { has_enough: Box::new(has_enough), pages_at_once: MAX_AT_ONCE / 2, ..self }
    }

    /// Fails only if the first page does. A later failure is a gap.
    pub async fn read(self, reader: &impl Reader) -> Result<Gathered<T>, Gap> {
        let paging = if self.is_usually_whole { Paging::default() } else { Paging::at(self.start, PAGE_SIZE) };
        let first = reader.read((self.route)(paging)).await?;
        Ok(self.read_on(first, reader).await)
    }

    /// Goes on from a first page that has been read already.
    pub async fn read_on(self, first: Page<T>, reader: &impl Reader) -> Gathered<T> {
        let mut progress = Progress::new(&self, first);
        let mut stopped = None;
        while stopped.is_none() {
            let Some(unread_from) = progress.outline.first_unread(self.need) else { break };
            if (self.has_enough)(progress.found.iter().filter(|(offset, _)| *offset < unread_from).count()) {
                stopped = Some(Gap::Spent);
                break;
            }
            let pages = progress.outline.next_pages(self.need, self.pages_at_once);
            let request = |page| (self.route)(Paging::at(progress.outline.offset_of(page), progress.outline.page_size));
            let reads: Vec<_> = pages.iter().map(|page| reader.read(request(*page))).collect();
            for (number, page) in pages.into_iter().zip(join_all(reads).await) {
                match page {
                    Ok(page) => progress.add(&self, number, page),
                    Err(gap) => stopped = Some(gap),
                }
            }
        }
        progress.finish(self.need, stopped)
    }
}

/// A scan under way.
struct Progress<T> {
    outline: Outline,
    counts: Counts,
    /// Whether the server ignored the paging, and gave the list from its start.
    is_whole: bool,
    seen: HashSet<i64>,
    found: Vec<(usize, T)>,
    gaps: Vec<Gap>,
}

impl<T: Record> Progress<T> {
    fn new(scan: &Scan<T>, first: Page<T>) -> Self {
        let Page { counts, received, .. } = first;
        let is_whole = match counts.total {
            Some(total) => received >= total,
            None if scan.is_usually_whole => received != Paging::DEFAULT_LIMIT,
            None => received > PAGE_SIZE,
        };
        let start = if is_whole || scan.is_usually_whole { 0 } else { scan.start };
        let end = if is_whole { Some(received) } else { counts.total };
        let outline = Outline { start, page_size: received.max(1), end, disorder: T::DISORDER, pages: [].into() };
        let mut progress = Self { outline, counts, is_whole, seen: [].into(), found: vec![], gaps: vec![] };
        progress.add(scan, 0, first);
        progress
    }

    fn add(&mut self, scan: &Scan<T>, number: usize, page: Page<T>) {
        let offset = self.outline.offset_of(number);
        if self.outline.end.is_some_and(|end| number > 0 && offset >= end) || !self.check(offset, &page) {
            return;
        }
        self.outline.pages.insert(number, page.items.iter().filter_map(T::time).collect());
        // With neither a time nor an id, nothing says which items are the latest.
        let has_no_rank = |item: &T| item.time().is_none() && item.id().is_none();
        let is_unranked =
            matches!(scan.need, Need::Run { .. }) && page.received > 1 && page.items.iter().any(has_no_rank);
        self.gaps.extend((page.any_unusable || is_unranked).then_some(Gap::Unreadable));
        let window = if let Need::Within(window) = scan.need { window } else { Window::default() };
        for (offset, item) in (offset..).zip(page.items) {
            if item.id().is_some_and(|id| !self.seen.insert(id)) {
                // An item came twice, so another may not have come at all.
                self.gaps.extend((!self.is_whole).then_some(Gap::Shifted));
            } else if offset >= scan.start && (scan.keeps)(&item) {
                match item.time().map_or(window.is_all_time().then_some(true), |time| Some(window.contains(time))) {
                    Some(true) => self.found.push((offset, item)),
                    Some(false) => {}
                    None => self.gaps.push(Gap::Unreadable),
                }
            }
        }
    }

    /// Learns from a page where the list ends, and says whether the page holds anything new.
    fn check(&mut self, offset: usize, page: &Page<T>) -> bool {
        let is_echo = !page.items.is_empty() && page.items.iter().all(|item| self.has_seen(item));
        let page_size = self.outline.page_size;
        let adds_up = match self.counts.total {
            _ if self.is_whole => true,
            Some(total) => {
                page.counts.total == Some(total) && page.received == total.saturating_sub(offset).min(page_size)
            }
            // A server that ignores the offset has more to give if it heeded the limit.
            None => !is_echo || page_size < PAGE_SIZE,
        };
        self.gaps.extend((!adds_up || (is_echo && self.counts.total.is_some())).then_some(Gap::Shifted));
        if is_echo || page.received == 0 {
            self.outline.end = Some(offset);
        } else if self.counts.total.is_none() && page.received < page_size {
            self.outline.end = Some(offset + page.received);
        }
        !is_echo
    }

    fn has_seen(&self, item: &T) -> bool {
        item.id().is_some_and(|id| self.seen.contains(&id))
    }

    fn finish(mut self, need: Need, stopped: Option<Gap>) -> Gathered<T> {
        let unread_from = self.outline.first_unread(need);
        self.gaps.extend(stopped.filter(|_| unread_from.is_some()));
        self.found.sort_by_key(|(offset, _)| *offset);
        Gathered {
            found: self.found,
            gaps: self.gaps,
            unread_from,
            counts: Counts { total: self.counts.total.or(self.outline.end), ..self.counts },
            order: self.outline.order(),
            is_run: matches!(need, Need::Run { .. }),
        }
    }
}
