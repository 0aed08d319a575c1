//! Holds the connector's own ledger and audit chain against the Ven that moved.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::state::Soak;
use super::visit::Visit;
use crate::faults::rig::{PATIENCE, moved, operate};

#[derive(Debug, Deserialize)]
struct Row {
    from: u64,
    status: String,
    purpose: String,
    audit_arguments: String,
}

#[derive(Deserialize)]
struct Line {
    audit: Record,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Record {
    arguments: String,
    outcome: String,
}

async fn sends(soak: &Soak, options: &[&str]) -> Vec<Row> {
    serde_json::from_str(&operate(&soak.setup, &[&["sends", "list", "--json"], options].concat()).await.stdout).unwrap()
}

/// A sender's transactions can be read only through a connection of theirs.
fn can_be_looked_for(row: &Row, visits: &[Visit]) -> bool {
    visits.iter().any(|visit| visit.who.id == row.from && visit.callers.iter().any(|caller| !caller.signed_out.get()))
}

/// Gives the replicas time for their next look, which no client prompts.
pub async fn wait_for_settling(soak: &Soak, visits: &[Visit<'_>]) {
    let moved: HashSet<_> = moved(&soak.setup).into_iter().collect();
    let began = Instant::now();
    let can_settle = |row: &Row| moved.contains(&row.purpose) && can_be_looked_for(row, visits);
    while began.elapsed() < PATIENCE && sends(soak, &["--unknown"]).await.iter().any(can_settle) {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

pub async fn judge(soak: &Soak, visits: &[Visit<'_>]) {
    const SETTLED: &str = "unknown sends that had moved Ven, and settled themselves";
    const UNSETTLED: &str = "unknown sends that had moved Ven, and stayed unknown";

    operate(&soak.setup, &["audit", "verify"]).await;
    let export = operate(&soak.setup, &["audit", "export"]).await.stdout;
    let audited: HashSet<_> = export.lines().map(|line| serde_json::from_str::<Line>(line).unwrap().audit).collect();
    let mut unrecorded: HashSet<_> = moved(&soak.setup).into_iter().collect();
    for row in sends(soak, &[]).await {
        let is_audited_as = |outcome: &str| {
            audited.contains(&Record { arguments: row.audit_arguments.clone(), outcome: outcome.into() })
        };
        let outcome = match row.status.as_str() {
            "sent" if is_audited_as("settled_sent") => "settled_sent",
            "sent" => "done",
            status => status,
        };
        assert!(is_audited_as(outcome), "no audit record: {row:?}");
        match outcome {
            "done" => assert!(unrecorded.remove(&row.purpose), "recorded as sent, but never moved: {row:?}"),
            "settled_sent" => {
                assert!(unrecorded.remove(&row.purpose), "settled as sent, but never moved: {row:?}");
                soak.note(SETTLED);
            }
            "unknown" if !unrecorded.remove(&row.purpose) => soak.note("unknown sends that had not moved Ven"),
            "unknown" if can_be_looked_for(&row, visits) => soak.note(UNSETTLED),
            "unknown" => soak.note("unknown sends that had moved Ven, whose sender has no connection left"),
            other => assert!(["refused", "awaiting_member", "denied", "cancelled"].contains(&other), "{row:?}"),
        }
    }
    assert!(unrecorded.is_empty(), "moved, but not in the ledger: {unrecorded:?}");
    assert!(soak.noted(SETTLED) >= 19 * soak.noted(UNSETTLED), "under 95% of the unknown sends settled themselves");
}
