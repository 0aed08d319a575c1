//! Clients admitted by name, and the home page that gives their steps.

use reqwest::Method;
use serde_json::json;

use crate::support::{Reply, World, run, setup};

/// Each name, a callback that it stands for, and words from its steps on the home page.
const CLIENTS: [(&str, &str, &str); 6] = [
    ("claude", "https://claude.com/api/mcp/auth_callback", "Add custom connector"),
    ("loopback", "http://[::1]:5000/back", "codex mcp add"),
    ("chatgpt", "https://chatgpt.com/connector/oauth/Ab-3_x", "ChatGPT"),
    ("cursor", "cursor://anysphere.cursor-mcp/oauth/callback", "Cursor"),
    ("vscode", "https://insiders.vscode.dev/redirect", "VS Code"),
    ("copilot-studio", "https://global.consent.azure-apim.net/redirect/one-agent", "Copilot Studio"),
];

async fn registers(world: &World, uri: &str) -> bool {
    Reply::to(world.site.json("/register", &json!({ "redirect_uris": [uri] }))).await.status == 201
}

async fn assert_admits(world: &World, names: &[&str]) {
    let home = world.site.get("/").await.words();
    for (name, callback, steps) in CLIENTS {
        let expected = names.contains(&name);
        assert_eq!((name, registers(world, callback).await, home.contains(steps)), (name, expected, expected));
    }
}

#[tokio::test]
async fn a_name_admits_that_client_alone_and_the_home_page_gives_only_its_steps() {
    assert_admits(&World::start().await, &["claude", "loopback"]).await;
    for (name, ..) in CLIENTS {
        assert_admits(&World::with(&[("ALLOWED_REDIRECT_URIS", name)]).await, &[name]).await;
    }
}

#[tokio::test]
async fn a_name_admits_no_other_page_on_the_clients_host() {
    let world = World::with(&[("ALLOWED_REDIRECT_URIS", "ChatGPT, vscode")]).await;
    assert!(registers(&world, "https://chatgpt.com/connector_platform_oauth_redirect").await);
    for path in ["share/1", "connector/oauth/", "connector/oauth/a/b", "connector/oauth/a?b", "connector/oauth/../a"] {
        assert!(!registers(&world, &format!("https://chatgpt.com/{path}")).await, "{path}");
    }
    assert!(!registers(&world, "https://vscode.dev/github/someone").await);
}

#[tokio::test]
async fn the_home_page_follows_what_can_connect_however_it_is_set() {
    let world = World::with(&[("ALLOWED_REDIRECT_URIS", "https://vscode.dev/redirect")]).await;
    let home = world.site.get("/").await.words();
    assert!(home.contains(&format!(r#""url": "{}/mcp""#, world.site.url)) && !home.contains("Claude"), "{home}");

    let closed = [("DYNAMIC_REGISTRATION_ENABLED", "false"), ("CLIENT_METADATA_ENABLED", "false")];
    assert!(!world.replica(&closed).await.site.get("/").await.words().contains("VS Code"));
}

#[tokio::test]
async fn a_misspelt_name_stops_the_start_and_the_names_are_given() {
    let setup = setup().set("PORT", 0).set("ALLOWED_REDIRECT_URIS", "claude vs-code");
    run(&setup, &["serve"]).await.assert_failed("vscode or copilot-studio");
}

#[tokio::test]
async fn a_browser_that_opens_the_endpoint_is_led_home_and_a_client_is_still_challenged() {
    let world = World::start().await;
    let ask = |method, accept| Reply::to(world.site.request(method, "/mcp").header("accept", accept));

    let opened = ask(Method::GET, "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8").await;
    assert_eq!((opened.status, opened.header("location")), (303, Some(&*format!("{}/", world.site.url))));

    for accept in ["*/*", "text/event-stream", "application/json, text/html"] {
        assert_eq!(ask(Method::GET, accept).await.status, 401, "{accept}");
    }
    assert_eq!(ask(Method::POST, "text/html").await.status, 401);
}
