//! What is advertised, and what a switch takes away.

use serde_json::json;

use crate::oauth::steps::{DEVICE_FLOW, DEVICE_GRANT, authorize};
use crate::support::{Client, MINUTE, Reply, World};

const SERVER: &str = "/.well-known/oauth-authorization-server";

#[tokio::test]
async fn discovery_spells_the_public_url_one_way_whatever_the_request_says() {
    let scopes = ("ENABLED_SCOPES", "hubs:read,ven:read");
    let world = World::with(&[("PUBLIC_URL", "https://MCP.example:443/"), scopes, DEVICE_FLOW]).await;
    let request = world.site.request(reqwest::Method::GET, SERVER).header("x-forwarded-host", "evil.example");
    let methods = ["none", "client_secret_basic", "client_secret_post"];
    let expected = json!({
        "issuer": "https://mcp.example",
        "authorization_endpoint": "https://mcp.example/authorize",
        "token_endpoint": "https://mcp.example/token",
        "revocation_endpoint": "https://mcp.example/revoke",
        "registration_endpoint": "https://mcp.example/register",
        "device_authorization_endpoint": "https://mcp.example/device_authorization",
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "code_challenge_methods_supported": ["S256"],
        "grant_types_supported": ["authorization_code", "refresh_token", DEVICE_GRANT],
        "scopes_supported": ["hubs:read", "ven:read"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
    });
    assert_eq!(Reply::to(request).await.json, expected);

    for path in ["/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"] {
        let resource = world.site.get(path).await.json;
        assert_eq!(resource["resource"], "https://mcp.example/mcp");
        assert_eq!(resource["authorization_servers"], json!(["https://mcp.example"]));
        assert_eq!(resource["scopes_supported"], expected["scopes_supported"]);
        assert_eq!(resource["bearer_methods_supported"], json!(["header"]));
    }
}

#[tokio::test]
async fn a_feature_that_is_off_is_neither_advertised_nor_served() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let switches = ["DYNAMIC_REGISTRATION_ENABLED", "CLIENT_METADATA_ENABLED", "REFRESH_TOKENS_ENABLED"];
    let off = world.replica(&switches.map(|name| (name, "false"))).await;

    let metadata = off.site.get(SERVER).await.json;
    for field in ["registration_endpoint", "device_authorization_endpoint", "client_id_metadata_document_supported"] {
        assert_eq!(metadata.get(field), None);
    }
    assert_eq!(metadata["grant_types_supported"], json!(["authorization_code"]));
    for path in ["/register", "/device_authorization", "/activate"] {
        assert_eq!(off.site.get(path).await.status, 404);
        assert_eq!(Reply::to(off.site.form(path, &[]).header("origin", "https://claude.ai")).await.status, 404);
    }
    for grant in ["refresh_token", DEVICE_GRANT, "client_credentials"] {
        let reply = ada.client.at(&off.site).refresh(&ada.refresh_token, &[("grant_type", grant)]).await;
        reply.assert_oauth_error(400, "unsupported_grant_type");
    }

    let described = Client::known_as(&off.site, &off.web.publish("/client", "", json!({})));
    authorize(&described, &[]).await.assert_page(400, "client_id is not known");
    described.exchange("code", "verifier", &[]).await.assert_oauth_error(401, "invalid_client");
    assert_eq!(off.web.fetches(), 0);
}

#[tokio::test]
async fn without_refresh_tokens_a_connection_lasts_as_long_as_its_access_token() {
    let world = World::with(&[("REFRESH_TOKENS_ENABLED", "false")]).await;
    let mut consent = world.consent().await;
    let back = consent.allow_as(&world.ada).await;
    let tokens = consent.exchange(&back).await;
    assert_eq!((tokens.status, tokens.json.get("refresh_token")), (200, None));

    world.wait(59 * MINUTE);
    world.site.browser().open("/connections", &world.ada).await.assert_page(200, "Revoke access");
    world.wait(MINUTE);
    world.site.browser().open("/connections", &world.ada).await.assert_page(200, "No app is connected");
}
