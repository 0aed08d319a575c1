//! How each service has been doing, for the log, the metrics, and the writes that are about to leave.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::failure::{Cause, Failure, Service};
use super::lenient::Lenient;
use super::reply::Reply;
use crate::telemetry::metrics::Metrics;

/// After this many in a row, a write would most likely end as unknown.
const FAILURES_OF_AN_OUTAGE: u32 = 5;

pub struct Health {
    service: Service,
    failures_in_a_row: AtomicU32,
    metrics: Arc<Metrics>,
}

impl Health {
    pub fn new(service: Service, metrics: Arc<Metrics>) -> Self {
        Self { service, failures_in_a_row: AtomicU32::new(0), metrics }
    }

    /// Lets a write leave, unless the service has been failing and `read`, which records its outcome, fails too.
    pub async fn admit_write(&self, read: impl Future) -> Result<(), Failure> {
        if self.is_failing() {
            read.await;
            if self.is_failing() {
                return Err(self.failed(Cause::Unreached("it keeps failing, so a write was held back".into()), true));
            }
        }
        Ok(())
    }

    /// Notes how a request ended.
    pub fn record<T: Lenient>(&self, outcome: Result<Reply<T>, Cause>, was_write: bool) -> Result<Reply<T>, Failure> {
        if outcome.as_ref().is_ok_and(Reply::is_intelligible) {
            self.answered();
        }
        outcome.map_err(|cause| self.failed(cause, was_write))
    }

    /// Logs and counts a failure.
    pub fn failed(&self, cause: Cause, was_write: bool) -> Failure {
        let service = self.service.into();
        self.metrics.upstream_failure(service, (&cause).into());
        match cause {
            Cause::OurKeyRefused | Cause::UnexpectedShape => {
                tracing::error!(service, %cause, "a service failed: run `hub-mcp doctor`");
            }
            Cause::Unreached(_) | Cause::Broken(_) | Cause::Doubtful(_) => {
                tracing::warn!(service, %cause, "a service failed");
            }
            Cause::Refused { .. } | Cause::JwtRefused { .. } | Cause::RateLimited { .. } => {
                tracing::debug!(service, %cause, "a service refused");
            }
        }
        if cause.is_doubtful() || matches!(cause, Cause::Unreached(_)) {
            let _ = self.failures_in_a_row.fetch_update(Relaxed, Relaxed, |failures| failures.checked_add(1));
        } else {
            self.answered();
        }
        Failure { service: self.service, cause, was_write }
    }

    fn is_failing(&self) -> bool {
        self.failures_in_a_row.load(Relaxed) >= FAILURES_OF_AN_OUTAGE
    }

    fn answered(&self) {
        // Every call passes here, and a store would make the cores take turns.
        if self.failures_in_a_row.load(Relaxed) > 0 {
            self.failures_in_a_row.store(0, Relaxed);
        }
    }
}
