//! Schemas made from a tool's types: inline, with a single type for each value and no bare `true`.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::About;
use super::spec::Key;

pub const KEY: &str = "idempotency_key";

pub type Object = Map<String, Value>;

pub fn of_input<T: JsonSchema>(about: &About) -> Object {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize());
    schema.entry("properties").or_insert_with(|| json!({}));
    if about.key != Key::NotTaken {
        let description = "New for each action; the same again for a retry.";
        schema["properties"][KEY] =
            json!({ "description": description, "type": "string", "minLength": 8, "maxLength": 100 });
    }
    if about.key == Key::Required
        && let Value::Array(required) = schema.entry("required").or_insert_with(|| json!([]))
    {
        required.push(KEY.into());
    }
    schema
}

pub fn of_output<T: JsonSchema>() -> Object {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Object {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let is_output = settings.contract.is_serialize();
    let mut no_bare_true = ReplaceBoolSchemas::default();
    no_bare_true.skip_additional_properties = true;
    let settings =
        settings.with_transform(no_bare_true).with_transform(RecursiveTransform(move |schema: &mut Schema| {
            if let Some(schema) = schema.as_object_mut() {
                drop_null(schema);
                list_names(schema);
                drop_noise(schema, is_output);
            }
        }));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("description");
    std::mem::take(schema.ensure_object())
}

/// An optional value is one that is not required. Several clients fail on `"type": ["string", "null"]`.
fn drop_null(schema: &mut Object) {
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &mut choices[..] {
            let only = std::mem::take(only);
            schema.remove("anyOf");
            schema.extend(only);
        }
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &mut types[..] {
            schema["type"] = only.take();
        }
    }
}

/// An enum whose variants have doc comments comes as a `oneOf`, and is still only a list of names.
fn list_names(schema: &mut Object) {
    let names_in = |choice: &Value| {
        let names = choice.get("const").map(|name| vec![name.clone()]).or_else(|| choice["enum"].as_array().cloned());
        names.filter(|_| choice["type"] == "string")
    };
    let choices = schema.get("oneOf").and_then(Value::as_array);
    if let Some(names) = choices.and_then(|choices| choices.iter().map(names_in).collect::<Option<Vec<_>>>()) {
        schema.remove("oneOf");
        schema.extend([("type".into(), "string".into()), ("enum".into(), names.concat().into())]);
    }
}

/// A model pays for every byte of the list, in every conversation.
fn drop_noise(schema: &mut Object, is_output: bool) {
    let numeric = schema.get("type").is_some_and(|name| name == "integer" || name == "number");
    schema.retain(|keyword, value| match keyword.as_str() {
        "title" => false,
        "format" => !numeric,
        "default" => !value.is_null(),
        "description" => !is_output,
        _ => true,
    });
}
