//! When each connection was last used. A call only leaves a note in memory; a timer stores the notes in batches.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc};

use crate::auth::session::Session;
use crate::context::Context;
use crate::domain::{Id, MINUTE, Time};
use crate::store;

/// A connection in constant use is written this often.
const PRECISION: Duration = MINUTE.saturating_mul(5);
const MAX_BATCH: usize = 500;

pub(super) struct LastUse {
    notes: mpsc::UnboundedSender<Id>,
    unrecorded: Mutex<mpsc::UnboundedReceiver<Id>>,
}

impl Default for LastUse {
    fn default() -> Self {
        let (notes, unrecorded) = mpsc::unbounded_channel();
        Self { notes, unrecorded: unrecorded.into() }
    }
}

impl LastUse {
    pub fn note(&self, session: &Session, now: Time) {
        if now >= Time::from_millis(session.use_noted_at.load(Relaxed)) + PRECISION {
            session.use_noted_at.store(now.millis(), Relaxed);
            let _ = self.notes.send(session.id);
        }
    }

    pub async fn record(&self, cx: &Context) -> store::Result<()> {
        let mut unrecorded = self.unrecorded.lock().await;
        while !unrecorded.is_empty() {
            let mut ids = Vec::new();
            let now = cx.now();
            unrecorded.recv_many(&mut ids, MAX_BATCH).await;
            cx.store.write(move |tx| async move { tx.record_use(&ids, now).await }).await?;
        }
        Ok(())
    }
}
