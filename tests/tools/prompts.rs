//! The prompts, and to whom they are offered.

use rmcp::model::{GetPromptResult, ListPromptsResult};
use serde_json::{Value, json};

use crate::support::{Connection, Reply};
use crate::tools::seat::*;

async fn names(connection: &Connection) -> Vec<String> {
    let list = connection.rpc("prompts/list", json!({})).await.json["result"].take();
    serde_json::from_value::<ListPromptsResult>(list).unwrap().prompts.into_iter().map(|prompt| prompt.name).collect()
}

async fn get(connection: &Connection, name: &str, arguments: Value) -> Value {
    connection.rpc("prompts/get", json!({ "name": name, "arguments": arguments })).await.json
}

#[tokio::test]
async fn a_prompt_is_offered_only_to_a_connection_that_can_call_its_tool() {
    let seat = Seat::start().await;
    for (scope, offered) in [
        ("hubs:read", &["catch_up", "week_ahead"][..]),
        ("ven:read", &["catch_up", "spending"]),
        ("messages:send", &[]),
    ] {
        assert_eq!(names(&seat.connect("ada", scope).await).await, offered, "{scope}");
    }

    let (_replica, ada) = seat.replica(&[("DISABLED_TOOLS", "ven_list_transactions")]).await;
    assert!(!names(&ada).await.contains(&"spending".into()));
    assert_eq!(get(&ada, "spending", json!({})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_prompt_names_its_tool_its_argument_and_the_date() {
    let seat = Seat::start().await;
    let year = &seat.clock.now().to_string()[..5];
    for (arguments, period) in
        [(json!({ "period": " March " }), "March"), (json!({ "period": "" }), "the last 30 days")]
    {
        let params = json!({ "name": "spending", "arguments": arguments });
        let result = Reply::to(modern(&seat.ada, "prompts/get", params)).await.json["result"].take();
        serde_json::from_value::<GetPromptResult>(result.clone()).unwrap();
        let text = result["messages"][0]["content"]["text"].as_str().unwrap();
        assert!(
            [&format!(": {period}?"), "ven_list_transactions", year].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[tokio::test]
async fn an_unknown_prompt_or_a_bad_argument_is_refused_with_its_cause() {
    let seat = Seat::start().await;
    for (name, arguments, words) in [
        ("nope", json!({}), "no such prompt"),
        ("week_ahead", json!({ "period": "May" }), "no such argument"),
        ("spending", json!({ "period": 7 }), "must be strings"),
        ("spending", json!({ "period": "x".repeat(201) }), "at most 200"),
        ("spending", json!(["May"]), "must be an object"),
    ] {
        let error = &get(&seat.ada, name, arguments).await["error"];
        assert!(error["code"] == -32602 && error["message"].as_str().unwrap().contains(words), "{error}");
    }
}
