//! What every layer above the store shares in one process.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use crate::config::Settings;
use crate::domain::{Clock, Time};
use crate::secrets::{DigestKeys, Keyring, Secret};
use crate::store::{self, AuditLog, Database, Schema, Store};
use crate::telemetry::logs;
use crate::telemetry::metrics::Metrics;
use crate::upstream::Upstream;

const DIGEST_ROOT: &str = "digest-root";
const CANNOT_OPEN: &str = "cannot open the database at DATABASE_URL";

pub struct Context {
    pub settings: Settings,
    pub clock: Clock,
    pub store: Store,
    pub digests: DigestKeys,
    pub upstream: Upstream,
    pub metrics: Arc<Metrics>,
    audit_flush: std::sync::Mutex<Option<logs::Flush>>,
    runtime: Handle,
    unfinished: TaskTracker,
}

impl Context {
    /// Creates or migrates the database, and proves that the encryption key opens it.
    pub async fn open(
        settings: Settings,
        clock: Clock,
        audit: impl Write + Send + 'static,
    ) -> anyhow::Result<Arc<Self>> {
        let database = database_of(&settings)?;
        if let Some(file) = database.missing_file() {
            Database::create_file(file).with_context(|| format!("DATABASE_URL: cannot create {}", file.display()))?;
            tracing::info!(file = ?file, "created a new database");
        }
        let store = Store::new(database.clone());
        let schema = database.schema().await.context(CANNOT_OPEN)?;
        if schema == Schema::Older {
            // With the wrong key, neither this release nor the one before could use a migrated database.
            open_digest_root(&store, &settings.keyring).await?;
        }
        database.migrate(schema).await.context(CANNOT_OPEN)?;
        let root = open_or_create_digest_root(&store, &settings.keyring).await?;
        let metrics = Arc::new(Metrics::new(settings.metrics_address.is_some()));
        let (output, audit_flush) = logs::queued(audit);
        let digests = DigestKeys::new(&root);
        store.keep_audit_log(AuditLog::new(digests.clone(), clock.clone(), output));
        Ok(Arc::new(Self {
            upstream: Upstream::new(&settings, clock.clone(), metrics.clone())?,
            digests,
            audit_flush: Some(audit_flush.into()).into(),
            runtime: Handle::current(),
            unfinished: TaskTracker::new(),
            settings,
            clock,
            store,
            metrics,
        }))
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Runs work that must reach its end, whether or not its caller or the HTTP workers are still there.
    pub fn spawn_tracked<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.unfinished.spawn_on(work.in_current_span(), &self.runtime)
    }

    /// The longest that a write stays in flight: a refused JWT, its renewal, and the request again.
    pub fn write_deadline(&self) -> Duration {
        3 * self.settings.upstream_timeout + Duration::from_secs(5)
    }

    /// Waits for what [`Self::spawn_tracked`] began, then closes the store and flushes the audit lines.
    pub async fn close(&self) {
        self.unfinished.close();
        if tokio::time::timeout(self.write_deadline() + Duration::from_secs(5), self.unfinished.wait()).await.is_err() {
            tracing::error!(tasks = self.unfinished.len(), "stopped with work unfinished");
        }
        self.store.close().await;
        drop(self.audit_flush.lock().map(|mut guard| guard.take()));
    }
}

pub fn database_of(settings: &Settings) -> anyhow::Result<Database> {
    Database::at(&settings.database_url).context("DATABASE_URL is not usable")
}

/// Fails if the keyring is not the one that the database was written with. It works on every schema.
pub async fn open_digest_root(store: &Store, keyring: &Keyring) -> store::Result<Option<Secret>> {
    let sealed = store.key(DIGEST_ROOT).await?;
    Ok(sealed.map(|sealed| keyring.open(DIGEST_ROOT, &sealed)).transpose()?)
}

async fn open_or_create_digest_root(store: &Store, keyring: &Keyring) -> store::Result<Secret> {
    loop {
        if let Some(root) = open_digest_root(store, keyring).await? {
            return Ok(root);
        }
        let sealed = keyring.seal(DIGEST_ROOT, &Secret::random());
        store.write(|tx| async move { tx.add_key(DIGEST_ROOT, &sealed).await }).await?;
    }
}
