//! A bad argument is named, and nothing goes upstream.

use serde_json::{Value, json};

use crate::tools::catalog::examples_with_definitions;
use crate::tools::seat::*;

/// Values that lie just outside what a schema allows, by its keywords or in words. For an optional argument, 0 and
/// empty text mean that it is left out.
fn just_outside(schema: &Value, is_required: bool) -> Vec<Value> {
    let bound = |keyword: &str| schema[keyword].as_i64();
    let stated = |words: &str| Some(schema["description"].as_str()?.split_once(words)?.1);
    let stated_bound = |words: &str| stated(words)?.split([' ', '.']).next()?.parse::<i64>().ok();
    let text = |length: i64| usize::try_from(length).ok().map(|length| json!("é".repeat(length)));
    let longest = bound("maxLength").or(stated_bound("At most ")).filter(|_| schema["type"] == "string");
    [
        Some(json!({})),
        bound("minimum").map(|least| json!(least - 1)),
        bound("maximum").map(|most| json!(most + 1)),
        stated_bound("Above ").map(Value::from),
        bound("minLength").and_then(|least| text(least - 1)),
        longest.and_then(|most| text(most + 1)),
        stated("A whole URL.").map(|_| json!("at the door")),
        bound("minItems").map(|_| json!([])),
        bound("maxItems").map(|most| (0..=most).map(|_| 102).collect()),
        (schema["type"] == "integer").then(|| json!(1.5)),
        ["enum", "pattern", "format"].iter().find_map(|keyword| schema.get(keyword)).map(|_| json!("not this")),
    ]
    .into_iter()
    .flatten()
    .filter(|value| is_required || (*value != 0 && *value != ""))
    .collect()
}

#[tokio::test]
async fn every_rule_in_every_schema_is_enforced() {
    let seat = Seat::start().await;
    let before = seat.count("*");

    for ((name, good, ..), tool) in examples_with_definitions(&seat.ada).await {
        let schema = &tool["inputSchema"];
        let mut wrongs = vec![("unheard_of", json!(1))];
        wrongs
            .extend(schema["required"].as_array().into_iter().flatten().map(|it| (it.as_str().unwrap(), Value::Null)));
        for (argument, rule) in schema["properties"].as_object().unwrap() {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(argument)));
            wrongs.extend(just_outside(rule, is_required).into_iter().map(|value| (argument.as_str(), value)));
        }
        for (argument, value) in wrongs {
            let mut arguments = good.clone();
            arguments[argument] = value;
            seat.ada.call(&name, arguments).await.assert_error(&format!("{argument}: "));
        }
    }
    seat.ada.call("hubid_send_friend_request", json!({ "message": "Hello" })).await.assert_error("user_id");
    seat.ada
        .call("messages_send", json!({ "recipients": [102, 0], "content": "Hi" }))
        .await
        .assert_error("recipients[1]");
    for dots in [".", ".."] {
        seat.ada.call("hubs_get", json!({ "hub": dots })).await.assert_error("hubs_list gives valid ids");
    }

    assert_eq!(seat.count("*"), before);
}

#[tokio::test]
async fn a_length_counts_characters_and_a_models_loose_spelling_is_put_right() {
    let seat = Seat::start().await;

    seat.ada.call("hubid_set_status", json!({ "message": "🏮".repeat(500) })).await.assert_ok();
    seat.ada.call("hubs_list_members", json!({ "hub_id": "11", "limit": 50.0, "offset": null })).await.assert_ok();

    assert_eq!(seat.last("PUT /user/status-message").json["message"], "🏮".repeat(500));
    assert_eq!(json!(seat.last("GET /group/id/11/users").query), json!({ "limit": "50" }));
}

fn payment(changes: Value) -> Value {
    let mut payment = json!({ "to_user_id": 102, "amount": 3, "purpose": "Tea", "idempotency_key": "tea for two" });
    payment.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    payment
}

#[tokio::test]
async fn every_spelling_of_a_send_is_the_same_send() {
    let seat = Seat::start().await;
    seat.ada.call("ven_send", payment(json!({ "toolCallId": "call_1" }))).await.assert_ok();

    for changes in [
        json!({ "toolCallId": "call_2", "wait_for_previous": true }),
        json!({ "to_email": "", "repeat": "" }),
        json!({ "to_user_id": "102", "amount": "3.00", "repeat": "false" }),
    ] {
        assert_eq!(seat.ada.call("ven_send", payment(changes)).await.assert_ok()["replayed"], true);
    }
    assert_eq!(seat.sandbox.transfers().len(), 1);
}

#[tokio::test]
async fn a_placeholder_is_absent_a_list_may_be_its_json_and_an_enum_has_no_case() {
    let seat = Seat::start().await;
    let result = async |tool, arguments| seat.ada.call(tool, arguments).await.assert_ok();

    let inbox = result("messages_list", json!({})).await;
    assert_eq!(result("messages_list", json!({ "box": "", "limit": 0, "offset": "" })).await, inbox);
    assert_eq!(result("messages_list", json!({ "box": "INBOX", "limit": "0" })).await, inbox);

    result("messages_send", json!({ "recipients": "[102, \"103\"]", "subject": "", "content": "Hi" })).await;
    assert_eq!(seat.last("POST /messages/thread").json, json!({ "recipients": [102, 103], "content": "Hi" }));

    result("ven_send", payment(json!({ "to_user_id": 0, "to_email": seat.bram.email, "amount": "0.500" }))).await;
    assert_eq!(seat.sandbox.transfers()[0].hundredths, 50);
}

#[tokio::test]
async fn what_could_be_misread_is_refused_and_nothing_leaves() {
    let seat = Seat::start().await;
    let request = json!({ "from_user_id": 102, "amount": "2.000", "message": "Rent", "idempotency_key": "the rent" });

    for (tool, arguments, words) in [
        ("ven_send", payment(json!({ "amount": "1.000" })), "amount: could mean thousands"),
        ("ven_send", payment(json!({ "amount": "12.500" })), "amount: could mean thousands"),
        ("ven_send", payment(json!({ "amount": "1,000" })), "amount: must be a number"),
        ("ven_request", request, "amount: could mean thousands"),
        ("ven_send", payment(json!({ "purpose": " \n\t" })), "purpose: must be more than white space"),
        ("ven_send", payment(json!({ "purpose": "\u{a0}\u{200b}\u{3000}" })), "purpose: must be more than white"),
        ("ven_send", payment(json!({ "callId": "call_1" })), "callId: is not an argument"),
        ("messages_send", json!({ "recipients": "102,103", "content": "Hi" }), "recipients: must be a list"),
        ("messages_reply", json!({ "thread_id": 71, "content": "Hi", "idempotency_key": "" }), "idempotency_key: "),
    ] {
        seat.ada.call(tool, arguments).await.assert_error(words);
    }
    assert_eq!(seat.sandbox.deliveries(), []);
}

#[tokio::test]
async fn an_address_that_only_looks_like_a_friends_is_refused_in_favour_of_the_id() {
    let seat = Seat::start().await;

    for disguise in ["\u{435}", "e\u{200b}", "\u{202e}e"] {
        let address = seat.bram.email.replacen('e', disguise, 1);
        let send = payment(json!({ "to_user_id": null, "to_email": address }));
        seat.ada.call("ven_send", send).await.assert_error("visible ASCII; or give to_user_id instead");
        let request = json!({ "email": address, "message": "Hello" });
        seat.ada.call("hubid_send_friend_request", request).await.assert_error("or give user_id instead");
    }
    assert_eq!(seat.sandbox.deliveries(), []);
}
