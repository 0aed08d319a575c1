//! Prometheus metrics. Every label is a `&'static str`, so none can hold an identity.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    /// Calls are counted under a lock, which is not worth taking if nothing collects them.
    collected: bool,
    calls: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    upstream_failures: Family<Labels<2>, Counter>,
    oauth_refusals: Family<Labels<1>, Counter>,
    rate_limited: Family<Labels<1>, Counter>,
    pub refresh_replays: Counter,
    pub unknown_sends: Gauge,
}

impl Metrics {
    pub fn new(collected: bool) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("hub_mcp"),
            collected,
            calls: Family::default(),
            latency: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.005, 2.5, 12))),
            upstream_failures: Family::default(),
            oauth_refusals: Family::default(),
            rate_limited: Family::default(),
            refresh_replays: Counter::default(),
            unknown_sends: Gauge::default(),
        };
        metrics.registry.register("tool_calls", "Tool calls, by outcome", metrics.calls.clone());
        metrics.registry.register("tool_call_seconds", "How long tool calls take", metrics.latency.clone());
        metrics.registry.register(
            "upstream_failures",
            "Failed requests to a service",
            metrics.upstream_failures.clone(),
        );
        metrics.registry.register("oauth_refusals", "OAuth errors given to clients", metrics.oauth_refusals.clone());
        metrics.registry.register("rate_limited", "Requests refused by a rate limit", metrics.rate_limited.clone());
        metrics.registry.register(
            "refresh_replays",
            "Spent refresh tokens that ended a connection",
            metrics.refresh_replays.clone(),
        );
        metrics.registry.register(
            "unknown_sends",
            "Sends that wait for an operator to settle them",
            metrics.unknown_sends.clone(),
        );
        metrics
    }

    pub fn tool_call(&self, tool: &'static str, outcome: &'static str, took: impl FnOnce() -> Duration) {
        if self.collected {
            self.calls.get_or_create(&[("tool", tool), ("outcome", outcome)]).inc();
            self.latency.get_or_create(&[("tool", tool)]).observe(took().as_secs_f64());
        }
    }

    pub fn upstream_failure(&self, service: &'static str, cause: &'static str) {
        self.upstream_failures.get_or_create(&[("service", service), ("cause", cause)]).inc();
    }

    pub fn oauth_refusal(&self, error: &'static str) {
        self.oauth_refusals.get_or_create(&[("error", error)]).inc();
    }

    pub fn rate_limited(&self, limit: &'static str) {
        self.rate_limited.get_or_create(&[("limit", limit)]).inc();
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        let _ = encode(&mut text, &self.registry);
        text
    }
}
