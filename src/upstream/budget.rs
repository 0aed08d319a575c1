//! The memory that the large replies in flight share.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

/// After unpacking.
pub const MAX_REPLY_BYTES: usize = 16 * 1024 * 1024;
/// A reply up to this size is not counted, so it never waits behind large ones.
pub const SMALL_REPLY_BYTES: usize = 256 * 1024;
const TOTAL_BYTES: usize = 4 * MAX_REPLY_BYTES;

pub struct Budget {
    bytes: Arc<Semaphore>,
    parsing: Mutex<()>,
}

/// Room for one reply, until this is dropped.
pub struct Reservation(OwnedSemaphorePermit);

impl Budget {
    pub fn new() -> Self {
        Self { bytes: Arc::new(Semaphore::new(TOTAL_BYTES)), parsing: Mutex::new(()) }
    }

    /// A reply takes at once all that it may need. Replies that took it bit by bit could all end up waiting for more.
    pub async fn reserve(&self, bytes: usize) -> Reservation {
        let permit = self.bytes.clone().acquire_many_owned(bytes.min(MAX_REPLY_BYTES) as u32).await;
        Reservation(permit.expect("the semaphore is never closed"))
    }

    /// Parsing a large reply occupies a thread, so those who wait to do it go one by one, with other work between.
    pub async fn wait_to_parse(&self) {
        let _turn = self.parsing.lock().await;
        tokio::task::yield_now().await;
    }
}

impl Reservation {
    pub fn shrink_to(&mut self, bytes: usize) {
        drop(self.0.split(self.0.num_permits().saturating_sub(bytes)));
    }
}
