//! What `/mcp` accepts as a token.

use serde_json::json;

use crate::support::{Connection, Reply, World};

#[tokio::test]
async fn only_the_authorization_header_carries_a_token() {
    let world = World::with(&[("DEFAULT_SCOPES", "hubs:read")]).await;
    let (site, token) = (&world.site, world.site.connect(&world.ada).await.access_token);
    let ping = |path: &str| site.json(path, &json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }));
    let challenge = format!(
        r#"Bearer resource_metadata="{}/.well-known/oauth-protected-resource/mcp", scope="hubs:read""#,
        site.url
    );
    for request in [
        ping(&format!("/mcp?access_token={token}")),
        ping("/mcp").header("authorization", format!("Basic {token}")),
        site.form("/mcp", &[("access_token", &token)]),
        site.request(reqwest::Method::GET, "/mcp/"),
    ] {
        let reply = Reply::to(request).await;
        assert_eq!((reply.status, reply.header("www-authenticate")), (401, Some(&*challenge)));
        assert!(reply.json.is_object());
    }
    assert_eq!(Reply::to(ping("/mcp/").header("authorization", format!("bEARER {token}"))).await.status, 200);
}

#[tokio::test]
async fn a_refresh_token_or_a_code_is_an_invalid_token() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    for access_token in [ada.refresh_token.clone(), ada.client.code(&world.ada, &[]).await.0] {
        let reply = Connection { access_token, ..ada.clone() }.rpc("ping", json!({})).await;
        assert_eq!(reply.status, 401);
        assert!(reply.header("www-authenticate").unwrap().contains(r#"error="invalid_token""#));
    }
}

#[tokio::test]
async fn nothing_issued_under_one_public_url_works_under_another() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let (code, verifier) = ada.client.code(&world.ada, &[]).await;
    let moved = world.replica(&[("PUBLIC_URL", "https://moved.example")]).await;
    let there = ada.at(&moved.site);
    assert!(!there.is_live().await);
    there.client.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    there.client.exchange(&code, &verifier, &[]).await.assert_invalid_grant();
    assert!(ada.refreshed().await.is_live().await);
}

#[tokio::test]
async fn a_scope_that_is_disabled_later_is_no_longer_honoured() {
    let world = World::start().await;
    let ada = world.client().await.connect(&world.ada, &[("scope", "profile:read hubs:read")]).await;
    let stricter = world.replica(&[("ENABLED_SCOPES", "hubs:read ven:read")]).await;
    let there = ada.at(&stricter.site);
    assert_eq!(there.call("hubid_get_profile", json!({})).await.data(), None);
    there.call("hubs_list", json!({})).await.assert_ok();
    assert_eq!(there.client.refresh(&ada.refresh_token, &[]).await.json["scope"], "hubs:read");
}
