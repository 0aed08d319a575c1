//! An upgrade that is killed, or cannot begin.

use std::process::Stdio;

use sqlx::AssertSqlSafe;

use super::fixture;
use crate::cli::process::{count, execute};
use crate::support::{eventually, hub_mcp, run};

const COPIES: i64 = 2000;
/// So each is used twice, in different batches.
const KEYS: i64 = COPIES / 2;

#[tokio::test]
async fn an_upgrade_that_is_killed_on_the_way_loses_nothing() {
    let (setup, known) = fixture::load().await;
    let same =
        "tool, principal, hubid, connection_id, arguments, state, created_at, ends_at, amount, recipient, purpose";
    let copies = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {COPIES})
         INSERT INTO writes (id, idempotency_key, {same})
         SELECT '00000000-0000-7000-8000-' || (100000000000 + n), 'copy ' || (n % {KEYS}), {same}
         FROM numbers, writes WHERE idempotency_key = 'key of lapsed'"
    );
    execute(&setup, &copies).await;
    let total = count(&setup, "writes").await;
    let mut database = fixture::open(&setup).await;

    for adopted in [0, 1, COPIES / 2] {
        let mut command = hub_mcp(&setup, &["tools", "list"]);
        let mut upgrade = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let enough = format!("SELECT 1 FROM (SELECT COUNT(*) AS n FROM actions) counted WHERE n >= {adopted}");
        let reached = async || sqlx::query(AssertSqlSafe(&*enough)).fetch_one(&mut database).await.is_ok();
        eventually(reached).await;
        upgrade.kill().await.unwrap();

        let both = "(SELECT id FROM actions UNION ALL SELECT id FROM legacy_writes) either";
        assert_eq!(count(&setup, both).await, total);
    }

    let ledger = run(&setup, &["sends", "list", "--json"]).await.assert_done().json();
    let ledger = ledger.as_array().unwrap();
    assert_eq!(ledger.len(), known.ledger.len() + COPIES as usize);
    assert!(ledger.iter().all(|send| send["purpose"].as_str().unwrap().starts_with("confidential")));
    let with_key = "actions WHERE id LIKE '00000000-%' AND key_digest IS NOT NULL";
    let later_half = format!("{with_key} AND id > '00000000-0000-7000-8000-{}'", 100_000_000_000 + KEYS);
    assert_eq!([count(&setup, with_key).await, count(&setup, &later_half).await], [KEYS, KEYS]);
    run(&setup, &["audit", "verify", "--head", &known.audit_head]).await.assert_done();
}

#[tokio::test]
async fn with_the_wrong_key_the_database_is_left_as_the_earlier_release_can_open_it() {
    let (setup, _) = fixture::load().await;
    let key = run(&setup, &["keys", "generate"]).await.stdout;
    let mistaken = setup.clone().set("TOKEN_ENCRYPTION_KEY", key.trim());

    run(&mistaken, &["serve"]).await.assert_failed("TOKEN_ENCRYPTION_KEY");

    assert_eq!(count(&setup, "_sqlx_migrations").await, 1);
    assert!(run(&mistaken, &["doctor"]).await.stdout.contains("FAIL  encryption_key"));
    assert!(run(&setup, &["doctor"]).await.stdout.contains("it opens the database"));
}

#[tokio::test]
async fn a_kill_after_the_last_write_was_moved_leaves_no_text_in_the_free_space() {
    let (setup, _) = fixture::load().await;
    run(&setup, &["tools", "list"]).await.assert_done();
    assert_eq!(count(&setup, "pending_scrub").await, 0);
    let holds_text = || {
        let file = fixture::sqlite_file(&setup)?;
        Some(fixture::contents(file).contains("left behind"))
    };
    let as_killed = format!(
        "CREATE TABLE moved (purpose TEXT); INSERT INTO moved VALUES ('{}'); DROP TABLE moved;
         INSERT INTO pending_scrub VALUES ('legacy_writes')",
        "left behind ".repeat(10_000)
    );
    execute(&setup, &as_killed).await;
    assert_ne!(holds_text(), Some(false));
    if holds_text().is_some() {
        let mut backup = fixture::open(&setup).await;
        sqlx::raw_sql("BEGIN; SELECT COUNT(*) FROM actions").execute(&mut backup).await.unwrap();
        assert!(run(&setup, &["tools", "list"]).await.stderr.contains("is reading the database"));
        sqlx::raw_sql("COMMIT").execute(&mut backup).await.unwrap();
    }

    run(&setup, &["tools", "list"]).await.assert_done();

    assert_ne!(holds_text(), Some(true));
    assert_eq!(count(&setup, "pending_scrub").await, 0);
}
