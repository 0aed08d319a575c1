//! Removes dead rows, a few at a time, so that other writes go on meanwhile.

use std::time::{Duration, Instant};

use super::{Result, Store, Tx};
use crate::domain::{DAY, MINUTE, Time};

/// Anyone can register, so only this many clients that never connected are kept.
const MAX_UNUSED_CLIENTS: i64 = 50_000;
/// How long one transaction goes on. Other writes to SQLite wait for it, and then for its commit.
const TURN: Duration = Duration::from_millis(200);

/// Applies `$action` to the rows whose `$time` is before `$1`: the oldest 2,000, and any that tie with them.
///
/// The outer condition is whole, because after waiting for a row that has just come back to life, PostgreSQL checks
/// only that again. It has a lower bound, or PostgreSQL would read the whole table for each batch.
macro_rules! oldest {
    ($action:expr, $table:literal, $time:literal $(, $also:literal)?) => {
        concat!(
            concat!("WITH oldest AS (SELECT ", $time, " AS at FROM ", $table, " WHERE ", $($also, " AND ",)? $time),
            concat!(" < $1 ORDER BY ", $time, " LIMIT 2000) ", $action, " WHERE ", $($also, " AND ",)? $time),
            " BETWEEN (SELECT MIN(at) FROM oldest) AND (SELECT MAX(at) FROM oldest)",
        )
    };
}

macro_rules! delete {
    ($table:literal) => { delete!($table, "expires_at") };
    ($table:literal, $($rest:literal),+) => { oldest!(concat!("DELETE FROM ", $table), $table, $($rest),+) };
}

impl Store {
    /// Gives how many rows of each kind went.
    pub async fn clean_up(
        &self,
        now: Time,
        retention: Duration,
        progress: impl Fn(u64),
    ) -> Result<Vec<(&'static str, u64)>> {
        let retained = now - retention;
        let newest_surplus = "SELECT unused_since FROM clients WHERE unused_since IS NOT NULL
                              ORDER BY unused_since DESC LIMIT 1 OFFSET $1";
        let surplus = self.column::<Time>(sql!(newest_surplus, MAX_UNUSED_CLIENTS)).await?.pop();
        let expire = oldest!(
            "UPDATE connections SET ended_at = idle_expires_at, sealed = NULL",
            "connections",
            "idle_expires_at",
            "ended_at IS NULL"
        );
        let orphaned_aliases = "DELETE FROM action_aliases
                                WHERE created_at < $1 AND NOT EXISTS (SELECT 1 FROM actions WHERE id = action_id)";
        let steps = [
            // A code may be issued at the very end of its request, and outlive it.
            ("requests", delete!("authorizations"), (now - 5 * MINUTE).millis()),
            ("hubid_logins", delete!("hubid_logins"), now.millis()),
            ("page_sign_ins", delete!("page_sessions"), now.millis()),
            // A device that polls late still hears that its code expired.
            ("device_codes", delete!("device_codes"), (now - DAY).millis()),
            // A send is kept for ever, and so are its keys.
            ("actions", delete!("actions", "ends_at", "amount IS NULL"), retained.millis()),
            ("idempotency_keys", orphaned_aliases, retained.millis()),
            ("zeke_threads", delete!("zeke_threads"), now.millis()),
            ("changes", delete!("changes"), now.millis()),
            ("rate_counters", delete!("rate_counters", "minute"), now.minute()),
            ("access_tokens", delete!("access_tokens"), retained.millis()),
            ("refresh_tokens", delete!("refresh_tokens"), retained.millis()),
            ("expired_connections", expire, now.millis()),
            ("ended_connections", delete!("connections", "ended_at"), retained.millis()),
            (
                "unused_clients",
                delete!("clients", "unused_since"),
                surplus.unwrap_or(retained).max(retained).millis() + 1,
            ),
        ];
        let mut removed = Vec::new();
        for (name, statement, before) in steps {
            let mut count = 0;
            loop {
                let (rows, done) = self.write(move |tx| async move { tx.repeat(statement, before).await }).await?;
                count += rows;
                progress(rows);
                if done {
                    break;
                }
            }
            removed.push((name, count));
        }
        Ok(removed)
    }
}

impl Tx {
    /// Repeats a statement for one turn. Gives how many rows it changed, and whether none is left.
    ///
    /// Digests are spread over every page of their index, and SQLite writes each page that changed at each commit, or
    /// sooner if its cache is full. So a turn takes as many rows as it has time for, with room to keep their pages.
    async fn repeat(&self, statement: &'static str, before: i64) -> Result<(u64, bool)> {
        let ends_at = Instant::now() + TURN;
        self.set_cache("PRAGMA cache_size = -32000").await?;
        let mut total = 0;
        let done = loop {
            let rows = self.run(sql!(statement, before)).await?;
            total += rows;
            if rows == 0 || Instant::now() >= ends_at {
                break rows == 0;
            }
        };
        self.set_cache("PRAGMA cache_size = -2000").await?;
        Ok((total, done))
    }

    async fn set_cache(&self, pragma: &'static str) -> Result<()> {
        if !self.dialect.is_remote {
            self.run(sql!(pragma)).await?;
        }
        Ok(())
    }
}
