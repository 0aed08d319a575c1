//! Calls every read tool for real, and compares each result with its schema. No private value is ever reported.

use std::collections::HashMap;
use std::io;

use serde_json::Value;

use super::finding::Check;
use super::finding::Status::{Fail, Pass, Skip, Warn};
use crate::auth::Auth;
use crate::auth::credentials::Identity;
use crate::auth::limits::Limiter;
use crate::auth::oauth::headless::{self, Headless};
use crate::cli::output;
use crate::config::Settings;
use crate::context::Context;
use crate::domain::{Clock, HOUR, ToolError};
use crate::secrets::Secret;
use crate::store::Database;
use crate::tools::{Gateway, Kind, RegisteredTool, Registry, Trial};

const SIGN_IN: &str = "agent_key";
/// The fields that a sound result often lacks: a bare list's counts, and the marks that the connector adds.
const OCCASIONAL: &str =
    "total offset limit next_offset complete left_out next_step cursor totals truncated agent friend without_approval";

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
    let gateway = Gateway::new(registry, Auth::new(cx.clone()), Limiter::new(cx.clone()));
    let caller = gateway.auth.tokens.admit(token.expose(), cx.now()).await?;

    let (mut checks, mut results) = (vec![Pass.of(SIGN_IN, "HubID accepts it")], HashMap::new());
    let progress = output::progress("Tools called:", None);
    for tool in gateway.list(&caller).filter(|tool| tool.about.kind == Kind::Read) {
        let name = tool.about.name;
        for trial in tool.about.trials {
            let id = if trial.label.is_empty() { name.into() } else { format!("{name}:{}", trial.label) };
            let Some(arguments) = trial_arguments(trial, &results) else {
                checks.push(Skip.of(&id, "no earlier result gave an id to ask for"));
                continue;
            };
            let result = gateway.call(&caller, tool, &arguments.to_string(), cx.now(), None).await;
            let result = result.and_then(|answer| serde_json::from_str(answer.json()).map_err(ToolError::internal));
            let mut check = judge(&id, tool, &result);
            if let Ok(result) = result {
                if let Some(Value::String(value)) = trial.reported.and_then(|pointer| result.pointer(pointer)) {
                    check.summary = format!("read {value}; check that it is the right way round");
                }
                results.entry(name).or_insert(result);
            }
            checks.push(check);
        }
        progress.inc(1);
    }
    cx.close().await;
    Ok(checks)
}

/// Nothing, if the trial borrows a value that no earlier result has.
fn trial_arguments(trial: &Trial, results: &HashMap<&str, Value>) -> Option<Value> {
    let mut arguments: Value = serde_json::from_str(trial.arguments).ok()?;
    if let Some(borrowed) = trial.borrowed {
        arguments[borrowed.argument] = results.get(borrowed.tool)?.pointer(borrowed.pointer)?.clone();
    }
    Some(arguments)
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
    if let Some(left_out) = result["left_out"].as_array() {
        let left_out: Vec<_> = left_out.iter().filter_map(Value::as_str).collect();
        return Warn
            .of(id, format!("left out: {}", left_out.join("; ")))
            .remedy("A busy agent has more than one call can give. For any other reason, see that part's own tool.");
    }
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
    let expected = |(name, _): &(&String, &Value)| !OCCASIONAL.split(' ').any(|occasional| occasional == *name);
    let fields = schema["properties"].as_object().into_iter().flatten().filter(expected);
    let within = |(name, schema): (&String, &Value)| {
        let found: Vec<_> = values.iter().filter_map(|value| value.get(name)).collect();
        never_came(format!("{path}.{name}").trim_start_matches('.'), schema, &found)
    };
    fields.flat_map(within).collect()
}
