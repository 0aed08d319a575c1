//! Refresh tokens, and each way of misusing one.

use std::net::TcpListener;

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::support::{Connection, MINUTE, Reply, SECOND, World};

#[tokio::test]
async fn a_refresh_gives_new_tokens_even_while_hubid_is_down_and_earlier_access_lives_on() {
    let world = World::start().await;
    let first = world.site.connect(&world.ada).await;
    world.server.setup.sandbox.fault("*", Fault::unavailable().always());
    let second = first.refreshed().await;
    assert_ne!(second.refresh_token, first.refresh_token);
    assert_ne!(second.access_token, first.access_token);
    assert!(first.is_live().await && second.is_live().await);
}

#[tokio::test]
async fn processes_that_refresh_together_at_two_replicas_get_one_successor() {
    let world = World::start().await;
    let (ada, other) = (world.site.connect(&world.ada).await, world.replica(&[]).await);
    let processes = [ada.at(&other.site), ada];
    let all = join_all((0..12).map(|n| processes[n % 2].refreshed())).await;
    for each in &all {
        assert_eq!(each.refresh_token, all[0].refresh_token);
        assert!(each.is_live().await);
    }
    assert_eq!(world.count("refresh_tokens").await, 2);
}

#[tokio::test]
async fn a_late_repeat_and_the_next_refresh_do_not_block_each_other() {
    let world = World::start().await;
    let mut behind = world.site.connect(&world.ada).await;
    let mut ahead = behind.refreshed().await;
    for _ in 0..30 {
        let (repeat, next) = tokio::join!(behind.refreshed(), ahead.refreshed());
        assert_eq!(repeat.refresh_token, ahead.refresh_token);
        (behind, ahead) = (ahead, next);
    }
}

#[tokio::test]
async fn the_grace_runs_from_the_first_use_and_a_repeat_after_it_ends_the_connection() {
    let world = World::start().await;
    let first = world.site.connect(&world.ada).await;
    let second = first.refreshed().await;
    world.wait(90 * SECOND);
    assert_eq!(first.refreshed().await.refresh_token, second.refresh_token);
    assert!(second.is_live().await);

    world.wait(30 * SECOND);
    first.client.refresh(&first.refresh_token, &[]).await.assert_invalid_grant();
    assert!(!second.is_live().await);
    second.client.refresh(&second.refresh_token, &[]).await.assert_invalid_grant();
    assert_eq!(world.count("connections WHERE sealed IS NOT NULL").await, 0);
}

#[tokio::test]
async fn with_no_grace_any_repeat_is_a_replay_even_if_the_clock_steps_back() {
    let world = World::with(&[("REFRESH_GRACE_SECONDS", "0")]).await;
    let first = world.site.connect(&world.ada).await;
    let second = first.refreshed().await;
    world.server.setup.clock.rewind(MINUTE);
    first.client.refresh(&first.refresh_token, &[]).await.assert_invalid_grant();
    assert!(!second.is_live().await);
}

#[tokio::test]
async fn replays_of_refresh_tokens_are_counted_for_the_operator() {
    // No other test takes ports on 127.0.0.3, so one that is free there stays free.
    let host = if cfg!(target_os = "linux") { "127.0.0.3" } else { "127.0.0.1" };
    let address = TcpListener::bind((host, 0)).unwrap().local_addr().unwrap().to_string();
    let world = World::with(&[("REFRESH_GRACE_SECONDS", "0"), ("METRICS_ADDRESS", &address)]).await;
    let ada = world.site.connect(&world.ada).await;
    ada.refreshed().await;
    ada.client.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    let metrics = Reply::to(world.site.http.get(format!("http://{address}/metrics"))).await.text;
    assert!(metrics.contains("refresh_replays_total 1\n"), "{metrics}");
}

#[tokio::test]
async fn another_client_can_neither_use_a_token_nor_end_its_connection() {
    let world = World::start().await;
    let (first, stranger) = (world.site.connect(&world.ada).await, world.client().await);
    stranger.refresh(&first.refresh_token, &[]).await.assert_invalid_grant();
    world.wait(10 * MINUTE);
    let second = first.refreshed().await;
    world.wait(10 * MINUTE);
    stranger.refresh(&first.refresh_token, &[]).await.assert_invalid_grant();
    first.client.refresh(&first.access_token, &[]).await.assert_invalid_grant();
    first.client.refresh("", &[]).await.assert_oauth_error(400, "invalid_request");
    assert!(second.refreshed().await.is_live().await);
}

#[tokio::test]
async fn a_scope_narrows_one_access_token_and_never_widens_it() {
    let world = World::start().await;
    let client = world.client().await;
    let ada = client.connect(&world.ada, &[("scope", "profile:read ven:read")]).await;
    client.refresh(&ada.refresh_token, &[("scope", "ven:send")]).await.assert_oauth_error(400, "invalid_scope");

    world.wait(10 * MINUTE);
    let reply = client.refresh(&ada.refresh_token, &[("scope", "ven:read ven:send openid")]).await;
    assert_eq!(reply.json["scope"], "ven:read");
    let narrow = Connection::new(&client, &reply);
    assert_eq!(narrow.call("hubid_get_profile", json!({})).await.0.status, 403);

    let whole = client.refresh(&narrow.refresh_token, &[("scope", "offline_access")]).await;
    assert_eq!(whole.json["scope"], "profile:read ven:read");
}

#[tokio::test]
async fn refreshes_are_limited_for_each_connection_and_a_refused_one_spends_nothing() {
    let world = World::with(&[("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "5"), ("REFRESH_GRACE_SECONDS", "30")]).await;
    world.next_minute();
    let ada = world.site.connect(&world.ada).await;
    let bram = world.site.connect(&world.bram).await;
    for _ in 0..6 {
        bram.client.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    }

    let replies = join_all((0..40).map(|_| ada.client.refresh(&ada.refresh_token, &[]))).await;

    let (granted, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!(granted.len(), 5);
    refused.into_iter().for_each(|reply| reply.assert_limited());
    let ada = Connection::new(&ada.client, granted[0]);
    ada.client.refresh(&ada.refresh_token, &[]).await.assert_limited();
    assert!(bram.refreshed().await.is_live().await);

    world.next_minute();
    assert!(ada.refreshed().await.is_live().await);
}
