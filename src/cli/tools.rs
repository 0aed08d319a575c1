use anyhow::Context as _;
use serde_json::{Value, json};

use super::Invocation;
use crate::admin;
use crate::config::Settings;
use crate::tools::RegisteredTool;

/// List the tools, and switch one off or on for every replica
#[derive(clap::Subcommand)]
pub enum Tools {
    /// List the tools and their scopes, with the reason for any that is off
    #[command(after_help = "Example:\n  hub-mcp tools list")]
    List,
    /// Switch a tool off within a second, with no restart
    #[command(after_help = "Example:\n  hub-mcp tools disable ven_send")]
    Disable {
        /// From `tools list`
        name: String,
    },
    /// Undo `tools disable`
    #[command(after_help = "Example:\n  hub-mcp tools enable ven_send")]
    Enable {
        /// From `tools list`
        name: String,
    },
}

impl Tools {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let (tools, cx) = match &self {
            Self::List => {
                let cx = invocation.open_if_there().await?;
                (invocation.registry.entries().iter().collect(), cx)
            }
            Self::Disable { name } | Self::Enable { name } => {
                // A switch thrown in a new database would say that it had worked, and stop nothing.
                let cx = invocation.open_existing().await?;
                let tool = invocation
                    .registry
                    .find(name)
                    .with_context(|| format!("{name} is not a tool: `hub-mcp tools list` shows them"))?;
                admin::switches::switch_tool(&cx, tool.about.name, matches!(self, Self::Enable { .. })).await?;
                (vec![tool], Some(cx))
            }
        };
        let switched_off = match cx {
            Some(cx) => cx.store.disabled_tools().await?,
            None => Vec::new(),
        };
        let settings = invocation.settings()?;
        let rows = tools.into_iter().map(|tool| describe(&settings, tool, &switched_off)).collect();
        invocation.output.list(rows, &["name", "scope", "enabled", "reason"], "There are no tools.")
    }
}

fn describe(settings: &Settings, tool: &RegisteredTool, switched_off: &[String]) -> Value {
    let by_switch =
        switched_off.iter().any(|name| name == tool.about.name).then_some("it was switched off with `tools disable`");
    let reason = tool.why_off(settings).or(by_switch);
    json!({ "name": tool.about.name, "scope": tool.about.scopes.to_string(), "enabled": reason.is_none(), "reason": reason })
}
