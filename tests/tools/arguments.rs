//! A bad argument is named, and nothing goes upstream.

use serde_json::{Value, json};

use crate::tools::catalog::examples;
use crate::tools::schemas::definitions;
use crate::tools::seat::*;

/// Values that lie just outside what a schema allows.
fn just_outside(schema: &Value) -> Vec<Value> {
    let bound = |keyword: &str| schema[keyword].as_i64();
    let text = |length: i64| usize::try_from(length).ok().map(|length| json!("é".repeat(length)));
    [
        Some(json!({})),
        bound("minimum").map(|least| json!(least - 1)),
        bound("maximum").map(|most| json!(most + 1)),
        bound("exclusiveMinimum").map(Value::from),
        bound("minLength").and_then(|least| text(least - 1)),
        bound("maxLength").and_then(|most| text(most + 1)),
        bound("minItems").map(|_| json!([])),
        bound("maxItems").map(|most| (0..=most).map(|_| 102).collect()),
        (schema["type"] == "integer").then(|| json!(1.5)),
        ["enum", "pattern", "format"].iter().find_map(|keyword| schema.get(keyword)).map(|_| json!("not this")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[tokio::test]
async fn every_rule_in_every_schema_is_enforced() {
    let seat = Seat::start().await;
    let before = seat.count("*");

    for ((name, good, ..), tool) in examples().into_iter().zip(definitions(&seat.ada).await) {
        let schema = &tool["inputSchema"];
        let mut wrongs = vec![("unheard_of", json!(1))];
        wrongs
            .extend(schema["required"].as_array().into_iter().flatten().map(|it| (it.as_str().unwrap(), Value::Null)));
        for (argument, rule) in schema["properties"].as_object().unwrap() {
            wrongs.extend(just_outside(rule).into_iter().map(|value| (argument.as_str(), value)));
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
