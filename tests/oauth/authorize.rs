//! The request at `/authorize`, and where its answer may go.

use serde_json::json;

use crate::oauth::steps::{Consent, authorize};
use crate::support::{Client, Form, REDIRECT_URI, World};

#[tokio::test]
async fn nothing_is_sent_to_a_uri_that_is_not_known_to_be_the_clients() {
    let world = World::start().await;
    let client = world.client().await;
    for bad in [
        ("client_id", ""),
        ("client_id", "unknown"),
        ("client_id", "nul\0"),
        ("redirect_uri", "https://evil.example/callback"),
        ("redirect_uri", "https://claude.ai/api/mcp/auth_callback"),
        ("redirect_uri", "http://127.0.0.1:9/callback/"),
        ("redirect_uri", "http://127.0.0.1:9/x/../callback"),
        ("redirect_uri", "http://127.0.0.1:9@evil.example/callback"),
        ("redirect_uri", "http://127.0.0.1:9/callback\r\nSet-Cookie: a=b"),
    ] {
        authorize(&client, &[bad, ("response_type", "token")]).await.assert_page(400, "This app cannot connect");
    }
    authorize(&client, &[("redirect_uri", REDIRECT_URI); 2]).await.assert_page(400, "only once");
    assert_eq!(world.count("authorizations").await, 0);
}

#[tokio::test]
async fn only_a_client_with_one_uri_may_leave_it_out() {
    let world = World::start().await;
    assert_eq!(authorize(&world.client().await, &[("redirect_uri", "")]).await.status, 200);
    let two = Client::register_with(&world.site, json!({ "redirect_uris": [REDIRECT_URI, "http://localhost/"] })).await;
    authorize(&two, &[("redirect_uri", "")]).await.assert_page(400, "redirect_uri is required");
}

#[tokio::test]
async fn a_native_app_gets_its_code_on_the_port_that_it_asked_for() {
    let world = World::start().await;
    let client = Client { redirect_uri: "http://127.0.0.1:49152/callback".into(), ..world.client().await };
    let mut consent = Consent::open(&client, world.site.browser()).await;
    let back = consent.allow_as(&world.ada).await;
    assert!(back.header("location").unwrap().starts_with("http://127.0.0.1:49152/callback?code="));
    assert_eq!(consent.exchange(&back).await.status, 200);
}

#[tokio::test]
async fn other_mistakes_go_back_to_the_client_with_its_state_and_our_issuer() {
    let world = World::start().await;
    let (client, padded) = (world.client().await, format!("{}=", "a".repeat(42)));
    for (params, error) in [
        (&[("response_type", "token")][..], "unsupported_response_type"),
        (&[("response_type", "")], "invalid_request"),
        (&[("code_challenge", "")], "invalid_request"),
        (&[("code_challenge", "short")], "invalid_request"),
        (&[("code_challenge", &padded)], "invalid_request"),
        (&[("code_challenge_method", "plain")], "invalid_request"),
        (&[("code_challenge_method", "")], "invalid_request"),
        (&[("scope", "ven:read"), ("scope", "hubs:read")], "invalid_request"),
        (&[("resource", &world.site.url), ("resource", "https://evil.example/mcp")], "invalid_target"),
    ] {
        let reply = authorize(&client, params).await;
        reply.assert_sent_back(error);
        assert_eq!(reply.redirect_param("state").as_deref(), Some("some state"));
        assert_eq!(reply.redirect_param("iss").as_ref(), Some(&world.site.url));
    }
    for state in ["nul\0", &"a".repeat(8193)] {
        authorize(&client, &[("state", state)]).await.assert_sent_back("invalid_request");
    }
}

#[tokio::test]
async fn an_answer_keeps_a_long_state_and_the_uris_own_query_less_what_could_pass_for_ours() {
    let world = World::start().await;
    let uri = "http://localhost/back?tenant=a%20b&%63ode=forged&iss=forged&error=forged";
    let client = Client::register_with(&world.site, json!({ "redirect_uris": [uri] })).await;
    let (mut browser, state) = (world.site.browser(), "é&=+ #\"<%".repeat(300));
    let page = browser.get(&client.authorization(&[("state", &state)]).target).await;
    let back = browser.decide_as(&world.pip, Form::on(&page, "/consent")).await;
    let location = back.header("location").unwrap();
    assert!(location.starts_with("http://localhost/back?tenant=a%20b&code=") && !location.contains("forged"));
    assert_eq!(back.redirect_param("state"), Some(state));
}

#[tokio::test]
async fn our_resource_is_known_in_each_way_that_clients_spell_it() {
    let world = World::with(&[("PUBLIC_URL", "https://mcp.example")]).await;
    let client = world.client().await;
    for ours in ["https://mcp.example/mcp", "HTTPS://MCP.example/mcp/", "https://mcp.example", ""] {
        assert_eq!(authorize(&client, &[("resource", ours); 2]).await.status, 200, "{ours}");
    }
    for other in ["https://mcp.example.org/mcp", "https://mcp.example:1/mcp", "https://mcp.example/mcp#a", "/mcp"] {
        authorize(&client, &[("resource", other)]).await.assert_sent_back("invalid_target");
    }
}

#[tokio::test]
async fn unknown_and_disabled_scopes_are_dropped_and_the_defaults_fill_an_empty_request() {
    let enabled = ("ENABLED_SCOPES", "profile:read hubs:read ven:read");
    let world = World::with(&[enabled, ("DEFAULT_SCOPES", "hubs:read")]).await;
    let client = world.client().await;
    for (asked, offered) in
        [("openid ven:read ven:send", "ven:read"), ("ven:send email", "hubs:read"), ("", "hubs:read")]
    {
        assert_eq!(Form::on(&authorize(&client, &[("scope", asked)]).await, "/consent").offered, [offered]);
    }
}
