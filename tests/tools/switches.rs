//! A tool is listed and callable only if it is on and within the token's scopes.

use serde_json::json;

use crate::support::{Connection, run};
use crate::tools::seat::*;

async fn has(connection: &Connection, tool: &str) -> bool {
    connection.tool_names().await.iter().any(|name| name == tool)
}

/// It is refused exactly as a tool that never existed.
async fn assert_off(connection: &Connection, tool: &str) {
    assert!(!has(connection, tool).await, "{tool} is listed");
    let [off, unknown] = [connection.call(tool, json!({})).await.0, connection.call("no_such", json!({})).await.0];
    assert_eq!((off.status, &off.json["error"]["code"], &off.text), (200, &json!(-32602), &unknown.text));
}

#[tokio::test]
async fn the_kill_switch_reaches_every_replica_and_those_that_start_later() {
    let seat = Seat::start().await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    assert!(has(&elsewhere, "hubs_list").await);

    run(&seat.server.setup, &["tools", "disable", "hubs_list"]).await.assert_done();

    let (_later, later) = seat.replica(&[]).await;
    assert_off(&later, "hubs_list").await;
    for connection in [&seat.ada, &elsewhere] {
        eventually(async || !has(connection, "hubs_list").await).await;
        assert_off(connection, "hubs_list").await;
    }
    assert_eq!(seat.count("GET /user/hubs"), 0);

    run(&seat.server.setup, &["tools", "enable", "hubs_list"]).await.assert_done();
    eventually(async || elsewhere.call("hubs_list", json!({})).await.data().is_some()).await;
}

#[tokio::test]
async fn settings_turn_tools_off_even_for_a_token_that_has_their_scope() {
    let seat = Seat::start().await;
    let all = seat.ada.tool_names().await.len();
    let of_profile = seat.connect("ada", "profile:read").await.tool_names().await.len();
    for (settings, off, left) in [
        (&[("DISABLED_TOOLS", "ven_send, hubs_list")][..], "ven_send", all - 2),
        (&[("ENABLED_SCOPES", "profile:read")], "ven_send", of_profile),
        (&[("ZEKE_URL", ""), ("ZEKE_SYSTEM_TOKEN", "")], "ask_zeke", all - 1),
        (&[("PAYMENTS_URL", ""), ("PAYMENTS_SHARED_SECRET", "")], "ven_purchase_quote", all - 3),
    ] {
        let (_replica, ada) = seat.replica(settings).await;
        assert_off(&ada, off).await;
        assert_eq!(ada.tool_names().await.len(), left);
    }
}

#[tokio::test]
async fn each_scope_gives_its_own_tools_and_no_others() {
    let seat = Seat::start().await;
    let table = [
        ("profile:read", "hubid_get_profile hubid_search hubid_list_friends hubid_list_friend_requests catch_up"),
        ("hubid:write", "hubid_send_friend_request hubid_answer_friend_request hubid_set_status"),
        (
            "hubs:read",
            "hubs_list hubs_get hubs_list_members hubs_read_discussions hubs_list_events hubs_get_event \
            hubs_list_pavilions hubs_get_pavilion zeke_list_knowledge catch_up search_messages_and_posts",
        ),
        (
            "hubs:write",
            "hubs_post_discussion hubs_create_event hubs_attend_event hubs_invite_to_event hubs_delete_event",
        ),
        ("messages:read", "messages_list messages_get_thread messages_list_alerts catch_up search_messages_and_posts"),
        ("messages:send", "messages_send messages_reply messages_mark_read"),
        (
            "ven:read",
            "ven_get_price ven_get_rate_history ven_get_supply_stats ven_get_balance ven_list_transactions \
            ven_get_transaction ven_purchase_quote ven_list_purchase_orders catch_up ven_convert",
        ),
        ("ven:request", "ven_request"),
        ("ven:send", "ven_send"),
        ("ven:purchase", "ven_create_purchase_order"),
        ("zeke:ask", "ask_zeke"),
    ];
    // A tool that is not named here has its scope pinned by the generated reference.
    let is_named = |name: &String| {
        name.starts_with("actions_")
            || table.iter().any(|(_, tools)| tools.split(' ').any(|tool| tool == name.as_str()))
    };
    for (scope, tools) in table {
        let on_actions =
            if scope.ends_with(":read") || scope == "zeke:ask" { "" } else { " actions_list actions_cancel" };
        let mut listed = seat.connect("ada", scope).await.tool_names().await;
        listed.retain(is_named);
        assert_eq!(listed.join(" "), format!("{tools}{on_actions}"));
    }
}
