//! The migrations, which are built into the binary.

use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::{AnyConnection, Connection as _, Executor};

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
        let mut connection = self.connect().await?;
        let (tables,): (i64,) = sqlx::query_as(self.dialect.has_migrations_table).fetch_one(&mut connection).await?;
        let applied: Vec<i64> = match tables {
            0 => Vec::new(),
            _ => sqlx::query_scalar("SELECT version FROM _sqlx_migrations").fetch_all(&mut connection).await?,
        };
        connection.close().await?;
        Ok(match applied.len() {
            _ if !applied.iter().all(|version| MIGRATOR.version_exists(*version)) => Schema::Newer,
            0 => Schema::Absent,
            count if count < MIGRATOR.iter().count() => Schema::Older,
            _ => Schema::Current,
        })
    }

    /// Brings the tables up to date, in one transaction. Processes that start together take turns.
    pub async fn migrate(&self) -> Result<()> {
        if self.schema().await? == Schema::Newer {
            return Err(StoreError::Newer);
        }
        let mut connection = self.connect().await?;
        if self.file().is_some() {
            use_write_ahead_log(&mut connection).await?;
        }
        let mut tx = connection.begin_with(self.dialect.begin).await?;
        if let Some(lock) = self.dialect.lock {
            // A migration takes as long as it takes, and so does the wait for another process's.
            tx.execute("SET LOCAL statement_timeout = 0").await?;
            sql!(lock, "migrations").execute(&mut *tx).await?;
        }
        MIGRATOR.run_direct(None, &mut *tx, false).await.map_err(sqlx::Error::from)?;
        tx.commit().await?;
        Ok(connection.close().await?)
    }
}

/// The mode is kept in the file. SQLite does not wait for a lock to change it, so this does.
async fn use_write_ahead_log(connection: &mut AnyConnection) -> Result<()> {
    let mut tries_left = 20;
    while let Err(error) = connection.execute("PRAGMA journal_mode = WAL").await {
        tries_left -= 1;
        if tries_left == 0 {
            return Err(error.into());
        }
        tokio::time::sleep(Duration::from_millis(rand::random_range(10..50))).await;
    }
    Ok(())
}
