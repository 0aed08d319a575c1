//! `/register`, and how a client then proves who it is.

use serde_json::{Value, json};

use crate::oauth::steps::authorize;
use crate::support::{Client, REDIRECT_URI, Reply, World};

async fn register(world: &World, metadata: Value) -> Reply {
    Reply::to(world.site.json("/register", &metadata)).await
}

#[tokio::test]
async fn a_client_is_registered_with_what_can_be_kept_of_its_request() {
    let world = World::start().await;
    let asked = json!({
        "client_id": "my-own-choice",
        "client_name": " Edi\u{0}tor\u{202e} ",
        "redirect_uris": ["cursor://app/back", REDIRECT_URI, 7, "http://localhost.evil.example/", REDIRECT_URI],
        "grant_types": ["client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "logo_uri": "",
        "scope": null,
    });
    let reply = register(&world, asked).await;
    assert_eq!((reply.status, reply.header("cache-control")), (201, Some("no-store")));
    assert_ne!(reply.json["client_id"], "my-own-choice");
    let expected = json!({
        "client_id": reply.json["client_id"].as_str().unwrap(),
        "client_id_issued_at": reply.json["client_id_issued_at"].as_i64().unwrap(),
        "client_name": "Editor",
        "redirect_uris": [REDIRECT_URI],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    assert_eq!(reply.json, expected);
}

#[tokio::test]
async fn a_request_with_nothing_to_keep_is_refused_and_stores_nothing() {
    let world = World::start().await;
    for uris in [json!(null), json!([]), json!(REDIRECT_URI), json!(["https://evil.example/", "http://@localhost/"])] {
        register(&world, json!({ "redirect_uris": uris })).await.assert_oauth_error(400, "invalid_redirect_uri");
    }
    let long: Vec<_> = (0..5).map(|n| format!("http://127.0.0.1/{n}{}", "a".repeat(1900))).collect();
    let too_many = vec![REDIRECT_URI; 33];
    for body in [json!([]), json!("text"), json!({ "redirect_uris": too_many }), json!({ "redirect_uris": long })] {
        register(&world, body).await.assert_oauth_error(400, "invalid_client_metadata");
    }
    let deep = format!(r#"{{"a":{}"#, "[".repeat(50_000));
    Reply::to(world.site.form("/register", &[]).body(deep)).await.assert_oauth_error(400, "invalid_client_metadata");
    let large = json!({ "redirect_uris": [REDIRECT_URI], "client_name": "a".repeat(64 * 1024) });
    assert_eq!(register(&world, large).await.status, 413);
    assert_eq!(world.count("clients").await, 0);

    assert_eq!(register(&world, json!({ "redirect_uris": vec![REDIRECT_URI; 32] })).await.status, 201);
}

#[tokio::test]
async fn a_secret_may_come_by_basic_or_in_the_body_whichever_was_registered() {
    let world = World::start().await;
    let metadata = json!({ "redirect_uris": [REDIRECT_URI], "token_endpoint_auth_method": "client_secret_post" });
    let registered = register(&world, metadata).await.json;
    assert_eq!(registered["client_secret_expires_at"], 0);
    let [id, secret] = ["client_id", "client_secret"].map(|field| registered[field].as_str().unwrap());
    let public = world.client().await.id;

    for (basic, [body_id, body_secret], status) in [
        (None, [id, secret], 200),
        (Some([id, secret]), ["", ""], 200),
        (Some([id, secret]), [id, ""], 200),
        (None, [&public, ""], 200),
        (Some([&public, ""]), ["", ""], 200),
        (None, [id, ""], 401),
        (None, ["", ""], 401),
        (None, ["unknown", ""], 401),
        (None, [&public, secret], 401),
        (Some([id, "wrong"]), ["", ""], 401),
        (Some([id, secret]), [&public, ""], 401),
        (Some([id, secret]), [id, "wrong"], 401),
        (Some(["%00", secret]), ["", ""], 401),
        (Some(["%ff", secret]), ["", ""], 401),
    ] {
        let fields = [("token", "unknown"), ("client_id", body_id), ("client_secret", body_secret)];
        let request = world.site.form("/revoke", &fields);
        let reply = Reply::to(basic.iter().fold(request, |it, [id, secret]| it.basic_auth(id, Some(secret)))).await;
        assert_eq!(reply.status, status, "{basic:?} with {fields:?}");
        let challenged = reply.header("www-authenticate").is_some_and(|challenge| challenge.starts_with("Basic "));
        assert_eq!(challenged, status == 401 && basic.is_some());
    }
}

#[tokio::test]
async fn taking_a_uri_off_the_list_stops_the_clients_that_registered_it() {
    let world = World::with(&[("ALLOWED_REDIRECT_URIS", "cursor://anysphere.cursor-mcp/back")]).await;
    let metadata = json!({ "redirect_uris": ["cursor://anysphere.cursor-mcp/back"] });
    let client = Client::register_with(&world.site, metadata).await;
    assert!(client.connect(&world.ada, &[]).await.is_live().await);

    let stricter = world.replica(&[("ALLOWED_REDIRECT_URIS", "")]).await;
    authorize(&client.at(&stricter.site), &[]).await.assert_page(400, "ALLOWED_REDIRECT_URIS");
}
