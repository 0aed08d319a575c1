//! Client ID metadata documents: a client whose id is the https URL of its own description.
//!
//! Anyone can make us fetch a URL of their choice, so each fetch is fenced in, and no setting moves the fence.

mod address;
mod document;
mod error;
mod fetch;
#[cfg(test)]
mod tests;
mod url;

use std::net::IpAddr;
use std::sync::Arc;

use moka::future::Cache;
use moka::policy::EvictionPolicy;
use tokio::sync::Semaphore;

pub use self::url::DocumentUrl;
pub use document::Document;
pub use error::DocumentError;
pub use fetch::{Internet, Network, fetch};

use crate::auth::limits::{Limit, Limiter};
use crate::context::Context;
use crate::domain::Time;

/// Each is at most 64 KiB.
const MAX_CACHED: u64 = 256;

#[derive(Clone)]
struct Kept {
    document: Arc<Document>,
    until: Time,
}

pub struct Documents {
    cx: Arc<Context>,
    limiter: Arc<Limiter>,
    network: Arc<dyn Network>,
    cache: Cache<String, Kept>,
    fetching: Semaphore,
}

impl Documents {
    pub fn new(cx: Arc<Context>, limiter: Arc<Limiter>, network: Arc<dyn Network>) -> Self {
        let fetching = Semaphore::new(cx.settings.concurrent_document_fetches as usize);
        // By default a full cache turns newcomers away, and entries that have run out would keep it full.
        let cache = Cache::builder().max_capacity(MAX_CACHED).eviction_policy(EvictionPolicy::lru()).build();
        Self { cx, limiter, network, cache, fetching }
    }

    /// Requests for one URL share a fetch. No failure is cached: the draft forbids it.
    pub async fn get(&self, url: &DocumentUrl, asker: IpAddr) -> Result<Arc<Document>, DocumentError> {
        if self.cache.get(url.id()).await.is_some_and(|kept| self.cx.now() >= kept.until) {
            self.cache.invalidate(url.id()).await;
        }
        let kept = self.cache.try_get_with_by_ref(url.id(), self.fetch_within_caps(url, asker)).await;
        kept.map_or_else(|error| Err((*error).clone()), |kept| Ok(kept.document)).or_else(|error| {
            tracing::info!(host = url.host(), %error, "a client's document is not available");
            Document::pinned(url).map(Arc::new).ok_or(error)
        })
    }

    async fn fetch_within_caps(&self, url: &DocumentUrl, asker: IpAddr) -> Result<Kept, DocumentError> {
        let _permit = self.fetching.try_acquire().map_err(|_| DocumentError::Busy)?;
        self.limiter.take_exactly(Limit::DocumentFetches.of_address(asker)).await?;
        let longest = self.cx.settings.lifetimes.client_document;
        let (document, max_age) = fetch(&*self.network, url).await?;
        Ok(Kept { document: document.into(), until: self.cx.now() + max_age.unwrap_or(longest).min(longest) })
    }
}
