//! The migrations, which are built into the binary.

use std::time::Duration;

use sqlx::migrate::{Migration, Migrator};

use super::driver::DbConnection;
use super::{Database, Result, StoreError};

static MIGRATOR: Migrator = sqlx::migrate!();

/// How a database's tables compare with this release's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    Absent,
    Older,
    Current,
    Newer,
}

impl Database {
    /// Looks, and changes nothing.
    pub async fn schema(&self) -> Result<Schema> {
        if self.missing_file().is_some() {
            return Ok(Schema::Absent);
        }
        self.check_sessions().await?;
        let mut connection = self.connect().await?;
        let applied: Vec<(i64, Vec<u8>)> =
            match connection.column::<i64>(&sql!(self.dialect.has_migrations_table)).await?[..] {
                [0] => Vec::new(),
                _ => connection.run(&sql!("SELECT version, checksum FROM _sqlx_migrations")).await?.parse()?,
            };
        connection.close().await?;
        let is_applied = |migration: &Migration| applied.contains(&(migration.version, migration.checksum.to_vec()));
        Ok(match &applied[..] {
            [] => Schema::Absent,
            _ if !applied.iter().all(|(version, _)| MIGRATOR.version_exists(*version)) => Schema::Newer,
            _ if MIGRATOR.iter().all(is_applied) => Schema::Current,
            _ => Schema::Older,
        })
    }

    /// Brings the tables up to date from the `schema` that they were found in, in one transaction. Processes that start
    /// together take turns. If there is nothing to do it takes no lock, so a command does not wait for a busy server.
    pub async fn migrate(&self, schema: Schema) -> Result<()> {
        if schema == Schema::Newer {
            return Err(StoreError::Newer);
        }
        if schema == Schema::Current && self.dialect.is_remote {
            return Ok(());
        }
        let mut connection = self.connect().await?;
        if !self.dialect.is_remote {
            use_write_ahead_log(&mut connection).await?;
        }
        if schema != Schema::Current {
            self.migrate_on(&mut connection).await?;
        }
        connection.close().await
    }

    pub(super) async fn migrate_on(&self, connection: &mut DbConnection) -> Result<()> {
        self.begin_migration(connection).await?;
        Self::apply_migrations(connection).await?;
        connection.commit().await
    }

    pub(super) async fn begin_migration(&self, connection: &mut DbConnection) -> Result<()> {
        connection.begin(self.dialect.begin).await?;
        if let Some(lock) = self.dialect.lock {
            // A migration takes as long as it takes, and so does the wait for another process's.
            let patiently = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '10min'";
            connection.run(&sql!(patiently)).await?;
            connection.run(&sql!(lock, "migrations")).await?;
        }
        Ok(())
    }

    pub(super) async fn apply_migrations(connection: &mut DbConnection) -> Result<()> {
        connection.apply(&MIGRATOR).await
    }
}

/// The mode is kept in the file. SQLite does not wait for a lock to change it, so this does.
async fn use_write_ahead_log(connection: &mut DbConnection) -> Result<()> {
    let mut tries_left = 20;
    while let Err(error) = connection.run(&sql!("PRAGMA journal_mode = WAL")).await {
        tries_left -= 1;
        if tries_left == 0 {
            return Err(error);
        }
        tokio::time::sleep(Duration::from_millis(rand::random_range(10..50))).await;
    }
    Ok(())
}
