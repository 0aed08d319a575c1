//! The limits on reads and on requests.

use std::time::Duration;

use serde_json::json;

use crate::support::{Connection, MINUTE, Outcome, Reply, setup};
use crate::tools::seat::*;

/// At the start of a minute.
async fn start(limit: &str, per_minute: u32) -> Seat {
    let seat = Seat::of(setup().set(limit, per_minute)).await;
    seat.clock.advance(Duration::from_secs(seat.clock.now().seconds_left_of_minute()));
    seat
}

async fn read(connection: &Connection) -> Outcome {
    connection.call("hubs_list", json!({})).await
}

#[tokio::test]
async fn reads_are_limited_for_each_connection_and_a_refresh_changes_nothing() {
    let seat = start("RATE_LIMIT_READ_PER_MINUTE", 3).await;
    for _ in 0..3 {
        read(&seat.ada).await.assert_ok();
    }

    read(&seat.ada.refreshed().await).await.assert_error("seconds");
    assert_eq!(seat.count("GET /user/hubs"), 3);
    seat.ada.call("hubid_set_status", json!({ "message": "Out" })).await.assert_ok();
    read(&seat.connect("ada", "").await).await.assert_ok();

    seat.clock.advance(MINUTE);
    read(&seat.ada).await.assert_ok();
}

#[tokio::test]
async fn a_replica_learns_of_reads_made_at_another() {
    // Far more than the second replica can make by itself while it waits.
    let seat = start("RATE_LIMIT_READ_PER_MINUTE", 2000).await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    let cheap_reads = json!(vec![message("tools/call", json!({ "name": "hubs_get" })); 20]);
    for _ in 0..100 {
        Reply::to(seat.ada.post(&cheap_reads)).await;
    }

    eventually(async || read(&elsewhere).await.error().is_some_and(|text| text.contains("Rate limit"))).await;
}

#[tokio::test]
async fn too_many_requests_get_429_and_each_message_of_a_batch_counts() {
    let seat = start("RATE_LIMIT_REQUESTS_PER_MINUTE", 4).await;
    assert_eq!(Reply::to(seat.ada.post(&json!(vec![message("ping", json!({})); 4]))).await.status, 200);

    let reply = read(&seat.ada).await.0;

    assert_eq!((reply.status, seat.count("GET /user/hubs")), (429, 0));
    assert!((1..=60).contains(&reply.header("retry-after").unwrap().parse::<u8>().unwrap()));
    seat.clock.advance(MINUTE);
    assert!(seat.ada.is_live().await);
}
