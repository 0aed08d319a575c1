//! The cards as resources, and what the server says of itself. `tests/interop/cards` draws them in a browser.

use std::collections::BTreeMap;
use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{ListResourcesResult, ReadResourceResult};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Connection, Reply, run, setup};
use crate::tools::seat::*;

const MIME_TYPE: &str = "text/html;profile=mcp-app";

fn folder_with(name: &str, content: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("cards")).unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    folder
}

/// Each card's URI, by its name.
async fn uris(connection: &Connection) -> BTreeMap<String, String> {
    let list = connection.rpc("resources/list", json!({})).await.json["result"].take();
    let list: ListResourcesResult = serde_json::from_value(list).unwrap();
    list.resources.into_iter().map(|resource| (resource.name, resource.uri)).collect()
}

async fn html(connection: &Connection, uri: &str) -> String {
    let result = connection.rpc("resources/read", json!({ "uri": uri })).await.json["result"].take();
    serde_json::from_value::<ReadResourceResult>(result.clone()).unwrap();
    assert_eq!((&result["contents"][0]["uri"], &result["contents"][0]["mimeType"]), (&json!(uri), &json!(MIME_TYPE)));
    result["contents"][0]["text"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_tool_names_its_card_which_is_one_whole_document_and_the_same_for_everyone() {
    let seat = Seat::start().await;
    let bram = seat.connect("bram", "profile:read").await;
    let cards = uris(&seat.ada).await;
    assert_eq!(Vec::from_iter(cards.keys()), ["action", "catch-up", "events", "rates", "wallet"]);
    for uri in cards.values() {
        let document = html(&seat.ada, uri).await;
        assert!(uri.starts_with("ui://") && document.starts_with("<!doctype html>") && document.ends_with("</html>"));
        assert!(!document.contains("\nimport ") && !document.contains("innerHTML"), "{uri}");
        assert_eq!(document, html(&bram, uri).await);
    }

    let list = seat.ada.rpc("tools/list", json!({})).await.json;
    let card_of = |name: &str| {
        let tool = list["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        tool["_meta"]["ui"]["resourceUri"].as_str()
    };
    for (tool, card) in [("ven_get_balance", "wallet"), ("ven_get_price", "rates"), ("hubs_get_event", "events")] {
        assert_eq!(card_of(tool), Some(&*cards[card]), "{tool}");
    }
    assert_eq!(card_of("hubs_list"), None);
}

#[tokio::test]
async fn only_a_modern_client_is_told_how_long_to_keep_a_list_or_a_card() {
    let seat = Seat::start().await;
    let read = json!({ "uri": uris(&seat.ada).await["wallet"] });
    for (method, params, field) in [
        ("resources/list", json!({}), "resources"),
        ("resources/templates/list", json!({}), "resourceTemplates"),
        ("resources/read", read, "contents"),
        ("prompts/list", json!({}), "prompts"),
    ] {
        let old = seat.ada.rpc(method, params.clone()).await.json["result"].take();
        assert_eq!(Vec::from_iter(old.as_object().unwrap().keys()), [field]);

        let new = Reply::to(modern(&seat.ada, method, params)).await.json["result"].take();
        let told = json!([new["resultType"], new["ttlMs"], new["cacheScope"], new[field]]);
        assert_eq!(told, json!(["complete", 60_000, "private", old[field]]));
    }
}

#[tokio::test]
async fn an_unknown_resource_gets_its_eras_error() {
    let seat = Seat::start().await;
    for uri in ["ui://hub-mcp/wallet-000000000000.html", "file:///etc/passwd"] {
        let old = seat.ada.rpc("resources/read", json!({ "uri": uri })).await;
        let new = Reply::to(modern(&seat.ada, "resources/read", json!({ "uri": uri }))).await;
        for (reply, code) in [(old, -32002), (new, -32602)] {
            assert_eq!(
                (&reply.json["error"]["code"], &reply.json["error"]["data"]["uri"]),
                (&json!(code), &json!(uri))
            );
        }
    }
    assert_eq!(seat.ada.rpc("resources/read", json!({ "uri": 7 })).await.json["error"]["code"], -32602);
}

#[tokio::test]
async fn a_modern_request_repeats_its_resource_or_prompt_in_a_header() {
    let seat = Seat::start().await;
    let uri = &uris(&seat.ada).await["wallet"];
    for (method, params) in [("resources/read", json!({ "uri": uri })), ("prompts/get", json!({ "name": "spending" }))]
    {
        let request = || {
            let request = seat.ada.post(&modern_message(method, params.clone()));
            request.header("mcp-protocol-version", MODERN).header("mcp-method", method)
        };
        for refused in [request(), request().header("mcp-name", "another")] {
            let reply = Reply::to(refused).await;
            assert_eq!((reply.status, &reply.json["error"]["code"]), (400, &json!(-32020)));
        }
    }
}

#[tokio::test]
async fn an_operators_name_and_files_apply_and_change_the_uris_of_the_cards_that_they_touch() {
    let seat = Seat::start().await;
    let before = uris(&seat.ada).await;

    let folder = folder_with("cards/rates.js", "console.log('</script> of our own');");
    let (_replica, ada) = seat.replica(&[("TEMPLATES_DIR", folder.path().to_str().unwrap())]).await;
    let after = uris(&ada).await;
    assert_eq!(Vec::from_iter(after.keys().filter(|name| after[*name] != before[*name])), ["rates"]);
    assert!(html(&ada, &after["rates"]).await.contains(r"<\/script> of our own"));

    let (_replica, ada) = seat.replica(&[("BRAND_NAME", "<Guild>")]).await;
    let wallet = html(&ada, &uris(&ada).await["wallet"]).await;
    assert!(wallet.contains("&lt;Guild&gt;") && !wallet.contains("<Guild>") && !wallet.contains("Hub Culture"));
}

#[tokio::test]
async fn a_file_that_cannot_be_used_stops_the_start() {
    for (name, text, words) in [
        ("cards/walet.js", "", "cards/walet.js replaces nothing"),
        ("cards/card.html", "one\n{% if %}", "cards/card.html:2"),
        ("icon.png", "<svg/>", "icon.png must be a PNG"),
    ] {
        let folder = folder_with(name, text);
        run(&setup().set("PORT", 0).set("TEMPLATES_DIR", folder.path().display()), &["serve"])
            .await
            .assert_failed(words);
    }
}

#[tokio::test]
async fn the_server_gives_its_title_site_and_icon_in_both_eras() {
    let icon = b"\x89PNG of the guild";
    let folder = folder_with("icon.png", icon);
    let seat = Seat::of(setup().set("BRAND_NAME", "Guild").set("TEMPLATES_DIR", folder.path().display())).await;
    let expected: Value = json!({
        "name": "hub-mcp",
        "version": env!("CARGO_PKG_VERSION"),
        "title": "Guild",
        "websiteUrl": format!("{}/", seat.site.url),
        "icons": [{ "src": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(icon)), "mimeType": "image/png" }],
    });

    assert_eq!(seat.ada.rpc("initialize", json!({})).await.json["result"]["serverInfo"], expected);
    let discovered = Reply::to(modern(&seat.ada, "server/discover", json!({}))).await;
    assert_eq!(discovered.json["result"]["_meta"]["io.modelcontextprotocol/serverInfo"], expected);
}
