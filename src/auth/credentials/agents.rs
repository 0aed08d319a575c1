//! Learns from Mandala which scopes an agent has, and who owns it.

use crate::context::Context;
use crate::domain::{AgentReport, HubId};
use crate::store::{self, Agent};
use crate::upstream::Reply;
use crate::upstream::hubid::{Jwt, signin};

/// Reads the agent whose key has just been exchanged for `jwt`. A caller may be waiting for that JWT, so the reading
/// gets only half of their time.
pub(super) async fn read_after_exchange(cx: &Context, hubid: HubId, jwt: &Jwt) -> store::Result<Agent> {
    let request = signin::agent();
    let reply = tokio::time::timeout(cx.settings.upstream_timeout / 2, cx.upstream.hubid.send(&request, Some(jwt)));
    record(cx, hubid, reply.await.ok().and_then(Result::ok).map(report_in).unwrap_or_default()).await
}

pub(super) fn report_in(reply: Reply<AgentReport>) -> AgentReport {
    reply.data.found().unwrap_or_default()
}

/// Gives the agent as it then stands. What the report lacks is as it was last known.
pub(super) async fn record(cx: &Context, hubid: HubId, report: AgentReport) -> store::Result<Agent> {
    if !report.is_whole() {
        tracing::warn!("Mandala did not give an agent's scopes and owner, so any that are known stand");
    }
    let now = cx.now();
    cx.store.write(move |tx| async move { tx.record_agent(hubid, report, now).await }).await
}
