mod checks;
mod finding;
mod shapes;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;

use super::Invocation;
use super::invocation::read_agent_key;
use finding::{Check, Status};

/// Check the settings, the database and the services, changing nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hub-mcp doctor\n  hub-mcp doctor --agent-key-file agent.key")]
pub struct Doctor {
    /// Also call every read tool as this agent, and report the replies that differ from what is expected
    #[arg(long, value_name = "FILE")]
    agent_key_file: Option<PathBuf>,
}

impl Doctor {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let key = self.agent_key_file.as_deref().map(read_agent_key).transpose()?;
        let checks = match invocation.settings() {
            Err(error) => checks::without_settings(&error),
            Ok(settings) => {
                let mut checks = checks::all(&settings).await?;
                if let Some(key) = key {
                    checks.extend(shapes::check(settings, std::mem::take(&mut invocation.registry), &key).await?);
                }
                checks
            }
        };
        let width = checks.iter().map(|check| check.id.len()).max().unwrap_or(0);
        let mut given = HashSet::new();
        let line = |Check { id, status, summary, remedy }: &Check| {
            // Many tools may share a warning, and its remedy is read once.
            let remedy = remedy.as_ref().filter(|remedy| *status == Status::Fail || given.insert(remedy.to_string()));
            let remedy = remedy.map(|remedy| format!("\n      {:width$}  -> {remedy}", "")).unwrap_or_default();
            format!("{status}  {id:width$}  {summary}{remedy}")
        };
        let lines: Vec<_> = checks.iter().map(line).collect();
        invocation.output.report(json!({ "checks": checks }), lines.join("\n"))?;
        let failed = checks.iter().filter(|check| check.status == Status::Fail).count();
        ensure!(failed == 0, "{failed} of {} checks failed", checks.len());
        Ok(())
    }
}
