//! Exchanging a code at `/token`.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{Connection, MINUTE, Reply, World};

#[tokio::test]
async fn a_member_and_an_agent_each_sign_in_and_act_as_themselves() {
    let world = World::start().await;
    for (who, kind) in [(&world.ada, "member"), (&world.pip, "agent")] {
        let profile = world.site.connect(who).await.call("hubid_get_profile", json!({})).await.assert_ok();
        assert_eq!((&profile["id"], &profile["principal"]), (&json!(who.id), &json!(kind)));
    }
}

#[tokio::test]
async fn a_code_buys_tokens_at_any_replica_with_no_call_to_hubid() {
    let world = World::start().await;
    let (client, other) = (world.client().await, world.replica(&[]).await);
    let (code, verifier) = client.code(&world.ada, &[("scope", "ven:read offline_access hubs:read")]).await;
    let asked_before = world.sandbox.requests("*").len();

    let reply = client.at(&other.site).exchange(&code, &verifier, &[("redirect_uri", ""), ("unknown", "x")]).await;
    let ada = Connection::new(&client, &reply);
    let expected = json!({
        "access_token": ada.access_token,
        "refresh_token": ada.refresh_token,
        "token_type": "Bearer",
        "expires_in": 3600,
        "scope": "hubs:read ven:read",
    });
    assert_eq!((&reply.json, reply.header("cache-control")), (&expected, Some("no-store")));
    assert_eq!([&code, &ada.access_token, &ada.refresh_token].map(String::len), [43; 3]);
    assert_eq!(world.sandbox.requests("*").len(), asked_before);
    assert!(ada.is_live().await);
}

#[tokio::test]
async fn someone_who_has_only_seen_a_code_can_neither_spend_it_nor_end_its_connection() {
    let world = World::start().await;
    let (client, stranger) = (world.client().await, world.client().await);
    let (code, verifier) = client.code(&world.ada, &[]).await;
    let try_all = async || {
        for wrong in [
            ("client_id", stranger.id.as_str()),
            ("code_verifier", &verifier[1..]),
            ("redirect_uri", "http://127.0.0.1:10/callback"),
            ("code", "unknown"),
        ] {
            client.exchange(&code, &verifier, &[wrong]).await.assert_invalid_grant();
        }
    };
    try_all().await;
    let ada = Connection::new(&client, &client.exchange(&code, &verifier, &[]).await);
    try_all().await;
    assert!(ada.refreshed().await.is_live().await);
}

#[tokio::test]
async fn a_code_that_comes_again_ends_its_connection_and_no_other() {
    let world = World::start().await;
    let client = world.client().await;
    let (earlier, (code, verifier)) = (client.connect(&world.ada, &[]).await, client.code(&world.ada, &[]).await);
    let ada = Connection::new(&client, &client.exchange(&code, &verifier, &[]).await);
    assert!(ada.is_live().await);

    client.exchange(&code, &verifier, &[]).await.assert_invalid_grant();
    assert!(!ada.is_live().await);
    client.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    assert!(earlier.is_live().await);
}

#[tokio::test]
async fn of_exchanges_that_race_at_two_replicas_one_wins() {
    let world = World::start().await;
    let (client, other) = (world.client().await, world.replica(&[]).await);
    let (code, verifier) = client.code(&world.ada, &[]).await;
    let clients = [client.at(&other.site), client];
    let replies = join_all((0..10).map(|n| clients[n % 2].exchange(&code, &verifier, &[]))).await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(Reply::assert_invalid_grant);
}

#[tokio::test]
async fn a_code_lasts_five_minutes() {
    let world = World::start().await;
    let client = world.client().await;
    let (prompt, late) = (client.code(&world.ada, &[]).await, client.code(&world.ada, &[]).await);
    world.wait(4 * MINUTE);
    assert_eq!(client.exchange(&prompt.0, &prompt.1, &[]).await.status, 200);
    world.wait(MINUTE);
    client.exchange(&late.0, &late.1, &[]).await.assert_invalid_grant();
}

#[tokio::test]
async fn a_malformed_request_is_named_and_leaves_the_code_unspent() {
    let world = World::start().await;
    let client = world.client().await;
    let (code, verifier) = client.code(&world.ada, &[]).await;
    let large = "a".repeat(64 * 1024);
    for (params, status, error) in [
        (&[("grant_type", "")][..], 400, "invalid_request"),
        (&[("code", "")], 400, "invalid_request"),
        (&[("code_verifier", "")], 400, "invalid_request"),
        (&[("code", &code), ("code", &code)], 400, "invalid_request"),
        (&[("scope", "a"), ("scope", "b")], 400, "invalid_request"),
        (&[("client_id", "nul\0")], 400, "invalid_request"),
        (&[("grant_type", "password")], 400, "unsupported_grant_type"),
        (&[("resource", "https://evil.example/mcp")], 400, "invalid_target"),
        (&[("client_id", "unknown")], 401, "invalid_client"),
        (&[("padding", &large)], 413, "invalid_request"),
    ] {
        let reply = client.exchange(&code, &verifier, params).await;
        reply.assert_oauth_error(status, error);
        assert!(reply.json["error_description"].is_string() && reply.header("cache-control") == Some("no-store"));
    }
    Reply::to(world.site.json("/token", &json!({}))).await.assert_oauth_error(400, "invalid_request");
    world.site.get("/token").await.assert_oauth_error(405, "invalid_request");
    assert_eq!(client.exchange(&code, &verifier, &[("resource", &world.site.url)]).await.status, 200);
}
