//! How long tokens and connections last, and what is removed afterwards.

use serde_json::json;

use crate::oauth::steps::{DEVICE_FLOW, authorize};
use crate::support::{Connection, DAY, MINUTE, World};

async fn assert_ended(connection: &Connection) {
    assert!(!connection.is_live().await);
    connection.client.refresh(&connection.refresh_token, &[]).await.assert_invalid_grant();
}

#[tokio::test]
async fn an_access_token_runs_out_and_a_refresh_replaces_it() {
    let world = World::with(&[("ACCESS_TOKEN_SECONDS", "600")]).await;
    let ada = world.site.connect(&world.ada).await;
    world.wait(9 * MINUTE);
    assert!(ada.is_live().await);
    world.wait(MINUTE);
    assert!(!ada.is_live().await);
    assert_eq!(ada.client.refresh(&ada.refresh_token, &[]).await.json["expires_in"], 600);
}

#[tokio::test]
async fn a_connection_lives_while_it_is_refreshed_and_ends_when_left_idle() {
    let world = World::start().await;
    let mut ada = world.site.connect(&world.ada).await;
    for _ in 0..4 {
        world.wait(30 * DAY - MINUTE);
        world.server.run_jobs().await;
        ada = ada.refreshed().await;
    }
    world.wait(30 * DAY);
    assert_ended(&ada).await;
}

#[tokio::test]
async fn a_refresh_token_goes_idle_even_while_a_longer_access_token_lives() {
    let world = World::with(&[("REFRESH_IDLE_DAYS", "1"), ("ACCESS_TOKEN_SECONDS", "259200")]).await;
    let ada = world.site.connect(&world.ada).await;
    world.wait(DAY);
    ada.client.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    assert!(ada.is_live().await);
}

#[tokio::test]
async fn the_longest_life_is_fixed_when_a_connection_starts() {
    let unlimited = World::start().await;
    let limited = unlimited.replica(&[("GRANT_MAX_DAYS", "2")]).await;
    let free = unlimited.site.connect(&unlimited.ada).await.at(&limited.site);
    let bound = limited.site.connect(&limited.ada).await.at(&unlimited.site);

    limited.wait(2 * DAY - 10 * MINUTE);
    let last = bound.client.refresh(&bound.refresh_token, &[]).await;
    assert!(last.json["expires_in"].as_u64().unwrap() <= 600, "{}", last.text);
    let bound = Connection::new(&bound.client, &last);
    assert!(bound.is_live().await);
    limited.wait(10 * MINUTE);
    assert_ended(&bound).await;
    assert!(free.refreshed().await.is_live().await);
}

#[tokio::test]
async fn an_agents_connection_ends_at_the_shorter_of_its_two_limits() {
    for (agent_days, any_days) in [("3", "5"), ("5", "3"), ("3", "")] {
        let world = World::with(&[("AGENT_GRANT_DAYS", agent_days), ("GRANT_MAX_DAYS", any_days)]).await;
        let (pip, ada) = (world.site.connect(&world.pip).await, world.site.connect(&world.ada).await);
        world.wait(3 * DAY - MINUTE);
        let pip = pip.refreshed().await;
        world.wait(MINUTE);
        assert_ended(&pip).await;
        assert_eq!(ada.client.refresh(&ada.refresh_token, &[]).await.status == 200, any_days != "3");
    }
}

#[tokio::test]
async fn a_members_connection_ends_when_hubid_stops_renewing_its_jwt() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    world.wait(15 * DAY);
    let ada = ada.refreshed().await;
    assert_eq!(ada.call("hubid_get_profile", json!({})).await.0.status, 401);
    assert_ended(&ada).await;
}

#[tokio::test]
async fn cleanup_keeps_a_spent_refresh_token_so_that_its_replay_is_still_caught() {
    let world = World::start().await;
    let first = world.site.connect(&world.ada).await;
    let second = first.refreshed().await;
    world.wait(29 * DAY);
    world.server.run_jobs().await;
    let third = second.refreshed().await;
    first.client.refresh(&first.refresh_token, &[]).await.assert_invalid_grant();
    assert_ended(&third).await;
}

#[tokio::test]
async fn in_the_end_cleanup_leaves_only_the_clients_that_connected_or_that_the_operator_made() {
    let world = World::with(&[DEVICE_FLOW]).await;
    let operators = world.operator_client("tv", &[]).await;
    operators.post("/device_authorization", &[]).await;
    let ada = world.site.connect(&world.ada).await.refreshed().await;
    let mut abandoned = world.consent().await;
    abandoned.visit_hubid(world.ada.id).await;
    abandoned.client.code(&world.ada, &[]).await;
    world.site.browser().open("/connections", &world.ada).await;

    let short_lived = ["authorizations", "hubid_logins", "page_sessions", "device_codes", "rate_counters"];
    let retained = ["access_tokens", "refresh_tokens", "connections"];
    for (days, tables, secrets) in [(2, &short_lived[..], 1), (60, &retained, 0)] {
        for table in tables {
            assert_ne!(world.count(table).await, 0, "{table}");
        }
        world.wait(days * DAY);
        world.server.run_jobs().await;
        for table in tables {
            assert_eq!(world.count(table).await, 0, "{table}");
        }
        assert_eq!(world.count("connections WHERE sealed IS NOT NULL").await, secrets);
    }
    for (client, status) in [(&ada.client, 200), (&operators, 200), (&abandoned.client, 400)] {
        assert_eq!(authorize(client, &[]).await.status, status);
    }
}
