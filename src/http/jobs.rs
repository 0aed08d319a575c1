//! The work that a serving process does on a timer. Every replica does all of it, and none does harm twice.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use crate::actions::{reconcile, settle};
use crate::auth::Auth;
use crate::auth::limits::Limiter;
use crate::domain::MINUTE;
use crate::store;

/// Both are well within the second in which a change or a count must reach every process.
const FOLLOW_CHANGES: Duration = Duration::from_millis(250);
const SHARE_COUNTS: Duration = Duration::from_millis(300);
const GIVE_MEMORY_BACK: Duration = Duration::from_secs(5);

pub fn start(auth: &Arc<Auth>, limiter: &Arc<Limiter>) -> JoinSet<()> {
    let mut jobs = JoinSet::new();
    let cx = &auth.cx;
    jobs.spawn(every(FOLLOW_CHANGES, "follow changes", auth.clone(), |it| async move { it.changes.follow().await }));
    jobs.spawn(every(SHARE_COUNTS, "share rate counts", limiter.clone(), |it| async move { it.share().await }));
    jobs.spawn(every(Duration::from_secs(5), "record last use", auth.clone(), |it| async move {
        it.tokens.record_last_use().await
    }));
    jobs.spawn(every(Duration::from_secs(2), "record lapsed actions", cx.clone(), |cx| async move {
        settle::record_lapses(&cx).await?;
        if cx.settings.metrics_address.is_some() {
            cx.metrics.unknown_sends.set(cx.store.unknown_sends(cx.now()).await?.len() as i64);
        }
        Ok(())
    }));
    jobs.spawn(every(Duration::from_secs(2), "look for unknown sends", auth.clone(), |it| async move {
        reconcile::check_due_sends(&it).await
    }));
    jobs.spawn(every(MINUTE, "trim memory", (auth.clone(), limiter.clone()), |(auth, limiter)| async move {
        auth.tokens.forget_expired();
        limiter.forget_idle();
        Ok(())
    }));
    jobs.spawn(every(5 * MINUTE, "clean up", cx.clone(), |cx| async move {
        cx.store.clean_up(cx.now(), cx.settings.lifetimes.retention, drop).await.map(drop)
    }));
    jobs.spawn(give_memory_back());
    jobs
}

/// The allocator does this by itself only as it allocates, so an idle server would keep what its last burst took.
async fn give_memory_back() {
    loop {
        tokio::time::sleep(GIVE_MEMORY_BACK).await;
        mimalloc::collect(true);
    }
}

/// An outage is logged as it begins and as it ends, not at every turn.
async fn every<T: Clone, F: Future<Output = store::Result<()>>>(
    period: Duration,
    job: &'static str,
    with: T,
    work: impl Fn(T) -> F,
) {
    let mut failing = false;
    loop {
        tokio::time::sleep(period).await;
        let outcome = work(with.clone()).await;
        match &outcome {
            Err(error) if !failing => tracing::error!(job, %error, "the store failed"),
            Ok(()) if failing => tracing::info!(job, "the store works again"),
            _ => {}
        }
        failing = outcome.is_err();
    }
}
