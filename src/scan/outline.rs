//! Decides which pages of a list must still be read, from the times on those that have been.
//!
//! Nothing says how HubID sorts a route. A list counts as sorted only while every time seen so far agrees, and only
//! then is any page passed over.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::window::Window;
use crate::domain::Time;

/// Fewer times than this could be in order by chance.
const MIN_EVIDENCE: usize = 8;

/// Which items of a list are needed.
#[derive(Clone, Copy)]
pub enum Need {
    Within(Window),
    /// `count` items from a rank, where the oldest has rank 0. With no rank, the latest.
    Run {
        from: Option<usize>,
        count: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct Outline {
    /// The offset of page 0.
    pub start: usize,
    pub page_size: usize,
    /// The offset at which the list ends. A bare array does not say.
    pub end: Option<usize>,
    /// How far out of order the times in a sorted list may seem.
    pub disorder: Duration,
    /// The times on each page that has been read.
    pub pages: BTreeMap<usize, Vec<Time>>,
}

/// Unread pages that may hold something needed.
struct Stretch {
    pages: Range<usize>,
    /// Whether what is needed begins somewhere within, and not at its start.
    needs_seeking: bool,
}

impl Outline {
    pub fn offset_of(&self, page: usize) -> usize {
        self.start.saturating_add(page.saturating_mul(self.page_size))
    }

    pub fn order(&self) -> Option<Order> {
        let times = || self.pages.values().flatten().copied();
        let oldest_first = rises(times(), self.disorder);
        let newest_first = rises(times().rev(), self.disorder);
        let order = if oldest_first { Order::OldestFirst } else { Order::NewestFirst };
        (oldest_first != newest_first && times().count() >= MIN_EVIDENCE).then_some(order)
    }

    /// The offset of the first page that is needed and unread.
    pub fn first_unread(&self, need: Need) -> Option<usize> {
        self.stretches(need).first().map(|stretch| self.offset_of(stretch.pages.start))
    }

    /// The pages to read next, `most` at most. None, when all that is needed has been read.
    pub fn next_pages(&self, need: Need, most: usize) -> Vec<usize> {
        let stretches = self.stretches(need);
        if let Some(Stretch { pages, needs_seeking: true }) = stretches.first() {
            // What is wanted is usually recent, so the far end is tried before the middle.
            return vec![if self.pages.len() < 3 { pages.end - 1 } else { pages.start.midpoint(pages.end - 1) }];
        }
        // While any page may turn out to be the last one needed, each round reads only as many as have been read.
        let is_open_ended = matches!(need, Need::Within(window) if !window.is_all_time() && self.order().is_some());
        let most = if is_open_ended || self.end.is_none() { most.min(self.pages.len()) } else { most };
        stretches.into_iter().flat_map(|stretch| stretch.pages).take(most).collect()
    }

    fn stretches(&self, need: Need) -> Vec<Stretch> {
        let order = self.order();
        let page_count = self.end.map_or(usize::MAX, |end| end.saturating_sub(self.start).div_ceil(self.page_size));
        let followers =
            self.pages.iter().skip(1).map(|(page, times)| (*page, times.first())).chain([(page_count, None)]);
        let between_read_pages =
            self.pages.iter().zip(followers).filter_map(|((page, times), (next_page, following))| {
                let mut pages = page + 1..next_page.min(page_count);
                let mut needs_seeking = false;
                match (need, order, self.end) {
                    (Need::Within(window), Some(order), _) => {
                        let place = |time: Option<&Time>| time.map(|time| self.place(*time, window, order));
                        if place(times.last()) == Some(Place::After) || place(following) == Some(Place::Before) {
                            return None;
                        }
                        needs_seeking = place(times.last()) == Some(Place::Before) && self.end.is_some();
                    }
                    (Need::Run { from, count }, Some(order), Some(total)) => {
                        let run = self.pages_of_run(from, count, order, total);
                        pages = pages.start.max(run.start)..pages.end.min(run.end);
                    }
                    _ => {}
                }
                (!pages.is_empty()).then_some(Stretch { pages, needs_seeking })
            });
        between_read_pages.collect()
    }

    fn place(&self, time: Time, window: Window, order: Order) -> Place {
        let is_older = window.starts_after(time + self.disorder);
        let is_newer = window.ends_before(time - self.disorder);
        match (order, is_older, is_newer) {
            (Order::OldestFirst, true, _) | (Order::NewestFirst, _, true) => Place::Before,
            (Order::OldestFirst, _, true) | (Order::NewestFirst, true, _) => Place::After,
            _ => Place::Within,
        }
    }

    fn pages_of_run(&self, from: Option<usize>, count: usize, order: Order, total: usize) -> Range<usize> {
        let first = from.unwrap_or(total.saturating_sub(count)).min(total);
        let end = (first + count).min(total);
        let offsets = if order == Order::OldestFirst { first..end } else { total - end..total - first };
        offsets.start / self.page_size..offsets.end.div_ceil(self.page_size)
    }
}

/// Where an item stands in a sorted list, against those in a window.
#[derive(PartialEq)]
enum Place {
    Before,
    Within,
    After,
}

fn rises(mut times: impl Iterator<Item = Time>, disorder: Duration) -> bool {
    let mut latest = Time::from_millis(i64::MIN);
    times.all(|time| {
        latest = latest.max(time);
        time + disorder >= latest
    })
}
