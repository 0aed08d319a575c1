//! Keeps this process's memory true, by following the store's feed of changes.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::kill_switches::KillSwitches;
use super::session::Sessions;
use crate::context::Context;
use crate::store::{self, Changes, StoreError};

/// Memory is trusted for this long after the feed was last read.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
const REGAIN_TIMEOUT: Duration = Duration::from_secs(2);

pub struct ChangeFeed {
    cx: Arc<Context>,
    sessions: Arc<Sessions>,
    kill_switches: Arc<KillSwitches>,
    /// The last entry of the feed that has been applied.
    applied: Mutex<Option<i64>>,
    started: Instant,
    /// In milliseconds after `started`.
    trusted_until: AtomicU64,
}

impl ChangeFeed {
    pub(super) fn new(cx: Arc<Context>, sessions: Arc<Sessions>, kill_switches: Arc<KillSwitches>) -> Self {
        Self { cx, sessions, kill_switches, applied: None.into(), started: Instant::now(), trusted_until: 0.into() }
    }

    /// Applies the changes that any process has committed so far.
    pub async fn follow(&self) -> store::Result<()> {
        self.apply(&mut *self.applied.lock().await).await
    }

    /// Makes a change that this process has just committed hold at once.
    pub async fn catch_up(&self) {
        if self.follow().await.is_err() {
            self.trusted_until.store(0, SeqCst);
        }
    }

    pub(super) fn is_trusted(&self) -> bool {
        (self.started.elapsed().as_millis() as u64) < self.trusted_until.load(SeqCst)
    }

    pub(super) async fn regain_trust(&self) -> store::Result<()> {
        let regain = async {
            let mut applied = self.applied.lock().await;
            if self.is_trusted() { Ok(()) } else { self.apply(&mut applied).await }
        };
        tokio::time::timeout(REGAIN_TIMEOUT, regain).await.unwrap_or(Err(StoreError::Slow))
    }

    async fn apply(&self, applied: &mut Option<i64>) -> store::Result<()> {
        let asked_at = self.started.elapsed();
        let store = &self.cx.store;
        let head = store.changes_head().await?;
        match *applied {
            Some(applied) if applied == head => {}
            Some(applied) if let Changes::Connections(ids) = store.changes(applied, head).await? => {
                self.sessions.mark_changed(&ids);
            }
            _ => {
                self.kill_switches.replace(store.disabled_tools().await?);
                self.sessions.mark_all_changed();
            }
        }
        *applied = Some(head);
        self.trusted_until.store((asked_at + TRUSTED_FOR).as_millis() as u64, SeqCst);
        Ok(())
    }
}
