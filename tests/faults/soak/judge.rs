//! What must hold when a run is over.

use futures_util::{StreamExt, stream};

use super::chaos::{Chaos, Sample};
use super::order::PATIENT;
use super::state::Soak;
use super::visit::Visit;
use super::{journal, records};
use crate::faults::rig::{count, open_database};
use crate::support::eventually;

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
    eventually(async || count(&mut database, in_flight).await == 0).await;

    stream::iter(&visits).for_each_concurrent(16, |visit| connections(soak, &chaos, visit)).await;
    records::wait_for_settling(soak, &visits).await;
    resources(soak, &chaos).await;
    for process in &mut chaos.processes {
        process.stop().await;
    }
    journal::judge(soak, &visits);
    records::judge(soak, &visits).await;
    assert_eq!(soak.setup.sandbox.violations(), [""; 0]);
    for words in ["panicked", "deadlock", "work unfinished"] {
        assert_eq!(chaos.logged(words), []);
    }
}

async fn connections(soak: &Soak, chaos: &Chaos<'_>, visit: &Visit<'_>) {
    let [first, second] = &visit.callers;
    if visit.revoked {
        for process in &chaos.processes {
            let connection = first.connection.borrow().at(&process.site);
            // Another replica has a second to learn of it.
            let dead = async || connection.rpc("ping", serde_json::json!({})).await.status == 401;
            eventually(dead).await;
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
            // Only a member's renewal voids the old JWT, and only a killed process can miss the new one.
            let renewal = visit.renewal.clone().filter(|_| visit.who.agent_key.is_none());
            let excused = renewal.is_some_and(|renewal| chaos.sigkills.iter().any(|at| renewal.contains(at)));
            assert!(excused, "{}'s connection was lost", visit.who.id);
            soak.note("connections ended by a renewal that met a SIGKILL");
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
    eventually(async || {
        let Sample { open_files, database_connections, .. } = chaos.sample();
        open_files <= OPEN_FILES_AT_REST
            && database_connections <= DATABASE_CONNECTIONS_PER_REPLICA * chaos.processes.len()
    })
    .await;
    println!("at rest: {:?}", chaos.sample());
}
