//! `/mcp` in both protocol eras, read back with the official SDK's types.

use rmcp::model::{CallToolResult, DiscoverResult, InitializeResult, ListToolsResult};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::Reply;
use crate::tools::seat::*;

const HANDSHAKE: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];

#[track_caller]
fn result<T: DeserializeOwned>(reply: &Reply) -> T {
    assert_eq!((reply.status, reply.header("content-type")), (200, Some("application/json")), "{}", reply.text);
    assert_eq!(
        (&reply.json["jsonrpc"], &reply.json["id"], reply.header("mcp-session-id")),
        (&json!("2.0"), &json!(1), None)
    );
    serde_json::from_value(reply.json["result"].clone()).unwrap()
}

fn fields(reply: &Reply) -> String {
    let mut names: Vec<_> = reply.json["result"].as_object().unwrap().keys().map(String::as_str).collect();
    names.sort_unstable();
    names.join(" ")
}

#[tokio::test]
async fn the_handshake_agrees_on_the_clients_version_or_else_the_last_that_has_one() {
    let seat = Seat::start().await;
    let apps = json!({ "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } });
    let capabilities = json!({ "tools": {}, "prompts": {}, "resources": {}, "extensions": apps });
    let others = [MODERN, "2024-11-05"].map(|offered| (offered, HANDSHAKE[0]));
    for (offered, agreed) in HANDSHAKE.map(|version| (version, version)).into_iter().chain(others) {
        let reply = Reply::to(seat.ada.post(&message("initialize", json!({ "protocolVersion": offered })))).await;

        let greeting: InitializeResult = result(&reply);
        assert_eq!(
            (json!(greeting.protocol_version), json!(greeting.capabilities)),
            (json!(agreed), capabilities.clone())
        );
        assert_eq!(fields(&reply), "capabilities instructions protocolVersion serverInfo");
    }
    assert_eq!(result::<Value>(&seat.ada.rpc("ping", json!({})).await), json!({}));
}

#[tokio::test]
async fn a_handshake_client_lists_and_calls_with_no_session_and_sees_nothing_modern() {
    let seat = Seat::start().await;
    for version in HANDSHAKE {
        let send = async |method, params| {
            let request = seat.ada.post(&message(method, params)).header("mcp-session-id", "ignored");
            Reply::to(request.header("mcp-protocol-version", version)).await
        };
        let list = send("tools/list", json!({})).await;
        let call = send("tools/call", json!({ "name": "hubid_get_profile" })).await;
        let error = send("tools/call", json!({ "name": "hubs_get" })).await;

        assert_eq!(result::<ListToolsResult>(&list).tools.len(), seat.ada.tool_names().await.len());
        assert_eq!(result::<CallToolResult>(&call).structured_content.unwrap()["id"], ADA);
        assert_eq!(result::<CallToolResult>(&error).is_error, Some(true));
        assert_eq!([&list, &call, &error].map(fields), ["tools", "content structuredContent", "content isError"]);
    }
}

#[tokio::test]
async fn a_modern_client_discovers_lists_and_calls() {
    let seat = Seat::start().await;
    let send = async |method, params| Reply::to(modern(&seat.ada, method, params)).await;

    let discover = send("server/discover", json!({})).await;
    let list = send("tools/list", json!({})).await;
    let call = send("tools/call", json!({ "name": "hubid_get_profile" })).await;
    let error = send("tools/call", json!({ "name": "hubs_get" })).await;

    assert_eq!(
        json!(result::<DiscoverResult>(&discover).supported_versions),
        json!([&[MODERN], &HANDSHAKE[..]].concat())
    );
    assert_eq!(result::<ListToolsResult>(&list).tools.len(), seat.ada.tool_names().await.len());
    assert_eq!(result::<CallToolResult>(&call).structured_content.unwrap()["id"], ADA);
    assert_eq!(result::<CallToolResult>(&error).is_error, Some(true));
    for (reply, cacheable) in [(discover, true), (list, true), (call, false), (error, false)] {
        let result = &reply.json["result"];
        assert_eq!(result["resultType"], "complete");
        assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "hub-mcp");
        assert_eq!([result["ttlMs"] == 60_000, result["cacheScope"] == "private"], [cacheable; 2]);
    }
}

#[tokio::test]
async fn a_tools_name_may_come_in_base64() {
    let seat = Seat::start().await;
    let request = seat.ada.post(&modern_message("tools/call", json!({ "name": "hubs_list" })));
    let request = request.header("mcp-protocol-version", MODERN).header("mcp-method", "tools/call");

    let reply = Reply::to(request.header("mcp-name", "=?base64?aHVic19saXN0?=")).await;

    assert!(result::<CallToolResult>(&reply).structured_content.is_some());
}

#[tokio::test]
async fn an_id_comes_back_as_it_was_and_a_notification_does_nothing() {
    let seat = Seat::start().await;
    for id in [json!(0), json!(-7), json!(u64::MAX), json!("1"), json!(""), json!("a\"\né")] {
        assert_eq!(
            Reply::to(seat.ada.post(&json!({ "jsonrpc": "2.0", "id": id, "method": "ping" }))).await.json["id"],
            id
        );
    }

    let write = json!({ "jsonrpc": "2.0", "method": "tools/call", "params": { "name": "hubid_set_status", "arguments": { "message": "Out" } } });
    for version in [MODERN, HANDSHAKE[0]] {
        let reply = Reply::to(seat.ada.post(&write).header("mcp-protocol-version", version)).await;
        assert_eq!((reply.status, reply.text.as_str()), (202, ""));
    }
    assert_eq!(seat.count("PUT /user/status-message"), 0);
}

#[tokio::test]
async fn a_batch_runs_in_order_unless_one_message_lacks_its_scope() {
    let seat = Seat::start().await;
    let set = message("tools/call", json!({ "name": "hubid_set_status", "arguments": { "message": "Batched" } }));
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch =
        json!([set, notice, message("nope", json!({})), message("tools/call", json!({ "name": "hubid_get_profile" }))]);

    assert_eq!(Reply::to(seat.connect("ada", "hubid:write").await.post(&batch)).await.status, 403);
    assert_eq!(seat.count("PUT /user/status-message"), 0);

    let replies = Reply::to(seat.ada.post(&batch)).await.json;
    assert_eq!((replies.as_array().unwrap().len(), &replies[1]["error"]["code"]), (3, &json!(-32601)));
    assert_eq!(replies[2]["result"]["structuredContent"]["status"], "Batched");
    assert_eq!(Reply::to(seat.ada.post(&json!([notice]))).await.status, 202);
}
