//! PostgreSQL goes away, goes silent, or is set up carelessly.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use hub_mcp::testing::Setup;
use sqlx::{Connection as _, Executor};

use crate::faults::rig::{Link, Process, ada, count, in_time, moved, open_database, operate, pay, read};
use crate::support::{Site, eventually, setup};

const WAITING_FOR_A_LOCK: &str =
    "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

fn behind_a_link() -> Option<(Setup, Link)> {
    let setup = setup();
    let Some(link) = Link::to(setup.database_url()) else {
        eprintln!("skipped: TEST_POSTGRES_URL is not set");
        return None;
    };
    Some((setup.set("DATABASE_URL", &link.url), link))
}

#[tokio::test]
async fn while_the_database_is_away_the_answer_is_503_and_never_401() {
    let Some((setup, link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    let (seen, unseen) = (server.site.connect(&ada(&setup)).await, server.site.connect(&ada(&setup)).await);
    read(&seen).await.assert_ok();

    link.cut();
    eventually(async || {
        let status = read(&seen).await.0.status;
        assert!(matches!(status, 200 | 503), "{status}");
        status == 503
    })
    .await;
    assert_eq!(read(&unseen).await.0.status, 503);
    assert_eq!(pay(&seen, &setup, "during-the-outage").await.0.status, 503);
    seen.client.refresh(&seen.refresh_token, &[]).await.assert_oauth_error(503, "temporarily_unavailable");
    assert_eq!((server.site.get("/healthz").await.status, server.site.get("/readyz").await.status), (200, 503));

    link.restore();
    eventually(async || server.site.get("/readyz").await.status == 200).await;
    read(&unseen).await.assert_ok();
    pay(&seen.refreshed().await, &setup, "after-the-outage").await.assert_ok();
    assert_eq!(moved(&setup), ["after-the-outage"]);
}

#[tokio::test]
async fn a_server_recovers_when_every_connection_goes_silent_in_the_middle_of_a_query() {
    let Some((setup, link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    let connection = server.site.connect(&ada(&setup)).await;
    let (mut blocker, mut watcher) =
        (open_database(setup.database_url()).await, open_database(setup.database_url()).await);

    blocker.execute("BEGIN; LOCK TABLE heads").await.unwrap();
    let failover = async {
        eventually(async || count(&mut watcher, WAITING_FOR_A_LOCK).await >= 4).await;
        link.silence();
        blocker.close().await.unwrap();
        link.restore();
    };
    tokio::select! {
        () = failover => {}
        _ = join_all((0..8).map(|_| eventually(async || server.site.get("/readyz").await.status == 200))) => {
            panic!("ready, though its table is locked");
        }
    }

    eventually(async || server.site.get("/readyz").await.status == 200).await;
    eventually(async || pay(&connection, &setup, "after-the-failover").await.data().is_some()).await;
    assert_eq!(moved(&setup), ["after-the-failover"]);
}

#[tokio::test]
async fn a_send_that_ends_during_an_outage_is_recorded_when_the_database_returns() {
    let Some((setup, link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    let connection = server.site.connect(&ada(&setup)).await;
    let held = setup.sandbox.fault("POST /transactions", Fault::hold());

    let outage = async {
        in_time("the send leaves", held.arrived(1)).await;
        link.cut();
        held.release();
        let has_tried = || server.log.lock().unwrap().iter().any(|(_, line)| line.contains("cannot store an outcome"));
        eventually(async || has_tried()).await;
        link.restore();
    };
    tokio::join!(pay(&connection, &setup, "across-the-outage"), outage).0.assert_ok();

    assert_eq!(operate(&setup, &["sends", "list", "--json"]).await.json()[0]["status"], "sent");
    assert_eq!(operate(&setup, &["audit", "verify", "--json"]).await.json()["records"], 1);
}

#[tokio::test]
async fn a_renewal_that_is_stored_after_its_lease_ran_out_does_not_end_the_connection() {
    let Some((setup, link)) = behind_a_link() else { return };
    let cut_off = setup.clone().set("UPSTREAM_TIMEOUT_SECONDS", 60).start().await;
    let other = cut_off.setup.clone().set("DATABASE_URL", setup.database_url()).start().await;
    let here = Site::from(&cut_off).connect(&ada(&setup)).await;
    let there = here.at(&Site::from(&other));
    setup.sandbox.expire_jwts(ada(&setup).id);

    let first_renewal = setup.sandbox.fault("PUT /token", Fault::hold().after_effect());
    let second_renewal = setup.sandbox.fault("PUT /token", Fault::hold());
    let first = async {
        read(&here).await.assert_ok();
        second_renewal.release();
    };
    let second = async {
        in_time("HubID voids the JWT", first_renewal.arrived(1)).await;
        link.cut();
        first_renewal.release();
        setup.clock.advance(std::time::Duration::from_secs(120));
        read(&there).await.assert_ok();
    };
    let recovery = async {
        in_time("the other replica takes the lease", second_renewal.arrived(1)).await;
        link.restore();
    };
    tokio::join!(first, second, recovery);
    read(&here.refreshed().await).await.assert_ok();
}

#[tokio::test]
async fn a_commit_waits_for_the_disk_even_where_the_server_would_not() {
    let Some((setup, _link)) = behind_a_link() else { return };
    Process::start(&setup).await.stop().await;
    let mut database = open_database(setup.database_url()).await;
    let careless =
        "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$;
                    ALTER TABLE audit ADD COLUMN waits TEXT DEFAULT current_setting('synchronous_commit')";
    database.execute(careless).await.unwrap();

    let server = Process::start(&setup).await;
    pay(&server.site.connect(&ada(&setup)).await, &setup, "a-durable-send").await.assert_ok();
    assert_eq!(count(&mut database, "SELECT COUNT(*) FROM audit WHERE waits = 'on'").await, 1);
}

#[tokio::test]
async fn a_repeated_refresh_and_its_successors_do_not_deadlock() {
    let Some((setup, _link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    let old = server.site.connect(&ada(&setup)).await;
    let new = old.refreshed().await;
    let (mut blocker, mut watcher) =
        (open_database(setup.database_url()).await, open_database(setup.database_url()).await);

    // Both queue for the connection's row, the repeat first.
    blocker.execute("BEGIN; SELECT 1 FROM connections FOR UPDATE").await.unwrap();
    let successor = async {
        eventually(async || count(&mut watcher, WAITING_FOR_A_LOCK).await >= 1).await;
        let release = async {
            eventually(async || count(&mut watcher, WAITING_FOR_A_LOCK).await >= 2).await;
            blocker.close().await.unwrap();
        };
        tokio::join!(new.refreshed(), release).0
    };
    let (repeated, newest) = tokio::join!(old.refreshed(), successor);
    assert!(repeated.is_live().await && newest.is_live().await);
}

#[tokio::test]
async fn cleaning_up_spares_a_row_that_comes_back_to_life_meanwhile() {
    let Some((setup, _link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    server.site.connect(&ada(&setup)).await;
    let (mut first_use, mut watcher) =
        (open_database(setup.database_url()).await, open_database(setup.database_url()).await);

    first_use.execute("UPDATE clients SET unused_since = 0").await.unwrap();
    first_use.execute("BEGIN; UPDATE clients SET unused_since = NULL").await.unwrap();
    let commit = async {
        eventually(async || count(&mut watcher, WAITING_FOR_A_LOCK).await >= 1).await;
        first_use.execute("COMMIT").await.unwrap();
    };
    tokio::join!(operate(&setup, &["cleanup"]), commit);
    assert_eq!(count(&mut watcher, "SELECT COUNT(*) FROM clients").await, 1);
}

#[tokio::test]
async fn a_key_rotation_takes_no_row_while_a_batch_of_writes_is_open() {
    let Some((setup, _link)) = behind_a_link() else { return };
    let server = Process::start(&setup).await;
    server.site.connect(&ada(&setup)).await;
    let new_key = operate(&setup, &["keys", "generate"]).await.stdout;
    let old_key = &setup.settings["TOKEN_ENCRYPTION_KEY"];
    let rotating = setup.clone().set("TOKEN_ENCRYPTION_KEY", new_key.trim()).set("PREVIOUS_ENCRYPTION_KEYS", old_key);
    drop(server);
    let (mut batch, mut watcher) =
        (open_database(setup.database_url()).await, open_database(setup.database_url()).await);

    // A batch locks its rows in any order, so it would deadlock with a rotation that held some of them.
    batch.execute("BEGIN; SELECT pg_advisory_xact_lock_shared(hashtextextended('many connections', 0))").await.unwrap();
    let write = async {
        eventually(async || count(&mut watcher, WAITING_FOR_A_LOCK).await >= 1).await;
        batch.execute("SELECT 1 FROM connections FOR UPDATE NOWAIT; COMMIT").await.unwrap();
    };
    let (rotated, ()) = tokio::join!(operate(&rotating, &["keys", "rotate", "--json"]), write);
    assert!(rotated.json()["resealed"].as_u64().unwrap() >= 2);
}
