use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use serde_json::json;

use super::Invocation;
use super::clients::{client_id, label};
use super::invocation::read_agent_key;
use crate::auth::credentials::Identity;
use crate::auth::oauth::headless::{self, Headless};
use crate::config::parse_scopes;
use crate::context::Context;
use crate::domain::{AskFirst, DAY, Scope, Scopes, Time};
use crate::secrets::Secret;

/// Issue tokens to agents that have no browser
#[derive(clap::Subcommand)]
pub enum Tokens {
    /// Check an agent's key with HubID, and issue it one access token
    #[command(
        after_help = "Example:\n  hub-mcp tokens issue --agent-key-file agent.key --output agent.token \\\n    --scopes hubs:read,ven:read"
    )]
    Issue(Issue),
}

#[derive(clap::Args)]
pub struct Issue {
    /// A file that holds the agent's key
    #[arg(long, value_name = "FILE")]
    agent_key_file: PathBuf,
    /// A new file for the token, readable only by you [default: the terminal]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Separated by commas or spaces [default: DEFAULT_SCOPES, less ven:send]
    #[arg(long, value_parser = parse_scopes)]
    scopes: Option<Scopes>,
    /// Which writes wait for the agent's owner [default: ASK_FIRST]
    #[arg(long, value_name = "WHEN")]
    ask_first: Option<AskFirst>,
    /// How long it lasts, up to AGENT_GRANT_DAYS
    #[arg(long, default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..=36_500))]
    days: u32,
    /// The client to issue it to; a new one is created
    #[arg(long, default_value = headless::DEFAULT_CLIENT, value_parser = client_id)]
    client_id: String,
    /// What the connection is called on the pages
    #[arg(long, value_parser = label)]
    name: Option<String>,
}

impl Tokens {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let Self::Issue(issue) = self;
        let key = read_agent_key(&issue.agent_key_file)?;
        let cx = invocation.open().await?;
        let scopes = issue.scopes.unwrap_or(cx.settings.default_scopes.without(Scope::VenSend));
        ensure!(
            scopes & cx.settings.enabled_scopes == scopes,
            "--scopes must be among ENABLED_SCOPES: {}",
            cx.settings.enabled_scopes
        );
        ensure!(!scopes.is_empty(), "DEFAULT_SCOPES leaves no scope to grant: name some with --scopes");
        let agent = Identity::of_agent(&cx, &key).await.context("cannot sign in with the agent key")?;

        let place = issue.open_output()?;
        let until = issue.write_and_store(&cx, &agent, scopes, place).await.inspect_err(|_| {
            let _ = issue.output.as_ref().map(fs::remove_file);
        })?;
        let hubid = agent.principal.hubid;
        let text = format!("Issued a token for agent {hubid}, until {until}, with scopes: {scopes}");
        invocation.output.report(
            json!({ "hubid": hubid, "client_id": issue.client_id, "scopes": scopes, "expires_at": until }),
            text,
        )
    }
}

impl Issue {
    /// Never standard output, which ends up in logs.
    fn open_output(&self) -> anyhow::Result<File> {
        let mut options = OpenOptions::new();
        options.write(true);
        let Some(path) = &self.output else {
            return options
                .open("/dev/tty")
                .ok()
                .context("there is no terminal to show the token on: name a file with --output");
        };
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create_new(true).open(path).with_context(|| format!("cannot create {}", path.display()))
    }

    /// In this order, so that no token exists which nobody was given.
    async fn write_and_store(
        &self,
        cx: &Context,
        agent: &Identity,
        scopes: Scopes,
        mut place: File,
    ) -> anyhow::Result<Time> {
        let token = Secret::random();
        writeln!(place, "{}", token.expose())?;
        let asked = Headless {
            client_id: &self.client_id,
            name: self.name.as_deref(),
            scopes,
            ask_first: self.ask_first,
            lifetime: DAY * self.days,
        };
        Ok(headless::issue(cx, agent, &token, asked).await?)
    }
}
