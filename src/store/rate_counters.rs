use super::{Db, Result, Tx};
use crate::domain::Id;

impl Db {
    /// What the other processes have counted in a minute, by name.
    pub async fn counts_elsewhere(&self, minute: i64, process: Id) -> Result<Vec<(String, i64)>> {
        self.all(sql!(
            "SELECT name, CAST(SUM(count) AS BIGINT) FROM rate_counters WHERE minute = $1 AND process <> $2 GROUP BY name",
            minute,
            process,
        ))
        .await
    }

    pub async fn count_elsewhere(&self, minute: i64, name: &str, process: Id) -> Result<i64> {
        let counts = "SELECT count FROM rate_counters WHERE minute = $1 AND name = $2 AND process <> $3";
        Ok(self.column::<i64>(sql!(counts, minute, name, process)).await?.iter().sum())
    }
}

impl Tx {
    pub async fn share_count(&self, minute: i64, name: &str, process: Id, count: i64) -> Result<()> {
        self.run(sql!(
            "INSERT INTO rate_counters (minute, name, process, count) VALUES ($1, $2, $3, $4)
             ON CONFLICT (minute, name, process) DO UPDATE SET count = $4",
            minute,
            name,
            process,
            count,
        ))
        .await
        .map(drop)
    }
}
