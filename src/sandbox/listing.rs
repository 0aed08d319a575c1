//! How HubID lists things. Little of it is known, so a test can choose.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The habits of HubID's paged routes.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// The order of threads, messages, alerts, posts, news, events and transactions. With none, a thread's messages
    /// come oldest first and the rest newest first. Events heed their `order` parameter unless they are unsorted.
    pub order: Option<Order>,
    /// A page has at most this many items, whatever its `limit` asks for.
    pub max_page: usize,
    /// Whether the list of events heeds `startTime`.
    pub heeds_start_time: bool,
}

impl Default for Listing {
    fn default() -> Self {
        Self { order: None, max_page: usize::MAX, heeds_start_time: true }
    }
}

/// Which way dated items are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    /// The latest is on the first page.
    NewestFirst,
    /// The latest is on the last page.
    OldestFirst,
    /// Shuffled, the same way for each page.
    Unsorted,
}

impl Order {
    /// `items` come oldest first.
    pub(super) fn arrange<T>(self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.into_iter().enumerate().collect();
        match self {
            Self::NewestFirst => items.reverse(),
            Self::OldestFirst => {}
            Self::Unsorted => {
                items.sort_by_cached_key(|(place, _)| BuildHasherDefault::<DefaultHasher>::new().hash_one(place))
            }
        }
        items.into_iter().map(|(_, item)| item).collect()
    }
}
