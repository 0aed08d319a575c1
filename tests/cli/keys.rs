use hub_mcp::testing::Setup;
use serde_json::json;

use crate::cli::process::{count, execute};
use crate::support::{Connection, Run, Site, hub_mcp, run, setup};

const CURRENT: &str = "TOKEN_ENCRYPTION_KEY";

async fn new_key(setup: &Setup) -> String {
    let printed = Run::of(hub_mcp(setup, &["keys", "generate"]).env_clear()).await;
    printed.assert_done().stdout.strip_suffix('\n').unwrap().into()
}

fn with_keys(setup: &Setup, current: &str, previous: &str) -> Setup {
    setup.clone().set(CURRENT, current).set("PREVIOUS_ENCRYPTION_KEYS", previous)
}

async fn assert_works(connection: &Connection, site: &Site) {
    connection.at(site).call("hubid_get_profile", json!({})).await.assert_ok();
}

#[tokio::test]
async fn a_rotation_while_replicas_serve_loses_nothing() {
    let old = setup();
    let (old_key, new_key) = (old.settings[CURRENT].clone(), new_key(&old).await);
    let behind = with_keys(&old, &old_key, &new_key).start().await;
    let ahead = with_keys(&behind.setup, &new_key, &old_key).start().await;
    let (sites, mut connections) = ([&behind, &ahead].map(Site::from), Vec::new());
    for (name, site) in ["ada", "pip", "bram"].iter().zip(sites.iter().cycle()) {
        connections.push(site.connect(&old.sandbox.person(name).unwrap()).await);
    }
    connections[0].call("hubid_set_status", json!({ "message": "Here" })).await.assert_ok();
    assert_works(&connections[1], &sites[0]).await;
    behind.stop().await;
    assert!(run(&ahead.setup, &["doctor"]).await.stdout.contains("4 secrets are sealed under a previous key"));

    let calls = async {
        for connection in connections.iter().cycle().take(30) {
            assert_works(connection, &sites[1]).await;
        }
    };
    let (rotated, ()) = tokio::join!(run(&ahead.setup, &["keys", "rotate", "--json"]), calls);
    assert_eq!(rotated.json(), json!({ "resealed": 4 }));

    let after = with_keys(&ahead.stop().await, &new_key, "").start().await;
    for connection in &connections {
        assert_works(&connection.at(&Site::from(&after)).refreshed().await, &Site::from(&after)).await;
    }
    assert_eq!(run(&after.setup, &["audit", "verify", "--json"]).await.json()["records"], 1);
}

#[tokio::test]
async fn a_rotation_that_stops_half_way_is_finished_by_running_it_again() {
    let server = setup().start().await;
    let ada = Site::from(&server).connect(&server.setup.sandbox.person("ada").unwrap()).await;
    let old = server.stop().await;
    let new_key = new_key(&old).await;
    let (both, new) = (with_keys(&old, &new_key, &old.settings[CURRENT]), with_keys(&old, &new_key, ""));

    // It fails between the connections and the root key, which is where a kill would leave the most behind.
    execute(&old, "ALTER TABLE page_sessions RENAME TO away").await;
    run(&both, &["keys", "rotate"]).await.assert_failed("page_sessions");
    execute(&old, "ALTER TABLE away RENAME TO page_sessions").await;
    run(&new, &["serve"]).await.assert_failed("PREVIOUS_ENCRYPTION_KEYS");
    assert_works(&ada, &Site::from(&both.clone().start().await)).await;

    assert_eq!(run(&both, &["keys", "rotate", "--json"]).await.json(), json!({ "resealed": 1 }));
    assert_eq!(run(&both, &["keys", "rotate", "--json"]).await.json(), json!({ "resealed": 0 }));
    assert_works(&ada, &Site::from(&new.start().await)).await;
}

#[tokio::test]
async fn a_wrong_key_stops_the_start_and_ends_no_connection() {
    let server = setup().start().await;
    let ada = Site::from(&server).connect(&server.setup.sandbox.person("ada").unwrap()).await;
    let right = server.stop().await;
    let wrong = with_keys(&right, &new_key(&right).await, "");

    for command in [&["serve"][..], &["keys", "rotate"], &["cleanup"]] {
        run(&wrong, command).await.assert_failed("TOKEN_ENCRYPTION_KEY does not open what the database holds");
    }
    assert!(run(&wrong, &["doctor"]).await.stdout.contains("FAIL  encryption_key"));
    assert_eq!(count(&right, "keys").await, 1);
    assert_works(&ada, &Site::from(&right.start().await)).await;
}
