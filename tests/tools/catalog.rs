//! Every tool against the sandbox: what it asks for, and what it gives.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::Connection;
use crate::tools::schemas::{assert_fits, definitions};
use crate::tools::seat::*;

/// A call: its tool, its arguments, the route that it reaches, the query or body that it sends there, and part of its
/// result for Ada.
pub type Example = (String, Value, String, Value, Value);

pub fn examples() -> Vec<Example> {
    let key = "one key for all";
    let event = json!({
        "hub_id": 11, "title": "Knots", "description": "Bring rope.", "address": "The quay", "private": true,
        "start_date": "2031-05-01", "start_time": "10:00", "end_date": "2031-05-02", "end_time": "12:00",
    });
    let event_sent = json!({
        "group": 11, "title": "Knots", "description": "Bring rope.", "address": "The quay", "private": true, "share": false,
        "startDate": "2031-05-01", "startTime": "10:00", "endDate": "2031-05-02", "endTime": "12:00", "timezone": "UTC",
    });
    let buyer =
        json!({ "email": "ada.quillwhistle@sandbox.example", "first_name": "Ada", "last_name": "Quillwhistle" });
    let people = json!([
        ["hubid_get_profile", {}, "GET /user", {},
            { "id": 101, "principal": "member", "ven_balance": 1250, "memberships": ["Approved Member"], "is_merchant": false }],
        ["hubid_search", { "search": "Bram T" }, "GET /users/search", { "search": "Bram T" }, { "items": [{ "id": 102 }] }],
        ["hubid_list_friends", { "name": "Cleo", "limit": 5 }, "GET /friends", { "name": "Cleo", "limit": "5" },
            { "total": 1, "offset": 0, "limit": 5, "items": [{ "first": "Cleo" }] }],
        ["hubid_list_friend_requests", {}, "GET /v2/friends/requests", {},
            { "items": [{ "id": 104, "message": "We met at the seed swap." }] }],
        ["hubid_send_friend_request", { "email": "new@sandbox.example", "message": "Hello" }, "POST /friends",
            { "email": "new@sandbox.example", "message": "Hello" }, { "sent": true }],
        ["hubid_answer_friend_request", { "request_id": 104, "accept": true }, "PUT /friend/request/104", {},
            { "request_id": 104, "accepted": true }],
        ["hubid_set_status", { "message": "Out" }, "PUT /user/status-message", { "message": "Out" }, { "message": "Out" }],
    ]);
    let hubs = json!([
        ["hubs_list", {}, "GET /user/hubs", {}, { "items": [{ "id": 11, "price": 0 }] }],
        ["hubs_get", { "hub": "lighthouse-stewards" }, "GET /group/url/lighthouse-stewards", {}, { "id": 13, "price": 25 }],
        ["hubs_list_members", { "hub_id": 11, "offset": 2 }, "GET /group/id/11/users", { "offset": "2" }, { "items": [{ "id": 103 }] }],
        ["hubs_read_discussions", { "hub_id": 11, "limit": 1 }, "GET /articles/group/11/news", { "limit": "1" },
            { "discussions": { "total": 3, "limit": 1, "items": [{ "user": { "id": 105 } }] }, "news": { "items": [{ "id": 31 }] } }],
        ["hubs_post_discussion", { "hub_id": 11, "message": "2031" }, "POST /wall/group/11/add", { "message": "2031" },
            { "posted": true, "message": "2031" }],
        ["hubs_list_events", { "order": "ASC" }, "GET /events/list/group/0", { "order": "ASC" },
            { "items": [{ "id": 41, "group": 12, "private": false, "approved": true }] }],
        ["hubs_get_event", { "event_id": 42 }, "GET /event/42", {}, { "title": "Lantern supper", "coordinates": "12.5,-38.25" }],
        ["hubs_create_event", event, "POST /events/new/v2", event_sent, { "start": "2031-05-01 10:00:00", "private": true }],
        ["hubs_attend_event", { "event_id": 43 }, "POST /event/43/request", {}, { "event_id": 43, "requested": true }],
        ["hubs_invite_to_event", { "event_id": 42, "user_ids": [103], "idempotency_key": key }, "POST /event/42/invite/103", {},
            { "invited": [103], "failed": [], "unknown": [] }],
        ["hubs_delete_event", { "event_id": 42 }, "DELETE /event/42", {}, { "event_id": 42, "deleted": true }],
        ["hubs_list_pavilions", { "title": "", "territory": "Sallow" }, "GET /v2/pavilions/list", { "territory": "Sallow" },
            { "items": [{ "id": 52, "latitude": 12.75 }] }],
        ["hubs_get_pavilion", { "pavilion_id": 52 }, "GET /pavilions/52", {},
            { "group": 12, "is_private": false, "created_by_user": { "id": 103 } }],
    ]);
    let messages = json!([
        ["messages_list", {}, "GET /v2/messages/thread/inbox", { "type": "messages" },
            { "items": [{ "thread": 71, "lastMessage": { "content": "I can bring twelve, and the soup." } }] }],
        ["messages_get_thread", { "thread_id": 71, "offset": 1 }, "GET /v2/messages/thread/71", { "offset": "0", "limit": "50" },
            { "thread": 71, "subject": "Lantern supper", "offset": 1, "items": [{ "content": "40", "sender": { "id": 101 } }] }],
        ["messages_list_alerts", { "filter": "read" }, "GET /v2/alerts/read", {}, { "items": [{ "type": "ven_received", "read": true }] }],
        ["messages_send", { "recipients": [102, 103], "content": "Hi" }, "POST /messages/thread",
            { "recipients": [102, 103], "content": "Hi" }, { "sent": true }],
        ["messages_reply", { "thread_id": 71, "content": "Hi" }, "PUT /messages/thread/71", { "content": "Hi" },
            { "thread_id": 71, "sent": true }],
        ["messages_mark_read", { "thread_id": 74 }, "PUT /messages/tag/thread/74/updateUnread", {}, { "thread_id": 74, "read": true }],
    ]);
    let ven = json!([
        ["ven_get_price", {}, "GET /api/ven/exchange", {}, { "exchange": [{ "current_amount": "0.1070" }], "basket": [{ "percent": 40 }] }],
        ["ven_get_rate_history", { "currency": "eur" }, "GET /api/ven/rates-summary/EUR", {}, { "items": [{ "amount": "0.0985" }] }],
        ["ven_get_supply_stats", {}, "GET /statistic/ven", {}, { "wallets": 8 }],
        ["ven_get_balance", {}, "GET /balance", {}, { "balance": 1250, "currency": "VEN", "connector_mandate": { "per_send": 100 } }],
        ["ven_list_transactions", {}, "GET /v2/transactions", {}, { "items": [{ "from": 101, "to": 103, "amount": 12.5 }] }],
        ["ven_get_transaction", { "transaction_id": 2 }, "GET /transactions/2", {}, { "amount": 75, "user_from": { "id": 102 } }],
        ["ven_request", { "from_user_id": 102, "amount": 3, "message": "Tea", "idempotency_key": key }, "POST /v2/transactions/request",
            { "user": 102, "amount": 3, "message": "Tea" }, { "requested": true, "from_user_id": 102, "amount": 3 }],
        ["ven_send", { "to_user_id": 102, "amount": 7.5, "purpose": "Tea", "idempotency_key": key }, "POST /transactions",
            { "to": 102, "amount": 7.5, "message": "Tea", "hide": 0 }, { "status": "sent", "balance_after": 1242.5 }],
        ["ven_purchase_quote", { "ven_amount": 200, "currency": "usd" }, "POST /v1/quote", { "ven_amount": "200", "currency": "USD" },
            { "fiat_amount": "21.40", "needs_approval": false }],
        ["ven_list_purchase_orders", {}, "GET /v1/orders", {}, { "items": [] }],
        ["ven_create_purchase_order", { "ven_amount": 110.5, "currency": "eur" }, "POST /v1/orders",
            { "ven_amount": "110.5", "currency": "EUR", "buyer": buyer }, { "status": "awaiting_payment", "ven_amount": "110.5" }],
    ]);
    let zeke = json!([
        ["ask_zeke", { "message": "Hello" }, "GET /health", {}, { "caller_context": true }],
        ["zeke_list_knowledge", { "feed": "store-items", "limit": 1 }, "GET /zeke/store-items/all", {},
            { "total": 3, "items": [{ "id": 61, "price": 8 }] }],
    ]);
    let gathering = json!([
        ["catch_up", { "since": "2020-01-01" }, "GET /v2/alerts", { "offset": "0", "limit": "50" },
            { "complete": true, "alerts": [], "news": [{ "hub_id": 12 }], "waiting": [] }],
        ["search_messages_and_posts", { "query": "spare KEY" }, "GET /wall/group/13/list", { "offset": "0", "limit": "50" },
            { "complete": true, "items": [{ "kind": "post", "hub_id": 13, "id": 25, "sender": { "id": 102 } }] }],
        ["ven_convert", { "amount": 20, "from": "usd", "to": "VEN" }, "GET /api/ven/exchange", {},
            { "from": "USD", "result": 186.92, "rate": "1 VEN = 0.107 USD" }],
    ]);
    [people, hubs, messages, ven, zeke, gathering]
        .into_iter()
        .flat_map(|rows| serde_json::from_value::<Vec<_>>(rows).unwrap())
        .collect()
}

/// Each example, with its tool's definition in `tools/list`.
pub async fn examples_with_definitions(connection: &Connection) -> Vec<(Example, Value)> {
    let tools = definitions(connection).await;
    let with_definition = |example: Example| {
        let tool = tools.iter().find(|tool| tool["name"] == example.0).expect("the tool is listed").clone();
        (example, tool)
    };
    examples().into_iter().map(with_definition).collect()
}

/// Whether `whole` has these fields, and lists that begin so.
fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, part)| holds(&whole[name], part)),
        Value::Array(items) => {
            whole.is_array() && items.iter().enumerate().all(|(place, part)| holds(&whole[place], part))
        }
        _ => whole == part,
    }
}

#[tokio::test]
async fn each_tool_that_reaches_a_service_asks_rightly_and_gives_only_what_its_schema_names() {
    let seat = Seat::start().await;

    for ((name, arguments, route, sent, part), tool) in examples_with_definitions(&seat.ada).await {
        let outcome = seat.ada.call(&name, arguments).await;

        let (result, request) = (outcome.assert_ok(), seat.last(&route));
        assert!(holds(&result, &part), "{name} gave {result}");
        assert_eq!(if request.body.is_empty() { json!(request.query) } else { request.json }, sent, "{name}");
        assert_fits(&result, &tool["outputSchema"]);
        assert_eq!(outcome.0.json["result"]["content"][0]["text"].as_str().unwrap().parse::<Value>().unwrap(), result);
        seat.assert_no_leak(&outcome.0.text);
    }
    assert_eq!(seat.sandbox.violations(), [""; 0]);
}

#[tokio::test]
async fn an_agent_breaks_no_rule_with_any_tool_and_is_shown_nothing_private() {
    let seat = Seat::start().await;
    let pip = seat.connect("pip", "").await;
    let mut refused = Vec::new();

    for (name, arguments, ..) in examples() {
        let outcome = pip.call(&name, arguments).await;
        seat.assert_no_leak(&outcome.0.text);
        refused.extend(outcome.data().is_none().then_some(name));
    }

    // These examples name things of Ada's.
    assert_eq!(
        refused,
        [
            "hubid_answer_friend_request",
            "hubs_delete_event",
            "messages_get_thread",
            "messages_reply",
            "messages_mark_read",
            "ven_get_transaction"
        ]
    );
    assert_eq!(seat.sandbox.violations(), [""; 0]);
}

#[tokio::test]
async fn arguments_choose_the_route() {
    let seat = Seat::start().await;
    let rows = json!([
        ["hubid_get_profile", { "user_id": ADA }, "GET /user"],
        ["hubid_list_friend_requests", { "direction": "outgoing" }, "GET /v2/friends/pending"],
        ["hubid_answer_friend_request", { "request_id": 104, "accept": false }, "DELETE /friend/request/104"],
        ["hubs_get", { "hub": 11 }, "GET /group/id/11"],
        ["hubs_get", { "hub": "12" }, "GET /group/id/12"],
        ["hubs_get", { "hub": "1e3" }, "GET /group/url/1e3"],
        ["hubs_get", { "hub": "../../user?a=b#c%2F" }, "GET /group/url/..%2F..%2Fuser%3Fa%3Db%23c%252F"],
        ["hubs_list_events", { "hub_id": 12 }, "GET /events/list/group/12"],
        ["messages_list", { "box": "sent" }, "GET /v2/messages/thread/sent"],
        ["messages_list_alerts", {}, "GET /v2/alerts/unread"],
        ["messages_list_alerts", { "filter": "all" }, "GET /v2/alerts"],
        ["zeke_list_knowledge", { "feed": "events" }, "GET /zeke/events/all"],
        ["zeke_list_knowledge", { "feed": "news" }, "GET /zeke/news/all"],
        ["zeke_list_knowledge", { "feed": "pavilions" }, "GET /zeke/pavilions/all"],
    ]);

    for (name, arguments, route) in serde_json::from_value::<Vec<(String, Value, String)>>(rows).unwrap() {
        seat.assert_no_leak(&seat.ada.call(&name, arguments).await.0.text);
        let request = seat.last("*");
        assert_eq!(format!("{} {}", request.method, request.path), route);
    }

    let search = "a&limit=9#é +";
    seat.ada.call("hubid_search", json!({ "search": search })).await.assert_ok();
    assert_eq!(seat.last("GET /users/search").query, BTreeMap::from([("search".into(), search.into())]));
}

#[tokio::test]
async fn another_person_is_shown_in_eight_fields_at_most() {
    let seat = Seat::start().await;

    let mut bram = seat.ada.call("hubid_get_profile", json!({ "user_id": 102 })).await.assert_ok();

    let mut fields: Vec<_> = bram.as_object().unwrap().keys().collect();
    fields.sort();
    assert_eq!(fields, ["first", "id", "last", "location", "name", "picture", "status", "url"]);
    bram["friend"] = true.into();
    assert_eq!(seat.ada.call("hubid_search", json!({ "search": "Bram" })).await.assert_ok()["items"], json!([bram]));
}

#[tokio::test]
async fn an_order_is_listed_without_its_buyer_and_a_large_one_needs_approval() {
    let seat = Seat::start().await;

    let order = seat
        .ada
        .call("ven_create_purchase_order", json!({ "ven_amount": 6000, "currency": "USD" }))
        .await
        .assert_written();

    assert_eq!((&order["status"], order.get("buyer")), (&json!("approval_required"), None));
    assert_eq!(
        seat.ada.call("ven_list_purchase_orders", json!({})).await.assert_ok(),
        json!({ "complete": true, "items": [order] })
    );
}
