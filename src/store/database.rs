//! All that differs between SQLite and PostgreSQL.

use std::fs::OpenOptions;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Executor};
use tokio::time::timeout;

use super::{Result, StoreError};
use crate::secrets::Secret;

const READERS: u32 = 4;
/// sqlx has none, and would wait for ever on a server that accepts and says nothing.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For getting a connection, and for one that is asked something which takes no work.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Dialect {
    /// Run on each new connection.
    set_up: &'static str,
    pub begin: &'static str,
    /// Holds the name in `$1` until the transaction ends. SQLite has one writer at a time, and needs none.
    pub lock: Option<&'static str>,
    pub has_migrations_table: &'static str,
    /// How many transactions run side by side.
    pub writers: usize,
    /// How many changes share one commit.
    pub max_per_commit: usize,
}

const SQLITE: Dialect = Dialect {
    // A send touches some thirty pages, so the usual checkpoint at 1,000 would add its flushes to every fortieth.
    set_up: "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864",
    begin: "BEGIN IMMEDIATE",
    lock: None,
    has_migrations_table: "SELECT COUNT(*) FROM sqlite_master WHERE name = '_sqlx_migrations'",
    writers: 1,
    max_per_commit: 128,
};

const POSTGRES: Dialect = Dialect {
    // A replica that freezes must not keep its locks, nor a statement that we gave up on its connection. And a claim
    // that a crash of the server forgot would let its send be made again, so a commit always waits for the disk.
    set_up: "SET idle_in_transaction_session_timeout = '10s'; SET statement_timeout = '15s';
             SET client_min_messages = warning;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
    // Whatever the server's default: each statement after a lock must see what was committed before it.
    begin: "BEGIN ISOLATION LEVEL READ COMMITTED",
    lock: Some("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))"),
    has_migrations_table: "SELECT COUNT(to_regclass('_sqlx_migrations'))",
    writers: 6,
    max_per_commit: 1,
};

/// Where the data is.
#[derive(Clone)]
pub struct Database {
    options: AnyConnectOptions,
    file: Option<PathBuf>,
    pub(super) dialect: &'static Dialect,
}

impl Database {
    pub fn at(url: &Secret) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyConnectOptions::from_str(url.expose())?.disable_statement_logging();
        if options.database_url.scheme() != "sqlite" {
            return Ok(Self { options, file: None, dialect: &POSTGRES });
        }
        let file = SqliteConnectOptions::from_url(&options.database_url)?.get_filename().to_owned();
        Ok(Self { options, file: Some(file), dialect: &SQLITE })
    }

    pub fn url_of_file(file: &Path) -> String {
        const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'#');
        format!("sqlite://{}", utf8_percent_encode(&file.to_string_lossy(), RESERVED))
    }

    /// SQLite's file.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// SQLite's file, if it is not there yet.
    pub fn missing_file(&self) -> Option<&Path> {
        self.file().filter(|file| !file.exists())
    }

    /// Makes SQLite's file, readable by its owner alone. SQLite gives its other files the same mode.
    pub fn create_file(file: &Path) -> io::Result<()> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.append(true).create(true).open(file).map(drop)
    }

    pub(super) async fn connect(&self) -> Result<AnyConnection> {
        let connect = async {
            let mut connection = self.options.connect().await?;
            connection.execute(self.dialect.set_up).await?;
            Ok(connection)
        };
        timeout(CONNECT_TIMEOUT, connect).await.unwrap_or(Err(StoreError::Slow))
    }

    pub(super) fn pool(&self) -> AnyPool {
        let set_up = self.dialect.set_up;
        AnyPoolOptions::new()
            .max_connections(READERS)
            .acquire_timeout(ANSWER_TIMEOUT)
            .after_connect(move |connection, _| Box::pin(async move { connection.execute(set_up).await.map(drop) }))
            .connect_lazy_with(self.options.clone())
    }
}
