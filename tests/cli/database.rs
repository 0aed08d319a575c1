//! How a process starts on a database, and on which it refuses to.

use std::fs;

use serde_json::json;

use crate::cli::process::{Process, count, execute, folder_with};
use crate::support::{Run, hub_mcp, run, setup};

#[tokio::test]
async fn replicas_that_start_together_migrate_once_and_share_their_keys() {
    let setup = setup();
    let mut replicas = [(); 4].map(|()| Process::serve(&setup));
    let ada = replicas[0].site().await.connect(&setup.sandbox.person("ada").unwrap()).await;
    for replica in &mut replicas {
        ada.at(&replica.site().await).call("hubid_set_status", json!({ "message": "Here" })).await.assert_ok();
        replica.stop().await;
    }
    assert_eq!(run(&setup, &["audit", "verify", "--json"]).await.json()["records"], 4);
}

#[tokio::test]
async fn a_newer_database_is_refused_untouched() {
    let setup = setup().start().await.stop().await;
    let migrations = count(&setup, "_sqlx_migrations").await;
    execute(&setup, "UPDATE _sqlx_migrations SET version = version + 9000; DELETE FROM keys").await;

    for command in [&["serve"][..], &["cleanup"], &["tools", "disable", "ven_send"]] {
        run(&setup, command).await.assert_failed("newer release");
    }
    assert!(run(&setup, &["doctor"]).await.stdout.contains("FAIL  database"));
    assert_eq!(count(&setup, "_sqlx_migrations").await, migrations);
    assert_eq!((count(&setup, "keys").await, count(&setup, "disabled_tools").await), (0, 0));
}

#[tokio::test]
async fn an_emergency_command_in_the_wrong_folder_fails_and_creates_nothing() {
    let (setup, folder) = (setup().set("DATABASE_URL", ""), folder_with(&[]));
    Run::of(hub_mcp(&setup, &["tools", "list"]).current_dir(&folder)).await.assert_done();
    for line in [
        "tools disable ven_send",
        "grants revoke --all",
        "sends list --unknown",
        "audit verify",
        "keys rotate",
        "cleanup",
    ] {
        let outcome = Run::of(hub_mcp(&setup, &line.split(' ').collect::<Vec<_>>()).current_dir(&folder)).await;
        outcome.assert_failed("there is no database at hub-mcp.db");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_container_keeps_its_database_only_in_a_mounted_folder() {
    let setup = setup().set("REQUIRE_DATABASE_MOUNT", "true");
    let unmounted = setup.clone().set("DATABASE_URL", "sqlite:///hub-mcp-test.db");
    run(&unmounted, &["serve"]).await.assert_failed("/ is not a mounted folder");
    assert!(run(&unmounted, &["doctor"]).await.stdout.contains("FAIL  database"));
    assert!(!fs::exists("/hub-mcp-test.db").unwrap());

    let mounted = tempfile::tempdir_in("/dev/shm").unwrap();
    let process = Process::serve(&setup.set("DATABASE_URL", format!("sqlite://{}/hub.db", mounted.path().display())));
    assert_eq!(process.site().await.get("/readyz").await.status, 200);
}

#[tokio::test]
async fn the_health_check_passes_only_while_a_server_is_ready() {
    let setup = setup();
    let mut process = Process::serve(&setup);
    let setup = setup.set("PORT", process.site().await.address.port());
    run(&setup, &["healthcheck"]).await.assert_done();
    run(&setup, &["serve"]).await.assert_failed("see PORT and BIND_ADDRESS");

    execute(&setup, "ALTER TABLE heads RENAME TO away").await;
    run(&setup, &["healthcheck"]).await.assert_failed("the database does not answer");
    process.stop().await;
}

#[tokio::test]
async fn a_misspelt_database_url_does_not_give_an_empty_ledger() {
    let setup = setup().set("DATABASE_URI", "postgres://elsewhere.example/hub");
    run(&setup, &["tools", "list"]).await.assert_done();
    run(&setup.set("DATABASE_URL", ""), &["serve"]).await.assert_failed("did you mean DATABASE_URL");
}
