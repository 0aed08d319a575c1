//! Keeps what was deleted from lingering in the database's files. PostgreSQL's own log and backups are beyond reach.

use super::driver::Answer;
use super::{Result, Store, StoreError};

impl Store {
    /// SQLite overwrites what it deletes, but its log keeps earlier versions of each page until it is emptied.
    pub async fn empty_log(&self) -> Result<()> {
        if self.database.dialect.is_remote {
            return Ok(());
        }
        let report = self.run_outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        let was_blocked = report.parse::<(i64,)>()?.iter().any(|(busy,)| *busy != 0);
        if was_blocked { Err(StoreError::LogInUse) } else { Ok(()) }
    }

    /// 0.1.0 stored texts unsealed, and overwrote nothing. This rewrites the pages that held them, once.
    pub async fn scrub_legacy_writes(&self) -> Result<()> {
        if self.all::<(String,)>(sql!("SELECT table_name FROM pending_scrub")).await?.is_empty() {
            return Ok(());
        }
        let vacuum = if self.database.dialect.is_remote { "VACUUM FULL legacy_writes" } else { "VACUUM" };
        self.run_outside_transaction(vacuum).await?;
        self.empty_log().await?;
        self.write(|tx| async move { tx.run(sql!("DELETE FROM pending_scrub")).await.map(drop) }).await
    }

    async fn run_outside_transaction(&self, statement: &'static str) -> Result<Answer> {
        let mut connection = self.database.connect().await?;
        let answer = connection.run(&sql!(statement)).await?;
        connection.close().await?;
        Ok(answer)
    }
}
