//! The sealed values, wherever they are kept.

use sqlx::AssertSqlSafe;

use super::{Db, Result, Tx};
use crate::secrets::Sealed;

/// The tables that have a `sealed` column.
#[derive(Clone, Copy, Debug, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum SealedTable {
    Actions,
    Allowed,
    Connections,
    PageSessions,
    // Last in a rotation: until it is done, a process without the old key refuses to start.
    Keys,
}

impl Db {
    pub async fn key(&self, id: &str) -> Result<Option<Sealed>> {
        Ok(self.column(sql!("SELECT sealed FROM keys WHERE id = $1", id)).await?.pop())
    }

    /// The next rows after an id, with their ids.
    pub async fn sealed_page(&self, table: SealedTable, after: &str) -> Result<Vec<(String, Sealed)>> {
        let page = format!("SELECT id, sealed FROM {table} WHERE id > $1 AND sealed IS NOT NULL ORDER BY id LIMIT 500");
        self.all(sql!(AssertSqlSafe(page), after)).await
    }
}

impl Tx {
    /// Of processes that start together, the first one's key stays.
    pub async fn add_key(&self, id: &str, sealed: &Sealed) -> Result<()> {
        self.run(sql!("INSERT INTO keys (id, sealed) VALUES ($1, $2) ON CONFLICT DO NOTHING", id, sealed))
            .await
            .map(drop)
    }

    /// False if a serving process has renewed or erased the value meanwhile.
    pub async fn replace_sealed(&self, table: SealedTable, id: &str, old: &Sealed, new: &Sealed) -> Result<bool> {
        let replace = format!("UPDATE {table} SET sealed = $1 WHERE id = $2 AND sealed = $3");
        Ok(self.run(sql!(AssertSqlSafe(replace), new, id, old)).await? == 1)
    }
}
