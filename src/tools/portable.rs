//! An input schema as it is advertised. One keyword that a model's API dislikes fails the whole list of tools, so
//! such rules are put in words. `rule` is made from the full schema, and enforces them all the same.

use serde_json::Value;

use super::schema::Object;

/// llama.cpp cannot make a grammar for a bound of this size.
const MAX_LENGTH_LIMIT: u64 = 2000;

pub fn advertised(mut schema: Object) -> Object {
    simplify(&mut schema);
    schema
}

fn simplify(schema: &mut Object) {
    // google-genai's converter fails on it.
    schema.shift_remove("additionalProperties");
    give_one_type(schema);
    // Gemini and Copilot Studio refuse it.
    if let Some(bound) = schema.shift_remove("exclusiveMinimum") {
        describe(schema, &format!("Above {bound}."));
        schema.entry("minimum").or_insert(bound);
    }
    // OpenAI does not list it.
    if schema.get("format").is_some_and(|format| format == "uri") {
        schema.shift_remove("format");
        describe(schema, "A whole URL.");
    }
    if let Some(most) = schema.get("maxLength").and_then(Value::as_u64).filter(|&most| most >= MAX_LENGTH_LIMIT) {
        schema.shift_remove("maxLength");
        describe(schema, &format!("At most {most} characters."));
    }
    if let Some(Value::String(pattern)) = schema.get_mut("pattern") {
        *pattern = spell_out_digits(pattern);
    }
    let parts = schema.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties", Value::Object(fields)) => fields.values_mut().collect(),
        ("anyOf", Value::Array(choices)) => choices.iter_mut().collect(),
        ("items", item) => vec![item],
        _ => Vec::new(),
    });
    parts.filter_map(Value::as_object_mut).for_each(simplify);
}

/// Google's ADK needs a type. Where the choices differ in it, text serves, since any value is taken as its JSON text.
fn give_one_type(schema: &mut Object) {
    let Some(Value::Array(choices)) = schema.get("anyOf") else { return };
    let shared =
        choices.first().map(|first| &first["type"]).filter(|&name| choices.iter().all(|it| it["type"] == *name));
    let name = shared.cloned().unwrap_or_else(|| {
        schema.shift_remove("anyOf");
        "string".into()
    });
    schema.insert("type".into(), name);
}

/// llama.cpp does not know `\d`.
fn spell_out_digits(pattern: &str) -> String {
    let mut spelt = String::new();
    let mut in_class = false;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            in_class = character == '[' || (in_class && character != ']');
            spelt.push(character);
            continue;
        }
        match characters.next() {
            Some('d') => spelt += if in_class { "0-9" } else { "[0-9]" },
            escaped => spelt.extend([character].into_iter().chain(escaped)),
        }
    }
    spelt
}

fn describe(schema: &mut Object, sentence: &str) {
    let description = match schema.get("description").and_then(Value::as_str) {
        Some(earlier) => format!("{earlier} {sentence}"),
        None => sentence.into(),
    };
    schema.insert("description".into(), description.into());
}
