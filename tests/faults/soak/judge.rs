//! What must hold when a run is over.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use hub_mcp::sandbox::Transfer;
use serde::Deserialize;

use super::chaos::{Chaos, Sample};
use super::visit::{PATIENT, Visit};
use super::{CAP_PER_DAY, CAP_PER_SEND, Soak};
use crate::faults::rig::{count, eventually, open_database, operate};

/// Four that read and six that write.
const DATABASE_CONNECTIONS_PER_REPLICA: usize = 10;
const OPEN_FILES_AT_REST: usize = 64;

pub async fn judge(soak: &Soak, mut chaos: Chaos<'_>, visits: Vec<Visit<'_>>) {
    let unanswered = visits.iter().flat_map(|visit| visit.orders.iter().map(|order| (order, &visit.callers[1])));
    stream::iter(unanswered.filter(|(order, _)| !order.answered.get()))
        .for_each_concurrent(16, |(order, caller)| order.place(soak, caller, PATIENT))
        .await;
    let mut database = open_database(soak.setup.database_url()).await;
    let in_flight = "SELECT COUNT(*) FROM actions WHERE state = 'in_flight'";
    eventually("every send has ended", async || count(&mut database, in_flight).await == 0).await;

    stream::iter(&visits).for_each_concurrent(16, |visit| connections(soak, &chaos, visit)).await;
    resources(soak, &chaos).await;
    for process in &mut chaos.processes {
        process.stop().await;
    }
    let transfers = soak.setup.sandbox.transfers();
    money(soak, &visits, &transfers);
    records(soak, &transfers).await;
    assert_eq!(soak.setup.sandbox.violations(), [""; 0]);
    for words in ["panicked", "deadlock", "work unfinished"] {
        assert_eq!(chaos.logged(words), []);
    }
}

fn money(soak: &Soak, visits: &[Visit], transfers: &[Transfer]) {
    let mut by_key = HashMap::new();
    for transfer in transfers {
        assert!(by_key.insert(transfer.message.as_str(), transfer).is_none(), "moved twice: {transfer:?}");
        assert!(transfer.hundredths <= CAP_PER_SEND, "past the cap for one send: {transfer:?}");
        soak.note("transfers in the sandbox's ledger");
    }
    for visit in visits {
        let mut total = 0;
        for order in &visit.orders {
            let Some(transfer) = by_key.remove(order.key.as_str()) else {
                assert!(!order.told_sent.get(), "said to be sent, but never moved: {order:?}");
                continue;
            };
            assert_eq!((transfer.from, transfer.hundredths), (visit.who.id, order.hundredths));
            assert!(order.told_sent.get() || order.doubted.get(), "said to have done nothing, but moved: {order:?}");
            total += transfer.hundredths;
        }
        assert!(total <= CAP_PER_DAY, "{} sent {total} hundredths", visit.who.id);
    }
    assert!(by_key.is_empty(), "nobody asked for {by_key:?}");
    assert!(transfers.len() as u64 * 3 > soak.noted("sends"), "too few sends went through to prove anything");
}

async fn records(soak: &Soak, transfers: &[Transfer]) {
    #[derive(Debug, Deserialize)]
    struct Row {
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

    operate(&soak.setup, &["audit", "verify"]).await;
    let export = operate(&soak.setup, &["audit", "export"]).await.stdout;
    let audited: HashSet<_> = export.lines().map(|line| serde_json::from_str::<Line>(line).unwrap().audit).collect();
    let ledger = operate(&soak.setup, &["sends", "list", "--json"]).await.stdout;
    let mut unrecorded: HashSet<_> = transfers.iter().map(|transfer| &transfer.message).collect();
    for row in serde_json::from_str::<Vec<Row>>(&ledger).unwrap() {
        let outcome = if row.status == "sent" { "done" } else { &row.status };
        let record = Record { arguments: row.audit_arguments.clone(), outcome: outcome.into() };
        assert!(audited.contains(&record), "no audit record: {row:?}");
        match outcome {
            "done" => assert!(unrecorded.remove(&row.purpose), "recorded as sent, but never moved: {row:?}"),
            "unknown" if unrecorded.remove(&row.purpose) => soak.note("unknown sends that had moved Ven"),
            "unknown" => soak.note("unknown sends that had not"),
            other => assert_eq!(other, "refused"),
        }
    }
    assert!(unrecorded.is_empty(), "moved, but not in the ledger: {unrecorded:?}");
}

async fn connections(soak: &Soak, chaos: &Chaos<'_>, visit: &Visit<'_>) {
    let [first, second] = &visit.callers;
    if visit.revoked {
        for process in &chaos.processes {
            let connection = first.connection.borrow().at(&process.site);
            // Another replica has a second to learn of it.
            let dead = async || connection.rpc("ping", serde_json::json!({})).await.status == 401;
            eventually("a revoked token is refused", dead).await;
        }
        first.signed_out.set(false);
        first.refresh().await;
        assert!(first.signed_out.get(), "{}'s revoked connection came back", visit.who.id);
    }
    for caller in [second, first].into_iter().take(if visit.revoked { 1 } else { 2 }) {
        caller.refresh().await;
        caller.read(&visit.who).await;
        if !caller.signed_out.get() {
            soak.note("connections that still work");
        } else if visit.renewal_reply_dropped {
            soak.note("connections ended by a renewal whose reply HubID dropped");
        } else {
            // Only a member's renewal voids the old JWT. We hear of a missed reply a little after the fact.
            let renewal = visit.renewal.clone().filter(|_| visit.who.agent_key.is_none());
            let window = renewal.map(|renewal| renewal.start..renewal.end + Duration::from_secs(1));
            let excused = window.is_some_and(|window| chaos.replies_missed_at().iter().any(|at| window.contains(at)));
            assert!(excused, "{}'s connection was lost", visit.who.id);
            soak.note("connections ended by a renewal that met a SIGKILL or a time-out");
        }
    }
}

async fn resources(soak: &Soak, chaos: &Chaos<'_>) {
    let peak = |samples: &[Sample]| {
        samples.iter().fold(Sample::default(), |peak, sample| Sample {
            resident_mib: peak.resident_mib.max(sample.resident_mib),
            open_files: peak.open_files.max(sample.open_files),
            database_connections: peak.database_connections.max(sample.database_connections),
        })
    };
    let (earlier, later) = chaos.samples.split_at(chaos.samples.len().div_ceil(2));
    let (earlier, later) = (peak(earlier), peak(later));
    println!("after the last kill, first half: {earlier:?}\nafter the last kill, second half: {later:?}");
    assert!(later.resident_mib <= earlier.resident_mib + 24, "memory grows");
    assert!(later.open_files <= OPEN_FILES_AT_REST + 20 * soak.people as usize, "open files grow");
    eventually("files and database connections are given back", async || {
        let Sample { open_files, database_connections, .. } = chaos.sample();
        open_files <= OPEN_FILES_AT_REST
            && database_connections <= DATABASE_CONNECTIONS_PER_REPLICA * chaos.processes.len()
    })
    .await;
    println!("at rest: {:?}", chaos.sample());
}
