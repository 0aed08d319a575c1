//! What every command starts from: the settings, the database, and where its output goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context as _, bail, ensure};

use super::output::Output;
use crate::actions::adopt_legacy_writes;
use crate::config::{Settings, SettingsError, Sources};
use crate::context::{Context, database_of};
use crate::domain::Clock;
use crate::secrets::Secret;
use crate::store::Schema;
use crate::telemetry::logs;
use crate::tools::Registry;

pub struct Invocation {
    pub config: Option<PathBuf>,
    pub output: Output,
    pub registry: Registry,
    opened: Option<Arc<Context>>,
    log_flush: Option<logs::Flush>,
}

impl Invocation {
    pub fn new(config: Option<PathBuf>, json: bool, registry: Registry) -> Self {
        Self { config, output: Output { json }, registry, opened: None, log_flush: None }
    }

    pub fn settings(&self) -> Result<Settings, SettingsError> {
        Settings::read(Sources::gather(self.config.as_deref()), &self.registry.names())
    }

    /// Creates the database if there is none.
    pub async fn open(&mut self) -> anyhow::Result<Arc<Context>> {
        self.open_for_report(self.settings()?).await
    }

    /// For a command that would mislead on a new, empty database. A relative path that leads to none most likely
    /// means that the command was run in the wrong folder.
    pub async fn open_existing(&mut self) -> anyhow::Result<Arc<Context>> {
        let settings = self.settings()?;
        let database = database_of(&settings)?;
        if let Some(file) = database.missing_file().filter(|file| file.is_relative()) {
            let place = file.display();
            bail!("there is no database at {place}: check DATABASE_URL, or run `hub-mcp serve` to create it");
        }
        if matches!(database.schema().await, Ok(Schema::Absent)) {
            eprintln!("warning: there was no database at DATABASE_URL, so this command acts on a new, empty one");
        }
        self.open_for_report(settings).await
    }

    /// For a command that needs none. One that it left behind would hide that a later command is in the wrong folder.
    pub async fn open_if_there(&mut self) -> anyhow::Result<Option<Arc<Context>>> {
        match database_of(&self.settings()?)?.missing_file() {
            Some(_) => Ok(None),
            None => self.open().await.map(Some),
        }
    }

    /// Audit lines go to standard output.
    pub async fn open_with(&mut self, settings: Settings) -> anyhow::Result<Arc<Context>> {
        self.open_printing_audit_to(io::stdout(), settings).await
    }

    /// A command may cancel actions. Their audit lines must not spoil a report in JSON.
    async fn open_for_report(&mut self, settings: Settings) -> anyhow::Result<Arc<Context>> {
        match self.output.json {
            true => self.open_printing_audit_to(io::stderr(), settings).await,
            false => self.open_with(settings).await,
        }
    }

    async fn open_printing_audit_to(
        &mut self,
        audit: impl io::Write + Send + 'static,
        settings: Settings,
    ) -> anyhow::Result<Arc<Context>> {
        self.log_flush = Some(logs::start(&settings));
        let cx = self.opened.insert(Context::open(settings, Clock::default(), audit).await?).clone();
        adopt_legacy_writes(&cx).await.context("cannot finish upgrading the database")?;
        Ok(cx)
    }

    pub async fn close(&mut self) {
        if let Some(cx) = self.opened.take() {
            cx.close().await;
        }
    }
}

pub fn read_agent_key(file: &Path) -> anyhow::Result<Secret> {
    let key = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let key = key.trim_start_matches('\u{feff}').trim();
    ensure!(key.split_whitespace().count() == 1, "{} must hold one agent key and nothing else", file.display());
    Ok(key.into())
}
