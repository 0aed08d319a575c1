//! Where the data is, and what differs between SQLite and PostgreSQL.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::time::timeout;
use url::Url;

use super::driver::DbConnection;
use super::{Result, postgres};
use crate::secrets::Secret;

/// sqlx has none, and would wait for ever on a server that accepts and says nothing.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For getting a connection, and for one that is asked something which takes no work.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Dialect {
    /// Whether the database is a server, to which each statement costs a round trip.
    pub is_remote: bool,
    /// Run on each new connection.
    set_up: &'static str,
    /// And then on each that writes.
    pub set_up_writer: &'static str,
    pub begin: &'static str,
    pub commit: &'static str,
    /// Holds the name in `$1` until the transaction ends. SQLite has one writer at a time, and needs none.
    pub lock: Option<&'static str>,
    pub has_migrations_table: &'static str,
    /// How many transactions run side by side.
    pub writers: usize,
    /// How many changes share one commit.
    pub max_per_commit: usize,
}

const SQLITE: Dialect = Dialect {
    is_remote: false,
    // A send touches some thirty pages, so the usual checkpoint at 1,000 would add its flushes to every fortieth.
    set_up: "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864",
    set_up_writer: "PRAGMA secure_delete = ON",
    begin: "BEGIN IMMEDIATE",
    commit: "COMMIT",
    lock: None,
    has_migrations_table: "SELECT COUNT(*) FROM sqlite_master WHERE name = '_sqlx_migrations'",
    writers: 1,
    max_per_commit: 128,
};

const POSTGRES: Dialect = Dialect {
    is_remote: true,
    // A replica that freezes must not keep its locks, nor a statement that we gave up on its connection. And a claim
    // that a crash of the server forgot would let its send be made again, so a commit always waits for the disk.
    set_up: "SET idle_in_transaction_session_timeout = '10s'; SET statement_timeout = '15s';
             SET client_min_messages = warning;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
    // A merged statement takes far longer to plan than to run, so it is planned once.
    set_up_writer: "SET plan_cache_mode = force_generic_plan; SET jit = off",
    // Whatever the server's default: each statement after a lock must see what was committed before it.
    begin: "BEGIN ISOLATION LEVEL READ COMMITTED",
    // The next transaction begins in the same round trip. Until it is used, it holds no lock and no snapshot.
    commit: "COMMIT AND CHAIN",
    lock: Some("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))"),
    has_migrations_table: "SELECT COUNT(to_regclass('_sqlx_migrations'))",
    writers: 6,
    max_per_commit: 16,
};

#[derive(Clone)]
pub struct Database {
    url: Url,
    file: Option<PathBuf>,
    pub(super) dialect: &'static Dialect,
}

impl Database {
    pub fn at(url: &Secret) -> Result<Self> {
        let url = Url::parse(url.expose()).map_err(sqlx::Error::config)?;
        if url.scheme() != "sqlite" {
            return Ok(Self { url, file: None, dialect: &POSTGRES });
        }
        let file = SqliteConnectOptions::from_url(&url)?.get_filename().to_owned();
        Ok(Self { url, file: Some(file), dialect: &SQLITE })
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

    /// Opens a file, or makes it readable by its owner alone. SQLite gives its other files the mode of the first.
    pub fn create_file(file: &Path) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.append(true).create(true).open(file)
    }

    pub(super) async fn connect(&self) -> Result<DbConnection> {
        let connect = async {
            let mut connection = self.open().await?;
            connection.run(&sql!(self.dialect.set_up)).await?;
            Ok(connection)
        };
        timeout(CONNECT_TIMEOUT, connect).await?
    }

    /// Fails behind a pooler that does not keep sessions.
    pub(super) async fn check_sessions(&self) -> Result<()> {
        if !self.dialect.is_remote {
            return Ok(());
        }
        let check = async { postgres::check_sessions(tokio::try_join!(self.open(), self.open())?.into()).await };
        timeout(CONNECT_TIMEOUT, check).await?
    }

    async fn open(&self) -> Result<DbConnection> {
        if self.dialect.is_remote {
            return postgres::open(&self.url).await;
        }
        let options = SqliteConnectOptions::from_url(&self.url)?.disable_statement_logging();
        Ok(DbConnection::Sqlite(options.connect().await?))
    }
}
