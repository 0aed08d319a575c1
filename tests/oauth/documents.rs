//! Clients that are described by a metadata document, and the fence around its fetch.

use futures_util::future::join_all;
use serde_json::json;

use crate::oauth::steps::authorize;
use crate::support::web::PUBLIC_ADDRESS;
use crate::support::{Client, MINUTE, Reply, SECOND, World};

const CLAUDE_CODE: &str = "https://claude.ai/oauth/claude-code-client-metadata";

async fn ask_as(world: &World, id: &str) -> Reply {
    authorize(&Client::known_as(&world.site, id), &[]).await
}

#[tokio::test]
async fn a_described_client_connects_as_a_public_one_and_only_authorize_fetches() {
    let world = World::start().await;
    let declared = json!({ "token_endpoint_auth_method": "private_key_jwt", "grant_types": ["jwt-bearer"] });
    let client = Client::known_as(&world.site, &world.web.publish("/client", "Cache-Control: no-store\r\n", declared));
    let ada = client.connect(&world.ada, &[]).await.refreshed().await;
    assert!(ada.is_live().await);
    assert_eq!((*world.web.lookups.borrow(), world.web.fetches(), world.count("clients").await), (1, 1, 0));
    authorize(&client, &[]).await.assert_page(200, "not verified: Example app");
}

#[tokio::test]
async fn a_document_cannot_send_a_code_outside_the_allowed_list_or_its_own() {
    let world = World::start().await;
    let id = world.web.publish("/client", "", json!({ "redirect_uris": ["https://app.example/back"] }));
    let client = Client::known_as(&world.site, &id);
    authorize(&client, &[("redirect_uri", "https://app.example/back")]).await.assert_page(400, "ALLOWED_REDIRECT_URIS");
    authorize(&client, &[]).await.assert_page(400, "not one that this client registered");
}

#[tokio::test]
async fn a_document_that_is_wrong_large_moved_or_not_its_hosts_is_an_error_page() {
    let world = World::start().await;
    let web = &world.web;
    web.publish("/right", "", json!({ "client_id": "https://app.example/moved" }));
    web.reply("/moved", 302, "Location: /right\r\n", "");
    web.reply("/page", 200, "", "<html>");
    web.publish("/uncertified", "", json!({ "client_id": "https://other.example/uncertified" }));
    for (id, words) in [
        (web.publish("/other", "", json!({ "client_id": "https://app.example/other/" })), "exactly its own URL"),
        (web.publish("/nameless", "", json!({ "client_name": " " })), "no client_name"),
        (web.publish("/nowhere", "", json!({ "redirect_uris": null })), "redirect_uris"),
        (web.publish("/large", "", json!({ "padding": "a".repeat(64 * 1024) })), "over 65536 bytes"),
        ("https://app.example/moved".into(), "answered 302"),
        ("https://app.example/page".into(), "not JSON"),
        ("https://other.example/uncertified".into(), "certificate"),
    ] {
        ask_as(&world, &id).await.assert_page(400, words);
    }
    assert_eq!(web.fetches(), 6);
    let nearly_too_large = web.publish("/fits", "", json!({ "padding": "a".repeat(63 * 1024) }));
    assert_eq!(ask_as(&world, &nearly_too_large).await.status, 200);
}

#[tokio::test]
async fn a_name_with_any_address_that_is_not_public_is_never_connected_to() {
    let world = World::start().await;
    let id = world.web.publish("/client", "", json!({}));
    let [loopback, mapped] = ["127.0.0.1", "::ffff:127.0.0.1"].map(|address| address.parse().unwrap());
    for addresses in [vec![], vec![loopback], vec![PUBLIC_ADDRESS, mapped]] {
        *world.web.addresses.lock().unwrap() = addresses;
        ask_as(&world, &id).await.assert_page(400, "public addresses only");
    }
    assert_eq!((*world.web.lookups.borrow(), world.web.fetches()), (3, 0));
}

#[tokio::test]
async fn a_host_that_never_answers_is_given_up_on() {
    let world = World::start().await;
    let _silence = world.web.gate.write().await;
    ask_as(&world, &world.web.publish("/client", "", json!({}))).await.assert_page(400, "over 5 seconds");
}

#[tokio::test]
async fn a_document_is_kept_as_it_says_up_to_an_hour_and_no_longer() {
    let world = World::start().await;
    for (id, kept) in [
        (world.web.publish("/short", "Cache-Control: public, Max-Age=300\r\n", json!({})), 5 * MINUTE),
        (world.web.publish("/long", "Cache-Control: max-age=86400\r\n", json!({})), 60 * MINUTE),
        (world.web.publish("/silent", "", json!({})), 60 * MINUTE),
    ] {
        let before = world.web.fetches();
        for (wait, fetches) in [(SECOND, 1), (kept - 30 * SECOND, 1), (30 * SECOND, 2)] {
            world.wait(wait);
            ask_as(&world, &id).await;
            assert_eq!(world.web.fetches() - before, fetches, "{id}");
        }
    }
}

#[tokio::test]
async fn a_failed_fetch_is_not_remembered() {
    let world = World::start().await;
    for (status, body, words) in [(503, "", "answered 503"), (200, "{}", "not valid")] {
        world.web.reply("/client", status, "", body);
        ask_as(&world, "https://app.example/client").await.assert_page(400, words);
    }
    ask_as(&world, &world.web.publish("/client", "", json!({}))).await.assert_page(200, "Example app");
}

#[tokio::test]
async fn an_address_gets_twenty_fetches_a_minute_and_hits_and_bad_urls_are_free() {
    let world = World::start().await;
    let ids: Vec<_> = (0..21).map(|n| world.web.publish(&format!("/{n}"), "", json!({}))).collect();
    world.next_minute();
    for id in &ids[..20] {
        ask_as(&world, "https://app.example:8443/client").await.assert_page(400, "port 443");
        assert_eq!([ask_as(&world, id).await.status, ask_as(&world, &ids[0]).await.status], [200; 2]);
    }
    ask_as(&world, &ids[20]).await.assert_limited();
    assert_eq!(ask_as(&world, CLAUDE_CODE).await.status, 200);
    assert_eq!(world.web.fetches(), 20);

    world.next_minute();
    assert_eq!(ask_as(&world, &ids[20]).await.status, 200);
}

#[tokio::test]
async fn four_fetches_run_at_once_and_requests_for_one_document_share_one() {
    let world = World::start().await;
    let ids: Vec<_> = (0..5).map(|n| world.web.publish(&format!("/{n}"), "", json!({}))).collect();
    let gate = world.web.gate.write().await;
    let fifth = async {
        world.web.requests.subscribe().wait_for(|count| *count == 4).await.unwrap();
        ask_as(&world, &ids[4]).await.assert_page(503, "try again shortly");
        drop(gate);
    };
    let (held, ()) = tokio::join!(join_all((0..8).map(|n| ask_as(&world, &ids[n % 4]))), fifth);
    assert!(held.iter().all(|page| page.status == 200));
    assert_eq!(ask_as(&world, &ids[4]).await.status, 200);
    assert_eq!(world.web.fetches(), 5);
}

#[tokio::test]
async fn claudes_clients_connect_by_pinned_copies_until_their_host_answers() {
    let world = World::start().await;
    let hosted = Client {
        redirect_uri: "https://claude.ai/api/mcp/auth_callback".into(),
        ..Client::known_as(&world.site, "https://claude.ai/oauth/mcp-oauth-client-metadata")
    };
    for client in [hosted, Client::known_as(&world.site, CLAUDE_CODE)] {
        assert!(client.connect(&world.ada, &[]).await.is_live().await);
    }
    ask_as(&world, "https://claude.ai/oauth/other").await.assert_page(400, "answered 403");

    world.web.publish("/oauth/claude-code-client-metadata", "", json!({ "client_id": CLAUDE_CODE }));
    ask_as(&world, CLAUDE_CODE).await.assert_page(200, "Example app");
}
