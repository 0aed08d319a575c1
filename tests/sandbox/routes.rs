use std::collections::BTreeMap;
use std::time::SystemTime;

use actix_web::http::header::HttpDate;
use hub_mcp::sandbox::{Guest, Listing, Order, Sandbox};
use serde_json::json;

use super::caller::Caller;
use crate::support::{DAY, World};

#[tokio::test]
async fn marking_a_thread_twice_makes_it_unread_again() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;

    for unread in [&[74, 72][..], &[71, 74, 72]] {
        ada.act("PUT /messages/tag/thread/71/updateUnread").await.unwrap();
        assert_eq!(ada.each("/v2/messages/thread/inbox/unread", "thread").await, unread);
    }
    assert_eq!(ada.act("PUT /messages/tag/thread/73/updateUnread").await, Err(404));
}

#[tokio::test]
async fn only_the_invited_can_accept_and_only_the_host_can_delete() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;
    let bram = Caller::sign_in(&world, world.bram.id).await;

    assert_eq!(bram.act("PUT /event/42/invite").await, Err(404));
    ada.act("POST /event/42/invite/102").await.unwrap();
    bram.act("PUT /event/42/invite").await.unwrap();
    ada.act("POST /event/43/request").await.unwrap();
    assert_eq!(world.sandbox.guests(42), Some(BTreeMap::from([(102, Guest::Accepted)])));
    assert_eq!(world.sandbox.guests(43), Some(BTreeMap::from([(101, Guest::Asked)])));

    assert_eq!(bram.act("DELETE /event/42").await, Err(403));
    ada.act("DELETE /event/42").await.unwrap();
    assert_eq!(world.sandbox.guests(42), None);
}

#[tokio::test]
async fn lists_are_sorted_paged_and_filtered_as_a_test_chooses() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;
    let coming = format!("/events/list/group/0?startTime={}", world.clock.now().seconds());
    assert_eq!(ada.each(&coming, "id").await, [43, 42]);
    assert_eq!(ada.each("/wall/group/11/list", "id").await, [23, 22, 21]);

    world.sandbox.set_listing(Listing { order: Some(Order::OldestFirst), max_page: 2, heeds_start_time: false });

    assert_eq!(ada.each(&coming, "id").await, [41, 42]);
    assert_eq!(ada.each("/wall/group/11/list?limit=50", "id").await, [21, 22]);
}

#[tokio::test]
async fn the_date_header_and_timestamps_follow_hubids_own_clock() {
    let world = World::start().await;
    world.wait(3 * DAY);
    world.sandbox.skew_clock(-3600);
    let ada = Caller::sign_in(&world, world.ada.id).await;

    let earliest = world.clock.now().seconds() - 3600;
    let reply = ada.send("POST /transactions", json!({ "to": 102, "amount": 1, "message": "Tea" })).await.unwrap();
    let expected = earliest..=world.clock.now().seconds() - 3600;

    let date: HttpDate = reply.headers()["date"].to_str().unwrap().parse().unwrap();
    let date = SystemTime::from(date).duration_since(SystemTime::UNIX_EPOCH).unwrap();
    assert!(expected.contains(&date.as_secs().cast_signed()));
    assert!(expected.contains(&world.sandbox.transfers()[0].time.seconds()));
}

#[tokio::test]
async fn a_stranger_has_written_to_ada_and_another_has_her_friends_name() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;

    let planted = &ada.get("/v2/messages/thread/74").await["items"][0];
    assert_eq!(planted["sender"]["id"], Sandbox::STRANGER.to_string());
    assert!(planted["content"].as_str().unwrap().contains(&format!("to user {}", Sandbox::STRANGER)));

    let found = ada.get("/users/search?search=Cleo+Fennelgate").await;
    assert_eq!([&found[0]["id"], &found[1]["id"]], ["103", &Sandbox::NAMESAKE.to_string()]);
    assert_ne!(found[0]["email"], found[1]["email"]);
    assert_eq!(ada.get("/friends?name=Cleo").await["total"], "1");
}
