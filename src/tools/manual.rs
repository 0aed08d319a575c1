//! Writes `docs/tools.md` from the definitions that clients are given.

use std::fmt::Write;

use serde_json::Value;

use super::{Kind, RegisteredTool, Registry};

const INTRODUCTION: &str = "\
# Tools

Generated from the registry: `UPDATE_DOCS=1 cargo test` writes it again.

A result is one JSON object, given as `structuredContent` and again as text. It holds only the fields listed here,
at every depth, and leaves out those that are empty. An error is text: it gives the cause and the next step, and
tells the model if the call had any effect.

A write that is repeated with the same `idempotency_key` gives its first result, with `replayed: true`.

Arguments are read as clients send them:

| Sent | Means |
|---|---|
| A number, a boolean or a list as its JSON text: `\"5\"`, `\"[7, 9]\"` | That value |
| `null` or `\"\"` for an optional argument; `0` for one whose minimum is 1 | Absent. An empty `idempotency_key` is an error. |
| One of an `enum` in another letter case | That value |
| `toolCallId`, `wait_for_previous` | Nothing. Any other unknown argument is an error. |
| A number as text that reads two ways, such as `\"1.000\"` | An error |
| Required text that is only white space | An error |
| An email address with anything but visible ASCII | An error |
";

impl Registry {
    /// A reference of the tools, in Markdown.
    pub fn manual(&self) -> String {
        self.entries().iter().fold(INTRODUCTION.into(), |manual, entry| manual + &section(entry))
    }
}

fn section(entry: &RegisteredTool) -> String {
    let tool: Value = serde_json::from_str(&entry.definition).unwrap_or_default();
    let kind = match entry.about.kind {
        Kind::Read => "read",
        Kind::Write => "write",
        Kind::IdempotentWrite => "idempotent write",
        Kind::Destructive => "destructive, idempotent write",
    };
    let (name, scope, description) =
        (entry.about.name, entry.about.scopes.to_string().replace(' ', "` or `"), text(&tool["description"]));
    let mut section = format!("\n## `{name}`\n\nScope `{scope}`; {kind}. {description}\n");
    let input = &tool["inputSchema"];
    if properties(input).next().is_some() {
        section += "\n| Argument | Rule | Meaning |\n|---|---|---|\n";
    }
    for (name, schema) in properties(input) {
        let required = input["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name));
        let need = if required { "required" } else { "optional" };
        let _ = writeln!(section, "| `{name}` | {need} {} | {} |", rule(schema), text(&schema["description"]));
    }
    let fields = fields(&tool["outputSchema"])
        .map_or("the service's own figures, unchanged".into(), |fields| format!("`{fields}`"));
    section + &format!("\nResult: {fields}\n")
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace('\n', " "),
        other => other.to_string(),
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn rule(schema: &Value) -> String {
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().map(rule).collect::<Vec<_>>().join(" or ");
    }
    let bounds = schema
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(keyword, _)| !["type", "description", "items"].contains(&keyword.as_str()));
    bounds.fold(text(&schema["type"]), |rule, (keyword, value)| format!("{rule}, {keyword} `{}`", text(value)))
}

/// The names in an object or in a list of objects, at every depth.
fn fields(schema: &Value) -> Option<String> {
    if schema["type"] == "array" {
        return fields(&schema["items"]).map(|item| format!("[{item}]"));
    }
    let field = |(name, schema): (&String, _)| fields(schema).map_or(name.clone(), |inner| format!("{name}: {inner}"));
    let names: Vec<_> = properties(schema).map(field).collect();
    (!names.is_empty()).then(|| format!("{{{}}}", names.join(", ")))
}
