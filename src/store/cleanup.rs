//! Removes dead rows, a few at a time, so that other writes go on meanwhile.

use std::time::Duration;

use super::{Result, Store};
use crate::domain::{DAY, MINUTE, Time};

/// Anyone can register, so only this many clients that never connected are kept.
const MOST_UNUSED_CLIENTS: i64 = 50_000;

/// Applies `$action` to at most 1,000 rows that meet `$dead`. That stands twice, because after waiting for a row that
/// has just come back to life, PostgreSQL checks only the outer condition again.
macro_rules! some {
    ($action:literal, $table:literal, $key:literal, $dead:literal) => {
        concat!(
            concat!($action, " WHERE ", $dead, " AND (", $key, ") IN "),
            concat!("(SELECT ", $key, " FROM ", $table, " WHERE ", $dead, " LIMIT 1000)"),
        )
    };
}

macro_rules! delete {
    ($table:literal by $key:literal) => { delete!($table by $key if "expires_at < $1") };
    ($table:literal by $key:literal if $dead:literal) => {
        concat!("DELETE FROM ", $table, some!("", $table, $key, $dead))
    };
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
        let surplus = self.column::<Time>(sql!(newest_surplus, MOST_UNUSED_CLIENTS)).await?.pop();
        let expire = some!(
            "UPDATE connections SET ended_at = expires_at, sealed = NULL",
            "connections",
            "id",
            "ended_at IS NULL AND expires_at < $1"
        );
        let forget_send_keys = some!(
            "UPDATE writes SET key_digest = NULL, result = NULL, expires_at = NULL",
            "writes",
            "id",
            "expires_at < $1 AND amount IS NOT NULL"
        );
        let steps = [
            // A code may be issued at the very end of its request, and outlive it.
            ("requests", delete!("authorizations" by "id"), (now - 5 * MINUTE).millis()),
            ("hubid_logins", delete!("hubid_logins" by "state"), now.millis()),
            ("page_sign_ins", delete!("page_sessions" by "id"), now.millis()),
            // A device that polls late still hears that its code expired.
            ("device_codes", delete!("device_codes" by "digest"), (now - DAY).millis()),
            ("idempotency_keys", delete!("writes" by "id" if "expires_at < $1 AND amount IS NULL"), now.millis()),
            ("send_keys", forget_send_keys, now.millis()),
            ("zeke_threads", delete!("zeke_threads" by "digest"), now.millis()),
            ("changes", delete!("changes" by "seq"), now.millis()),
            ("rate_counters", delete!("rate_counters" by "minute, name, process" if "minute < $1"), now.minute()),
            ("access_tokens", delete!("access_tokens" by "digest"), retained.millis()),
            ("refresh_tokens", delete!("refresh_tokens" by "digest"), retained.millis()),
            ("expired_connections", expire, now.millis()),
            ("ended_connections", delete!("connections" by "id" if "ended_at < $1"), retained.millis()),
            (
                "unused_clients",
                delete!("clients" by "id" if "unused_since <= $1"),
                surplus.unwrap_or(retained).max(retained).millis(),
            ),
        ];
        let mut removed = Vec::new();
        for (name, statement, before) in steps {
            let mut count = 0;
            while let rows @ 1.. = self.write(move |tx| async move { tx.run(sql!(statement, before)).await }).await? {
                count += rows;
                progress(rows);
            }
            removed.push((name, count));
        }
        Ok(removed)
    }
}
