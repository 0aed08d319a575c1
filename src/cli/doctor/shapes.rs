//! Calls every read tool for real, and compares each result with its schema. No value is ever reported.

use std::collections::HashMap;
use std::io;

use serde_json::{Value, json};

use super::Check;
use super::Status::{Fail, Pass, Skip, Warn};
use crate::auth::credentials::{Identity, Sessions};
use crate::auth::limits::Limiter;
use crate::auth::oauth::headless::{self, Headless};
use crate::cli::output;
use crate::config::Settings;
use crate::context::Context;
use crate::domain::{Clock, HOUR, ToolError};
use crate::secrets::Secret;
use crate::store::Database;
use crate::tools::{Gateway, Kind, RegisteredTool, Registry};

const SIGN_IN: &str = "agent_key";

/// The connection that it needs is made in a scratch database, so that the real one is not touched.
pub async fn check(mut settings: Settings, registry: Registry, key: &Secret) -> anyhow::Result<Vec<Check>> {
    let scratch = tempfile::tempdir()?;
    settings.database_url = Database::url_of_file(&scratch.path().join("doctor.db")).into();
    settings.per_minute.reads = u32::MAX;
    let cx = Context::open(settings, Clock::default(), io::sink()).await?;
    let agent = match Identity::of_agent(&cx, key).await {
        Ok(agent) => agent,
        Err(error) => {
            return Ok(vec![
                Fail.of(SIGN_IN, error).remedy("Check the key in Hub Culture, and the hubid check above."),
            ]);
        }
    };
    let (token, scopes) = (Secret::random(), cx.settings.enabled_scopes);
    headless::issue(
        &cx,
        &agent,
        &token,
        Headless { client_id: "doctor", name: None, scopes, ask_first: None, lifetime: HOUR },
    )
    .await?;
    let gateway = Gateway::new(registry, Sessions::new(cx.clone()), Limiter::new(cx.clone()));
    let caller = gateway.sessions.admit(token.expose(), cx.now()).await?;

    let (mut checks, mut results) = (vec![Pass.of(SIGN_IN, "HubID accepts it")], HashMap::new());
    let progress = output::progress("Tools called:", None);
    for tool in gateway.list(&caller).filter(|tool| tool.about.kind == Kind::Read) {
        let name = tool.about.name;
        for (variant, arguments) in trial_arguments(name, &results) {
            let id = format!("{name}{variant}");
            let Some(arguments) = arguments else {
                checks.push(Skip.of(&id, "no earlier result gave an id to ask for"));
                continue;
            };
            let result = gateway.call(&caller, tool, &arguments.to_string(), cx.now(), None).await;
            let result = result.and_then(|json| serde_json::from_str(&json).map_err(ToolError::internal));
            checks.push(judge(&id, tool, &result));
            results.extend(result.map(|result| (name, result)));
        }
        progress.inc(1);
    }
    cx.close().await;
    Ok(checks)
}

/// What to call a tool with. An id comes from the first item that an earlier tool listed.
fn trial_arguments(tool: &str, results: &HashMap<&str, Value>) -> Vec<(String, Option<Value>)> {
    let taken =
        |argument: &str, tool: &str, pointer: &str| Some(json!({ argument: results.get(tool)?.pointer(pointer)? }));
    let arguments = match tool {
        "hubid_search" => taken("search", "hubid_get_profile", "/name"),
        "hubs_get" => taken("hub", "hubs_list", "/items/0/id"),
        "hubs_list_members" | "hubs_read_discussions" => taken("hub_id", "hubs_list", "/items/0/id"),
        "hubs_get_event" => taken("event_id", "hubs_list_events", "/items/0/id"),
        "hubs_get_pavilion" => taken("pavilion_id", "hubs_list_pavilions", "/items/0/id"),
        "messages_get_thread" => taken("thread_id", "messages_list", "/items/0/thread"),
        "ven_get_transaction" => taken("transaction_id", "ven_list_transactions", "/items/0/id"),
        "messages_list" => Some(json!({ "box": "all" })),
        "messages_list_alerts" => Some(json!({ "filter": "all" })),
        "ven_get_rate_history" => Some(json!({ "currency": "USD" })),
        "ven_purchase_quote" => Some(json!({ "ven_amount": 110, "currency": "USD" })),
        "ask_zeke" => Some(json!({ "message": "What is Ven?" })),
        "zeke_list_knowledge" => {
            let feeds = ["events", "news", "pavilions", "store-items"];
            return feeds.map(|feed| (format!(":{feed}"), Some(json!({ "feed": feed })))).into();
        }
        _ => Some(json!({})),
    };
    vec![(String::new(), arguments)]
}

fn judge(id: &str, tool: &RegisteredTool, result: &Result<Value, ToolError>) -> Check {
    const COMPARE: &str = "Compare a real reply with this tool's shape in src/upstream, and correct the shape.";
    let result = match result {
        Ok(result) => result,
        Err(ToolError::BadArgument(_)) => return Skip.of(id, "no arguments are known to try it with"),
        Err(ToolError::Unreadable(_)) => return Fail.of(id, "the reply does not parse").remedy(COMPARE),
        // The error's own text may quote the service.
        Err(error) => {
            return Fail
                .of(id, format!("the call failed: {}", <&str>::from(error)))
                .remedy("Call the tool from a client to see why.");
        }
    };
    let definition: Value = serde_json::from_str(&tool.definition).unwrap_or_default();
    let missing = never_came("", &definition["outputSchema"], &[result]);
    match &missing[..] {
        [] => Pass.of(id, "every expected field came"),
        _ => Warn
            .of(id, format!("never came: {}", missing.join(", ")))
            .remedy("These may just be empty for this agent. If they are not, correct the shape in src/upstream."),
    }
}

/// The paths that a schema names and none of `values` has.
fn never_came(path: &str, schema: &Value, values: &[&Value]) -> Vec<String> {
    if values.is_empty() {
        return vec![path.into()];
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        let names_all = |choice: &&Value| {
            values
                .iter()
                .filter_map(|value| value.as_object())
                .flatten()
                .all(|(name, _)| choice["properties"].get(name).is_some())
        };
        return choices
            .iter()
            .filter(names_all)
            .map(|choice| never_came(path, choice, values))
            .min_by_key(Vec::len)
            .unwrap_or_default();
    }
    if schema["type"] == "array" {
        let items: Vec<_> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
        return never_came(&format!("{path}[]"), &schema["items"], &items);
    }
    // A list may come bare, without these.
    let expected = |(name, _): &(&String, &Value)| !["total", "offset", "limit"].contains(&name.as_str());
    let fields = schema["properties"].as_object().into_iter().flatten().filter(expected);
    let within = |(name, schema): (&String, &Value)| {
        let found: Vec<_> = values.iter().filter_map(|value| value.get(name)).collect();
        never_came(format!("{path}.{name}").trim_start_matches('.'), schema, &found)
    };
    fields.flat_map(within).collect()
}
