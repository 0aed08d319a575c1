//! The feed from which each process learns what it must drop from memory, and the kill switches.

use super::{Db, Result, Tx};
use crate::domain::{HOUR, Id, Time};

pub enum Changes {
    Connections(Vec<Id>),
    Everything,
}

impl Db {
    pub async fn changes_head(&self) -> Result<i64> {
        Ok(self.one::<(i64,)>(sql!("SELECT seq FROM heads WHERE name = 'changes'")).await?.0)
    }

    pub async fn changes(&self, after: i64, head: i64) -> Result<Changes> {
        let feed = "SELECT connection_id FROM changes WHERE seq > $1 AND seq <= $2";
        let entries: Vec<Option<Id>> = self.column(sql!(feed, after, head)).await?;
        // The feed is short of entries after a long absence, and after a restore from backup.
        let whole = i64::try_from(entries.len()) == Ok(head - after);
        let ids = entries.into_iter().collect::<Option<Vec<_>>>().filter(|_| whole);
        Ok(ids.map_or(Changes::Everything, Changes::Connections))
    }

    pub async fn disabled_tools(&self) -> Result<Vec<String>> {
        self.column(sql!("SELECT name FROM disabled_tools")).await
    }
}

impl Tx {
    /// Tells every process that one connection changed, or with `None`, that anything may have.
    pub(super) async fn announce(&self, connection: Option<Id>, now: Time) -> Result<()> {
        let (seq,): (i64,) =
            self.one(sql!("UPDATE heads SET seq = seq + 1 WHERE name = 'changes' RETURNING seq")).await?;
        let add = "INSERT INTO changes (seq, connection_id, expires_at) VALUES ($1, $2, $3)";
        self.run(sql!(add, seq, connection, now + HOUR)).await.map(drop)
    }

    pub async fn switch_tool(&self, name: &str, on: bool, now: Time) -> Result<()> {
        let switch = match on {
            true => "DELETE FROM disabled_tools WHERE name = $1",
            false => "INSERT INTO disabled_tools (name) VALUES ($1) ON CONFLICT DO NOTHING",
        };
        self.run(sql!(switch, name)).await?;
        self.announce(None, now).await
    }
}
