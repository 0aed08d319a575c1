//! Lets parallel fetches of one public URL share a request. Nothing is kept once it has been answered.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use url::Url;

type Flight<T> = Shared<BoxFuture<'static, T>>;

/// Only those who wait for a fetch own it, so it is dropped when the last of them leaves.
pub struct Flights<T>(Mutex<HashMap<Url, WeakShared<BoxFuture<'static, T>>>>);

impl<T: Clone> Flights<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// The fetch of `url` that is under way, or else `fetch`.
    pub fn join(&self, url: Url, fetch: impl Future<Output = T> + Send + 'static) -> Flight<T> {
        let mut flights = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let under_way = flights.get(&url).and_then(WeakShared::upgrade).filter(|flight| flight.peek().is_none());
        under_way.unwrap_or_else(|| {
            let flight = fetch.boxed().shared();
            flights.retain(|_, flight| flight.upgrade().is_some());
            flights.extend(flight.downgrade().map(|flight| (url, flight)));
            flight
        })
    }
}
