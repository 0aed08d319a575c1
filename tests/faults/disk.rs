//! SQLite's file cannot be written, or falls into other hands.

use std::process::Stdio;

use hub_mcp::sandbox::Fault;
use hub_mcp::testing::Setup;
use rlimit::{INFINITY, Resource, prlimit};
use sqlx::{Connection as _, Executor};
use tempfile::TempDir;

use crate::faults::rig::{Process, ada, command, in_time, moved, open_database, operate, pay, read};
use crate::support::{eventually, setup};

fn on_sqlite() -> (Setup, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (setup().set("DATABASE_URL", format!("sqlite://{}/hub.db", folder.path().display())), folder)
}

/// A limit on file size stands in for a full disk. With its signal ignored, a write past it fails.
async fn on_a_small_disk(setup: &Setup) -> Option<Process> {
    let server = Process::spawn(command(setup, "trap '' XFSZ", &["serve"]).stdout(Stdio::null())).await;
    let usable = limit_files(&server, INFINITY).inspect_err(|error| eprintln!("skipped: no file-size limit: {error}"));
    usable.ok().map(|()| server)
}

fn limit_files(server: &Process, bytes: u64) -> std::io::Result<()> {
    prlimit(server.pid.try_into().unwrap(), Resource::FSIZE, Some((bytes, INFINITY)), None)
}

#[tokio::test]
async fn on_a_full_disk_no_send_leaves_and_reads_go_on() {
    let (setup, _folder) = on_sqlite();
    let Some(server) = on_a_small_disk(&setup).await else { return };
    let connection = server.site.connect(&ada(&setup)).await;

    limit_files(&server, 0).unwrap();
    assert_eq!(pay(&connection, &setup, "the-same-key").await.0.status, 503);
    connection.client.refresh(&connection.refresh_token, &[]).await.assert_oauth_error(503, "temporarily_unavailable");
    read(&connection).await.assert_ok();
    assert!(moved(&setup).is_empty());

    limit_files(&server, INFINITY).unwrap();
    pay(&connection.refreshed().await, &setup, "the-same-key").await.assert_ok();
    assert_eq!(moved(&setup), ["the-same-key"]);
    operate(&setup, &["audit", "verify"]).await;
}

#[tokio::test]
async fn a_send_whose_outcome_finds_the_disk_full_is_never_sent_again() {
    let (setup, _folder) = on_sqlite();
    // Storing is tried for three times this, and the sign-in must succeed within it.
    let setup = setup.set("UPSTREAM_TIMEOUT_SECONDS", 5);
    let Some(server) = on_a_small_disk(&setup).await else { return };
    let connection = server.site.connect(&ada(&setup)).await;
    let held = setup.sandbox.fault("POST /transactions", Fault::hold().after_effect());
    setup.sandbox.fault("GET /v2/transactions", Fault::error(403, "No evidence").always());

    let fill = async {
        in_time("the Ven moves", held.arrived(1)).await;
        limit_files(&server, 0).unwrap();
        held.release();
    };
    tokio::join!(pay(&connection, &setup, "never-stored"), fill).0.assert_error("may have gone through");

    limit_files(&server, INFINITY).unwrap();
    pay(&connection, &setup, "never-stored").await.assert_error("may have gone through");
    assert_eq!(moved(&setup), ["never-stored"]);
    let audited = async || operate(&setup, &["audit", "export"]).await.stdout.contains(r#""outcome":"unknown""#);
    eventually(audited).await;
}

#[tokio::test]
async fn while_another_program_locks_the_file_no_send_leaves_and_reads_go_on() {
    let (setup, _folder) = on_sqlite();
    let server = Process::start(&setup).await;
    let connection = server.site.connect(&ada(&setup)).await;

    let mut intruder = open_database(&setup.settings["DATABASE_URL"]).await;
    intruder.execute("BEGIN EXCLUSIVE").await.unwrap();
    let (send, profile) = tokio::join!(pay(&connection, &setup, "the-same-key"), read(&connection));
    assert_eq!(send.0.status, 503);
    profile.assert_ok();
    assert!(moved(&setup).is_empty());

    intruder.close().await.unwrap();
    pay(&connection, &setup, "the-same-key").await.assert_ok();
    assert_eq!(moved(&setup), ["the-same-key"]);
}

#[tokio::test]
async fn a_copy_of_the_database_holds_no_credential() {
    let (setup, folder) = on_sqlite();
    setup.sandbox.record(true);
    let mut server = Process::start(&setup).await;
    let mut secrets = vec![setup.settings["TOKEN_ENCRYPTION_KEY"].clone(), "a private purpose".into()];
    for name in ["ada", "pip"] {
        let connection = server.site.connect(&setup.sandbox.person(name).unwrap()).await.refreshed().await;
        pay(&connection, &setup, "a private purpose").await.assert_ok();
        secrets.extend([connection.access_token, connection.refresh_token]);
    }
    server.kill().await;

    let files = std::fs::read_dir(folder.path()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let copy = String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned();
    assert!(copy.contains("ven_send"), "the copy holds the sends");
    for secret in secrets.into_iter().chain(setup.sandbox.secrets()) {
        assert!(!copy.contains(&secret), "{secret}");
    }
}
