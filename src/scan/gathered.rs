use std::cmp::Reverse;

use super::gap::Gap;
use super::outline::Order;
use crate::upstream::{Counts, Record};

/// What a scan read.
pub struct Gathered<T> {
    /// Each item with its offset, in the list's own order.
    pub found: Vec<(usize, T)>,
    pub gaps: Vec<Gap>,
    /// The first offset that was needed and not read.
    pub unread_from: Option<usize>,
    /// Those of the first page, and of the list before any filter.
    pub counts: Counts,
    pub(super) order: Option<Order>,
    /// Whether a run of the list was asked for, and not all that matches.
    pub is_run: bool,
}

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self { found: vec![], gaps: vec![], unread_from: None, counts: Counts::default(), order: None, is_run: false }
    }
}

impl<T: Record> Gathered<T> {
    pub fn in_order(self) -> Vec<T> {
        self.found.into_iter().map(|(_, item)| item).collect()
    }

    pub fn newest_first(self) -> Vec<T> {
        let mut items = self.in_order();
        items.sort_by_cached_key(|item| Reverse((item.time(), item.id())));
        items
    }

    pub fn oldest_first(self) -> Vec<T> {
        self.newest_first().into_iter().rev().collect()
    }

    /// How many items there are, read or not; and those read, oldest first, each with the number of older ones.
    pub fn ranked(self) -> (usize, Vec<(usize, T)>) {
        match (self.order.filter(|_| self.is_run), self.counts.total) {
            (Some(Order::OldestFirst), Some(total)) => (total, self.found),
            (Some(Order::NewestFirst), Some(total)) => {
                let rank = |(offset, item): (usize, T)| (total.saturating_sub(offset + 1), item);
                (total, self.found.into_iter().rev().map(rank).collect())
            }
            _ => (self.found.len(), self.oldest_first().into_iter().enumerate().collect()),
        }
    }
}
