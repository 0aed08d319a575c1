//! HubID is PHP: what is odd but plain is read, and what is not plain is never passed off as a result.

use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use crate::tools::seat::*;

#[tokio::test]
async fn odd_values_are_read_as_what_they_mean() {
    let seat = Seat::start().await;
    let rows = json!([
        ["ven_get_transaction", { "transaction_id": 1 },
            { "id": "88", "amount": "12.50", "message": 2027, "timestamp": 1_800_000_000, "user_from": "7", "user_to": "nobody" },
            { "id": 88, "amount": 12.5, "message": "2027", "timestamp": "2027-01-15T08:00:00.000Z", "user_from": { "id": 7 } }],
        ["hubid_get_profile", {},
            { "id": 1, "name": "", "first": null, "last": {"a": 1}, "picture": [], "statusInfo": [], "ven_balance": "7.10", "is_merchant": "1" },
            { "id": 1, "ven_balance": 7.1, "is_merchant": true, "principal": "member" }],
        ["hubs_get_event", { "event_id": 1 },
            { "start": "old", "end": "soon", "dates": { "start": { "dateTimeString": "new" }, "end": [] }, "private": 0, "group": { "id": "5" } },
            { "start": "new", "end": "soon", "private": false, "group": 5 }],
        ["messages_list", {},
            [{ "thread": "3", "threadsubject": "Tea", "unread": 2, "participants": { "0": 7, "2": { "id": 8, "email": "a@b.example" } } }],
            { "items": [{ "thread": 3, "subject": "Tea", "unread": true, "participants": [{ "id": 7 }, { "id": 8 }] }] }],
        ["messages_list", {}, [{ "thread": 3, "content": "Noon?", "sender": { "id": 7, "profile": { "profile_type": "bot" } } }],
            { "items": [{ "thread": 3, "lastMessage": { "content": "Noon?", "sender": { "id": 7, "agent": true } } }] }],
        ["hubid_list_friends", {}, { "total": "9", "count": 1, "items": [null, { "id": 1, "picture": "https://a.example/1.jpg" }] },
            { "total": 9, "next_offset": 2, "items": [{ "id": 1, "picture": "https://a.example/1.jpg" }] }],
        ["messages_send", { "recipients": [102], "content": "Hi" }, { "id": "31" }, { "thread_id": 31, "sent": true }],
        ["hubs_post_discussion", { "hub_id": 11, "message": "Hi" }, null, { "posted": true }],
    ]);

    for (tool, arguments, data, result) in serde_json::from_value::<Vec<(String, Value, Value, Value)>>(rows).unwrap() {
        let mut given = seat.call_with(success(data), &tool, arguments).await.assert_ok();
        given.as_object_mut().unwrap().remove("action_id");
        assert_eq!(given, result);
    }
}

#[tokio::test]
async fn an_amount_never_passes_through_a_float() {
    let seat = Seat::start().await;
    for amount in ["90071992547409.93", "\"90071992547409.93\""] {
        let reply = Fault::reply(200, format!("\u{feff}{{\"user\":101,\"balance\":{amount}}}\n"));
        let outcome = seat.call_with(reply, "ven_get_balance", json!({})).await;
        assert!(outcome.0.text.contains("\"balance\":90071992547409.93,"), "{outcome:?}");
    }
}

#[tokio::test]
async fn no_data_means_an_empty_list_no_balance_or_not_found() {
    let seat = Seat::start().await;
    for rest in [r#""data":null"#, r#""data":[]"#, r#""errors":[]"#, r#""code":200"#] {
        let empty = || Fault::reply(200, format!(r#"{{"status":"success",{rest}}}"#));
        assert_eq!(seat.call_with(empty(), "hubs_list", json!({})).await.assert_ok()["items"], json!([]));
        assert_eq!(seat.call_with(empty(), "ven_get_balance", json!({})).await.assert_ok()["balance"], 0);
        seat.call_with(empty(), "hubid_get_profile", json!({ "user_id": 7 })).await.assert_error("Not found");
    }
}

#[tokio::test]
async fn data_of_another_shape_is_an_error_and_not_an_empty_result() {
    let seat = Seat::start().await;
    for data in [
        json!("Try later"),
        json!(true),
        json!({ "rows": [{ "id": 1 }] }),
        json!([{ "uid": 1 }]),
        json!({ "items": "x" }),
    ] {
        for tool in ["hubs_list", "ven_get_balance", "hubid_get_profile"] {
            seat.call_with(success(data.clone()), tool, json!({})).await.assert_error("cannot read");
        }
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_whole_is_never_a_result() {
    let seat = Seat::start().await;
    let person = Fault::reply(200, r#"{"status":"success","errors":[],"data":{"id":102,"name":"\ud83d"}}"#);
    let refusal = Fault::reply(200, r#"{"status":"error","errors":["No \ud83d"],"data":null,"code":403}"#);

    let read = seat.call_with(person, "hubid_get_profile", json!({ "user_id": 102 })).await;
    let write = seat.call_with(refusal, "messages_reply", json!({ "thread_id": 71, "content": "Hi" })).await;

    assert!(read.error().is_some() || read.assert_ok()["id"] == 102, "{read:?}");
    assert!(write.error().is_some(), "{write:?}");
}

#[tokio::test]
async fn a_list_cuts_a_description_at_600_characters_and_a_feed_at_its_limit() {
    let seat = Seat::start().await;
    let event = json!({ "id": 1, "description": "é".repeat(700) });
    let cut = json!({ "id": 1, "description": "é".repeat(599) + "…", "truncated": true });

    let one = seat.call_with(success(event.clone()), "hubs_get_event", json!({ "event_id": 1 })).await;
    let list = seat.call_with(success(json!([event])), "hubs_list_events", json!({})).await;
    let feed =
        seat.call_with(success(json!(vec![&event; 250])), "zeke_list_knowledge", json!({ "feed": "events" })).await;

    assert_eq!((one.assert_ok(), list.assert_ok()), (event, json!({ "items": [cut] })));
    assert_eq!(feed.assert_ok(), json!({ "total": 250, "complete": true, "items": vec![&cut; 20] }));
}

#[tokio::test]
async fn an_error_under_http_200_is_never_a_write_done() {
    let seat = Seat::start().await;
    for (body, words) in [
        (json!({ "message": "Wrong private api key" }), "operator"),
        (json!("Wrong private api key"), "operator"),
        (json!({ "message": "Not allowed", "code": 403 }), "Not allowed"),
        (json!({ "errors": ["Too long"], "code": 422 }), "Too long"),
        (json!({ "status": false, "errors": ["Too long"], "data": null }), "may have gone through"),
        (json!({ "status": "fail", "errors": [], "data": null, "code": 404 }), "Not found"),
        (json!({ "status": null, "errors": [], "data": null }), "may have gone through"),
    ] {
        let message = json!({ "recipients": [102], "content": "Yes" });
        seat.call_with(Fault::reply(200, body), "messages_send", message).await.assert_error(words);
    }
}

#[tokio::test]
async fn a_missing_balance_or_page_is_empty_where_the_rest_says_so() {
    let seat = Seat::start().await;
    let wallet = seat.call_with(success(json!({ "user": 101 })), "ven_get_balance", json!({})).await;
    assert_eq!(wallet.assert_ok()["balance"], 0);
    let past_the_end =
        seat.call_with(success(json!({ "total": 3, "offset": 50 })), "hubid_list_friends", json!({})).await;
    assert_eq!(past_the_end.assert_ok()["items"], json!([]));
}
