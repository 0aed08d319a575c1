//! The definitions in `tools/list`.

use serde_json::{Value, json};

use crate::support::Connection;
use crate::tools::seat::*;

pub async fn definitions(connection: &Connection) -> Vec<Value> {
    connection.rpc("tools/list", json!({})).await.json["result"]["tools"].as_array().unwrap().clone()
}

/// Stricter than JSON Schema: where a schema names fields, it must name them all.
fn fits(value: &Value, schema: &Value) -> bool {
    let list = |keyword: &str| schema[keyword].as_array();
    let kind = match (schema["type"].as_str(), value) {
        (None, _) | (Some("string"), Value::String(_)) | (Some("boolean"), Value::Bool(_)) => true,
        (Some("number"), Value::Number(_)) => true,
        (Some("integer"), Value::Number(number)) => number.is_i64(),
        (Some("array"), Value::Array(items)) => items.iter().all(|item| fits(item, &schema["items"])),
        (Some("object"), Value::Object(fields)) => schema["properties"].as_object().is_none_or(|named| {
            fields.iter().all(|(name, field)| named.get(name).is_some_and(|schema| fits(field, schema)))
        }),
        _ => false,
    };
    kind && list("required").is_none_or(|names| names.iter().all(|name| value.get(name.as_str().unwrap()).is_some()))
        && list("enum").is_none_or(|values| values.contains(value))
        && list("anyOf").is_none_or(|choices| choices.iter().any(|choice| fits(value, choice)))
}

#[track_caller]
pub fn assert_fits(value: &Value, schema: &Value) {
    assert!(fits(value, schema), "{value} does not fit {schema}");
}

/// Clients drop a whole list of tools over any of these.
fn assert_plain(schema: &Value) {
    let keywords = schema.as_object().unwrap_or_else(|| panic!("a schema is {schema}"));
    assert!(
        !schema["type"].is_array() && !["$ref", "oneOf", "allOf"].iter().any(|it| keywords.contains_key(*it)),
        "{schema}"
    );
    parts(schema).for_each(assert_plain);
}

/// And models' APIs refuse the list over any of these in an input schema.
pub fn assert_portable(schema: &Value) {
    assert!(schema["type"].is_string(), "{schema}");
    assert_eq!((schema.get("additionalProperties"), schema.get("exclusiveMinimum")), (None, None), "{schema}");
    assert!(schema.get("format").is_none_or(|format| format == "email"), "{schema}");
    assert!(schema["maxLength"].as_u64() < Some(2000), "{schema}");
    assert!(!schema["pattern"].as_str().is_some_and(|pattern| pattern.contains(r"\d")), "{schema}");
    parts(schema).for_each(assert_portable);
}

fn parts(schema: &Value) -> impl Iterator<Item = &Value> {
    let properties = schema["properties"].as_object().into_iter().flat_map(|fields| fields.values());
    properties.chain(schema.get("items")).chain(schema["anyOf"].as_array().into_iter().flatten())
}

#[tokio::test]
async fn every_schema_is_one_that_clients_take() {
    for tool in definitions(&Seat::start().await.ada).await {
        assert!(tool["title"].is_string() && tool["description"].is_string());
        assert_portable(&tool["inputSchema"]);
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            assert_eq!((&schema["type"], schema.get("anyOf")), (&json!("object"), None));
            assert_plain(schema);
        }
    }
}

#[tokio::test]
async fn annotations_say_which_tools_write_and_which_destroy() {
    let tools = definitions(&Seat::start().await.ada).await;
    let marked = |hint: &str, value: bool| -> Vec<_> {
        tools
            .iter()
            .filter(|tool| tool["annotations"][hint] == value)
            .map(|tool| tool["name"].as_str().unwrap())
            .collect()
    };

    assert_eq!(marked("readOnlyHint", true).len() + marked("readOnlyHint", false).len(), tools.len());
    assert_eq!(marked("openWorldHint", true).len(), tools.len());
    let destructive = ["hubid_answer_friend_request", "hubid_set_status", "hubs_delete_event", "ven_send"];
    assert!(destructive.iter().all(|name| marked("destructiveHint", true).contains(name)));
    assert!(marked("readOnlyHint", true).iter().all(|name| marked("destructiveHint", false).contains(name)));
    assert!(
        marked("idempotentHint", true).contains(&"ven_request")
            && marked("idempotentHint", false).contains(&"messages_send")
    );
    assert!(destructive.iter().all(|name| marked("idempotentHint", true).contains(name)));
}

#[tokio::test]
async fn a_replay_fits_its_schema() {
    let seat = Seat::start().await;
    let keyed = |(_, tool): &(_, Value)| tool["inputSchema"]["properties"].get("idempotency_key").is_some();
    for ((name, mut arguments, ..), tool) in
        crate::tools::catalog::examples_with_definitions(&seat.ada).await.into_iter().filter(keyed)
    {
        arguments["idempotency_key"] = "the same key".into();
        seat.ada.call(&name, arguments.clone()).await.assert_ok();

        let replay = seat.ada.call(&name, arguments).await.assert_ok();

        assert_eq!(replay["replayed"], true);
        assert_fits(&replay, &tool["outputSchema"]);
    }
}
