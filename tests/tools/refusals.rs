//! Every way in which `/mcp` refuses a request. The first that fits decides, and nothing runs.

use reqwest::header::{HeaderMap, HeaderName};
use reqwest::{Method, RequestBuilder};
use rmcp::model::ErrorData;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::{Reply, setup};
use crate::tools::seat::*;

const VERSION: &str = "mcp-protocol-version";

fn call() -> Value {
    message("tools/call", json!({ "name": "hubs_list" }))
}

/// Sends with these headers in place of any of the same name.
async fn send(request: RequestBuilder, headers: &[(&'static str, &str)]) -> Reply {
    let headers: HeaderMap =
        headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap())).collect();
    Reply::to(request.headers(headers)).await
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, code: i32, id: Option<i64>) {
    let error: ErrorData = serde_json::from_value(reply.json["error"].clone()).expect(&reply.text);
    assert_eq!(
        (reply.status, error.code.0, reply.json.get("id")),
        (status, code, id.map(Value::from).as_ref()),
        "{}",
        reply.text
    );
}

#[tokio::test]
async fn the_request_is_judged_before_its_body_in_a_fixed_order() {
    let seat = Seat::of(setup().set("MAX_REQUEST_BYTES", 1000)).await;
    let wrongs = [
        (("host", "elsewhere.example"), 403),
        (("origin", "https://elsewhere.example"), 403),
        (("authorization", "Bearer nonsense"), 401),
        (("accept", "text/event-stream"), 406),
        (("content-type", "text/plain"), 415),
    ];
    for first in 0..=wrongs.len() {
        let headers: Vec<_> = wrongs[first..].iter().map(|(header, _)| *header).collect();
        let reply = send(seat.ada.post(&call()).body("{".repeat(1001)), &headers).await;
        assert_eq!(reply.status, wrongs.get(first).map_or(413, |(_, status)| *status));
    }
    for method in [Method::GET, Method::DELETE, Method::PUT] {
        assert_eq!(Reply::to(seat.site.request(method.clone(), "/mcp")).await.status, 401);
        let reply = Reply::to(seat.site.request(method, "/mcp").bearer_auth(&seat.ada.access_token)).await;
        assert!(reply.status == 405 && reply.header("allow").unwrap().contains("POST"));
    }
    assert_eq!(seat.count("GET /user/hubs"), 0);

    for fine in [
        ("accept", "application/*"),
        ("content-type", "Application/JSON; charset=utf-8"),
        ("origin", "https://claude.ai"),
    ] {
        assert_eq!(send(seat.ada.post(&call()), &[fine]).await.status, 200);
    }
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_without_waiting_for_the_rest() {
    let seat = Seat::of(setup().set("MAX_REQUEST_BYTES", 1000)).await;
    let (address, token) = (seat.site.address, &seat.ada.access_token);
    let head = format!(
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"
    );
    for rest in [
        "Content-Length: 1001\r\n\r\n".into(),
        format!("Transfer-Encoding: chunked\r\n\r\n3e9\r\n{}\r\n", " ".repeat(1001)),
    ] {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(format!("{head}\r\n{rest}").as_bytes()).await.unwrap();

        let status_line = BufReader::new(socket).lines().next_line().await.unwrap().unwrap();

        assert!(status_line.contains(" 413 "), "{status_line}");
    }
}

#[tokio::test]
async fn a_challenge_says_where_to_sign_in_and_which_scopes_to_ask_for() {
    let seat = Seat::start().await;
    let anonymous = Reply::to(seat.site.json("/mcp", &call())).await;
    let stale = send(seat.ada.post(&call()), &[("authorization", "Bearer nonsense")]).await;
    let narrow = Reply::to(seat.connect("ada", "profile:read").await.post(&call())).await;

    let metadata = format!(r#"resource_metadata="{}/.well-known/oauth-protected-resource/mcp""#, seat.site.url);
    let replies = [anonymous, stale, narrow];
    let [anonymous, stale, narrow] = replies.each_ref().map(|reply| reply.header("www-authenticate").unwrap());
    assert_eq!(
        replies.each_ref().map(|reply| (reply.status, reply.json.is_object())),
        [(401, true), (401, true), (403, true)]
    );
    assert!([anonymous, stale, narrow].iter().all(|challenge| challenge.contains(&metadata)));
    assert!(!anonymous.contains("error=") && stale.contains(r#"error="invalid_token""#));
    assert!(narrow.contains(r#"error="insufficient_scope""#) && narrow.contains(r#"scope="profile:read hubs:read""#));
}

#[tokio::test]
async fn what_is_not_json_or_not_json_rpc_is_refused() {
    let seat = Seat::start().await;
    let nested = |depth: usize| {
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","x":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1))
    };
    assert_eq!(Reply::to(seat.ada.post(&call()).body(nested(127))).await.status, 200);
    for body in [b"".to_vec(), b"{".into(), b"\"\xff\"".into(), format!("{} x", call()).into(), nested(128).into()] {
        assert_refused(&Reply::to(seat.ada.post(&call()).body(body)).await, 400, -32700, None);
    }

    let ping = |id: Value| json!({ "jsonrpc": "2.0", "id": id, "method": "ping" });
    let bad_ids = [json!(null), json!(1.5), json!(true), json!([1])].map(ping);
    let bad_batches =
        [json!([]), json!([1]), json!(vec![call(); 21]), json!([call(), message("initialize", json!({}))])];
    for body in bad_ids.into_iter().chain(bad_batches).chain([json!(7), json!({})]) {
        assert_refused(&Reply::to(seat.ada.post(&body)).await, 400, -32600, None);
    }
    assert_refused(&send(seat.ada.post(&json!([call()])), &[(VERSION, "2025-06-18")]).await, 400, -32600, None);
    for body in
        [json!({ "jsonrpc": "1.0", "id": 1, "method": "ping" }), json!({ "jsonrpc": "2.0", "id": 1, "result": {} })]
    {
        assert_refused(&Reply::to(seat.ada.post(&body)).await, 400, -32600, Some(1));
    }
    assert_eq!(seat.count("GET /user/hubs"), 0);
}

#[tokio::test]
async fn a_version_or_a_header_that_does_not_fit_is_refused() {
    let seat = Seat::start().await;
    let whole = modern_message("tools/call", json!({ "name": "hubs_list" }));
    let mut incapable = whole.clone();
    incapable["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!([]);
    let (version, method, name) = ((VERSION, MODERN), ("mcp-method", "tools/call"), ("mcp-name", "hubs_list"));

    for (body, headers, code) in [
        (&whole, &[method, name][..], -32020),
        (&whole, &[(VERSION, "2025-11-25"), method, name], -32020),
        (&call(), &[(VERSION, "2024-11-05")], -32022),
        (&call(), &[version, method, name], -32602),
        (&incapable, &[version], -32602),
        (&whole, &[version, name], -32020),
        (&whole, &[version, ("mcp-method", "Tools/Call"), name], -32020),
        (&whole, &[version, method], -32020),
        (&whole, &[version, method, ("mcp-name", "hubs_get")], -32020),
    ] {
        assert_refused(&send(seat.ada.post(body), headers).await, 400, code, Some(1));
    }
    assert_eq!(seat.count("GET /user/hubs"), 0);

    let data = send(seat.ada.post(&call()), &[(VERSION, "1999")]).await.json["error"]["data"].take();
    assert_eq!(data, json!({ "supported": [MODERN, "2025-11-25", "2025-06-18", "2025-03-26"], "requested": "1999" }));
    assert_eq!(send(seat.ada.post(&message("initialize", json!({}))), &[(VERSION, "1999")]).await.status, 200);
}

#[tokio::test]
async fn a_method_that_the_era_lacks_or_a_malformed_call_is_refused() {
    let seat = Seat::start().await;
    for method in ["ping", "initialize", "completion/complete"] {
        assert_refused(&Reply::to(modern(&seat.ada, method, json!({}))).await, 404, -32601, Some(1));
    }
    for method in ["server/discover", "completion/complete"] {
        assert_refused(&seat.ada.rpc(method, json!({})).await, 200, -32601, Some(1));
    }
    for params in
        [json!({}), json!({ "name": 7 }), json!({ "name": "hubs_list", "arguments": [] }), json!({ "name": "no_such" })]
    {
        assert_refused(&seat.ada.rpc("tools/call", params).await, 200, -32602, Some(1));
    }
}
