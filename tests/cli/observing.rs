//! Metrics and logs.

use std::net::TcpListener;

use hub_mcp::sandbox::Fault;
use reqwest::Method;
use serde_json::{Value, json};

use crate::cli::process::{HOST, Process, send_to_bram};
use crate::support::{Client, Site, World, eventually, hub_mcp, setup};

#[tokio::test]
async fn metrics_count_what_happened_and_name_nobody() {
    let address = TcpListener::bind((HOST, 0)).unwrap().local_addr().unwrap();
    let setup =
        setup().set("METRICS_ADDRESS", address).set("REFRESH_GRACE_SECONDS", 0).set("RATE_LIMIT_READ_PER_MINUTE", 1);
    let process = Process::serve(&setup);
    let site = process.site().await;
    let ada = site.connect(&setup.sandbox.person("ada").unwrap()).await;

    // Three, so that two fall within one minute.
    for _ in 0..3 {
        ada.call("hubs_list", json!({})).await;
    }
    setup.sandbox.fault("POST /transactions", Fault::drop_connection());
    send_to_bram(&setup, &ada, 1, "lunch").await.assert_error("may have gone through");
    ada.refreshed().await;
    ada.client.refresh(&ada.refresh_token, &[]).await.assert_oauth_error(400, "invalid_grant");

    let scrape =
        async || site.http.get(format!("http://{address}/metrics")).send().await.unwrap().text().await.unwrap();
    eventually(async || scrape().await.contains("hub_mcp_unknown_sends 1")).await;
    let text = scrape().await;
    for sample in [
        r#"hub_mcp_tool_calls_total{tool="hubs_list",outcome="ok"}"#,
        r#"hub_mcp_tool_calls_total{tool="ven_send",outcome="unknown"} 1"#,
        r#"hub_mcp_tool_call_seconds_count{tool="hubs_list"} 3"#,
        r#"hub_mcp_upstream_failures_total{service="hubid",cause="broken"} 1"#,
        r#"hub_mcp_oauth_refusals_total{error="invalid_grant"} 1"#,
        r#"hub_mcp_rate_limited_total{limit="reads"}"#,
        "hub_mcp_refresh_replays_total 1",
    ] {
        assert!(text.contains(sample), "{sample} is not in:\n{text}");
        let name = sample.split(['{', ' ']).next().unwrap().trim_end_matches("_count");
        assert!(include_str!("../../docs/operations.md").contains(name), "docs/operations.md lacks {name}");
    }
    assert!(!text.contains(&ada.client.id) && !text.contains("127.0.0.1"));
    assert_eq!(site.get("/metrics").await.status, 404);
}

#[tokio::test]
async fn a_replys_request_id_finds_its_log_lines() {
    let setup = setup();
    let process = Process::serve(&setup);
    let site = process.site().await;
    let ada = site.connect(&setup.sandbox.person("ada").unwrap()).await;
    setup.sandbox.fault("POST /transactions", Fault::drop_connection());
    let reply = send_to_bram(&setup, &ada, 1, "lunch").await.0;

    let line: Value = serde_json::from_str(&process.line("stderr", "the outcome of a write is unknown").await).unwrap();
    assert_eq!(line["request_id"], reply.header("x-request-id").unwrap());
    assert_ne!(site.get("/nowhere").await.header("x-request-id").unwrap(), line["request_id"]);
    assert!(process.line("stdout", "\"audit\"").await.contains(r#""outcome":"unknown""#));
}

#[tokio::test]
async fn a_line_has_its_request_id_under_any_filter_and_in_either_format() {
    for (filter, format) in [("error", "json"), ("off,hub_mcp::upstream=warn", "json"), ("error", "text")] {
        let world = World::start().await;
        // The line that gives the address is not logged at these levels.
        let port = TcpListener::bind((HOST, 0)).unwrap().local_addr().unwrap().port();
        let setup = world.server.setup.clone().set("RUST_LOG", filter).set("LOG_FORMAT", format);
        let process = Process::spawn(&mut hub_mcp(&setup.set("BIND_ADDRESS", HOST).set("PORT", port), &["serve"]));
        let site = Site { address: format!("{HOST}:{port}").parse().unwrap(), ..world.site.clone() };
        eventually(async || site.request(Method::GET, "/readyz").send().await.is_ok()).await;
        let ada = world.site.connect(&world.ada).await.at(&site);
        world.sandbox.fault("GET /user/hubs", Fault::error(401, "Wrong private api key"));

        let reply = ada.call("hubs_list", json!({})).await.0;

        let id = reply.header("x-request-id").unwrap();
        let field = if format == "json" { format!(r#""request_id":"{id}""#) } else { format!("request_id={id}") };
        assert!(process.line("stderr", "a service failed").await.contains(&field), "{filter} {format}");
    }
}

#[tokio::test]
async fn the_finest_log_holds_no_query_token_key_or_message() {
    let setup = setup().set("RUST_LOG", "trace");
    setup.sandbox.record(true);
    let mut process = Process::serve(&setup);
    let (site, words) = (process.site().await, "Zanzibar");
    let mut private = vec![words.into(), "some+state".into(), setup.settings["TOKEN_ENCRYPTION_KEY"].clone()];

    for name in ["ada", "pip"] {
        let client = Client::register(&site).await;
        let (code, verifier) = client.code(&setup.sandbox.person(name).unwrap(), &[]).await;
        let first = crate::support::Connection::new(&client, &client.exchange(&code, &verifier, &[]).await);
        let connection = first.refreshed().await;
        send_to_bram(&setup, &connection, 1, words).await.assert_ok();
        connection.call("ask_zeke", json!({ "message": words })).await.assert_ok();
        connection.call("hubs_list", json!({ words: words })).await.assert_error(words);
        for fault in [Fault::drop_connection(), Fault::error(400, words), Fault::reply(200, format!("<p>{words}"))] {
            setup.sandbox.fault("GET /users/search", fault.always());
            assert!(connection.call("hubid_search", json!({ "search": words })).await.error().is_some());
            setup.sandbox.clear_faults();
        }
        private.extend([code, verifier, first.access_token, first.refresh_token]);
        private.extend([connection.access_token, connection.refresh_token]);
    }
    site.get(&format!("/hubid/callback?access_token={words}&state={words}")).await;
    process.stop().await;

    let output = process.printed("stderr") + &process.printed("stdout");
    assert!(output.contains("/hubid/callback") && output.contains("\"audit\""), "{output}");
    assert!(output.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{output}");
    for secret in private.into_iter().chain(setup.sandbox.secrets()) {
        assert_eq!(output.lines().find(|line| line.contains(&secret)), None);
    }
}

#[tokio::test]
async fn a_misspelt_log_level_does_not_silence_warnings() {
    let setup = setup().set("RUST_LOG", "verbose,hub_mcp::cli=info");
    let process = Process::serve(&setup);
    let site = process.site().await;
    let reply = crate::support::Reply::to(site.json("/mcp", &json!({})).header("origin", "https://app.example")).await;
    assert!(process.line("stderr", "refused an Origin").await.contains(reply.header("x-request-id").unwrap()));
}
