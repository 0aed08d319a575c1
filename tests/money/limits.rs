//! The limit on writes is exact, and a write asks the store itself whether it is allowed.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::money::payer::{Payer, payment};
use crate::support::{Connection, MINUTE, Outcome, World};

const STATUS: &str = "PUT /user/status-message";

async fn write(connection: &Connection) -> Outcome {
    connection.call("hubid_set_status", json!({ "message": "Out" })).await
}

/// At the start of a minute, in which four writes are allowed.
async fn start() -> (World, Payer) {
    let world = World::lasting(&[("RATE_LIMIT_WRITE_PER_MINUTE", "4")]).await;
    let ada = world.member().await;
    world.clock.advance(Duration::from_secs(world.clock.now().seconds_left_of_minute()));
    (world, ada)
}

#[tokio::test]
async fn parallel_writes_on_two_replicas_share_one_limit_which_a_refresh_does_not_reset() {
    let (world, ada) = start().await;
    let replica = world.replica(&[]).await;
    let callers = [ada.connection.clone(), ada.at(&replica).connection];

    join_all(callers.iter().cycle().take(16).map(write)).await;
    assert_eq!(world.sandbox.requests(STATUS).len(), 4);

    write(&ada.connection.refreshed().await).await.assert_error("Rate limit reached");
    ada.send(&payment(5, "tea")).await.assert_error("seconds");
    assert_eq!(ada.remaining().await, 500, "reads go on, and nothing was reserved");
    write(&world.connect(&ada.who, &[]).await.connection).await.assert_ok();

    world.clock.advance(MINUTE);
    ada.pays(&payment(5, "tea")).await;
}

#[tokio::test]
async fn replicas_on_either_side_of_a_minute_do_not_reset_each_others_count() {
    let (world, ada) = start().await;
    let ahead = world.replica_with_own_clock().await;
    ahead.clock.advance(MINUTE + Duration::from_secs(1));

    for payer in [ada.at(&ahead), ada].iter().cycle().take(10) {
        write(&payer.connection).await;
    }

    assert_eq!(world.sandbox.requests(STATUS).len(), 4);
}

#[tokio::test]
async fn a_write_heeds_a_change_that_its_replica_has_not_heard_of() {
    let world = World::lasting(&[]).await;
    for (change, status) in [
        ("UPDATE connections SET ended_at = 1", 401),
        ("DELETE FROM access_tokens", 401),
        ("UPDATE connections SET scopes = 'ven:read'", 403),
        ("INSERT INTO disabled_tools (name) VALUES ('ven_send')", 200),
    ] {
        let ada = world.member().await;
        assert!(ada.connection.is_live().await);

        world.sql(change).await;

        let reply = ada.send(&payment(5, "tea")).await.0;
        assert_eq!((reply.status, reply.json.get("result")), (status, None), "{change}");
    }
    assert!(world.moved().is_empty());
}

#[tokio::test]
async fn a_tool_that_the_settings_switch_off_stops_no_other() {
    let world = World::lasting(&[("DISABLED_TOOLS", "ven_request")]).await;
    world.member().await.pays(&payment(5, "tea")).await;
}

#[tokio::test]
async fn a_hubids_connections_share_three_times_the_limit_and_one_that_is_refused_uses_no_more_than_its_own() {
    let (world, ada) = start().await;
    let mut connections = Vec::new();
    for _ in 0..4 {
        connections.push(world.connect(&ada.who, &[]).await.connection);
    }
    world.next_minute();

    join_all((0..20).map(|_| write(&ada.connection))).await;
    assert_eq!(world.sandbox.requests(STATUS).len(), 4);
    join_all(connections.iter().cycle().take(16).map(write)).await;

    assert_eq!(world.sandbox.requests(STATUS).len(), 12);
    write(&world.member().await.connection).await.assert_ok();
}
