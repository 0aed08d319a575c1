//! Moving from SQLite to PostgreSQL.

use std::collections::BTreeMap;
use std::net::TcpListener;

use hub_mcp::testing::Setup;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Column as _, Connection as _, Executor as _, Row as _};
use tempfile::TempDir;

use crate::cli::process::{Process, count, execute, on_postgres, send_to_bram};
use crate::support::{Run, run, setup};

/// The same server on a SQLite file, and the folder that holds it.
fn on_sqlite(setup: &Setup) -> (Setup, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (setup.clone().set("DATABASE_URL", format!("sqlite://{}/hub.db", folder.path().display())), folder)
}

async fn copy(source: &Setup, target: &Setup) -> Run {
    run(source, &["database", "copy", "--to", target.database_url(), "--json"]).await
}

async fn connect(setup: &Setup) -> AnyConnection {
    AnyConnection::connect(&setup.settings["DATABASE_URL"]).await.unwrap()
}

async fn names(database: &mut AnyConnection, query: &'static str) -> Vec<String> {
    let names: Vec<String> = sqlx::query_scalar(query).fetch_all(database).await.unwrap();
    names.into_iter().filter(|name| name != "_sqlx_migrations").collect()
}

const SQLITE_TABLES: &str = "SELECT name FROM sqlite_master WHERE type = 'table'";
const POSTGRES_TABLES: &str = "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'";

/// Every value in every table, as text.
async fn contents(setup: &Setup, tables: &'static str) -> BTreeMap<String, Vec<Vec<String>>> {
    let describe = |row: &AnyRow| {
        let value = |index| {
            let number = row.try_get::<Option<i64>, _>(index).map(|value| format!("{value:?}"));
            let text = |_| row.try_get::<Option<String>, _>(index).map(|value| format!("{value:?}"));
            let bytes = |_| row.try_get::<Option<Vec<u8>>, _>(index).map(|value| format!("{value:?}"));
            number.or_else(text).or_else(bytes).unwrap()
        };
        row.columns().iter().map(|column| format!("{} = {}", column.name(), value(column.ordinal()))).collect()
    };
    let mut database = connect(setup).await;
    let mut contents = BTreeMap::new();
    for table in names(&mut database, tables).await {
        let rows = database.fetch_all(AssertSqlSafe(format!("SELECT * FROM {table}"))).await.unwrap();
        let mut rows: Vec<Vec<String>> = rows.iter().map(describe).collect();
        rows.sort();
        contents.insert(table, rows);
    }
    contents
}

/// Adds rows to every table, with a value of its own in every column.
async fn fill(setup: &Setup, rows: u32) {
    let mut database = connect(setup).await;
    for table in names(&mut database, SQLITE_TABLES).await {
        let columns = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(&table);
        let columns: Vec<(String, String)> = columns.fetch_all(&mut database).await.unwrap();
        let value = |(place, (name, kind)): (usize, &(String, String))| match kind.as_str() {
            "BIGINT" => format!("5000000000 * i + {place}"),
            "BYTEA" => "randomblob(32)".into(),
            "TEXT" => format!("'{name} \\ $1 '' é 🙂 ' || char(9, 10) || i"),
            other => panic!("{table}.{name} is {other}, which the copy does not know"),
        };
        let values: Vec<_> = columns.iter().enumerate().map(value).collect();
        let insert = format!(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
             INSERT INTO {table} SELECT {} FROM n",
            values.join(", ")
        );
        database.execute(AssertSqlSafe(insert)).await.unwrap();
    }
    database.close().await.unwrap();
}

#[tokio::test]
async fn no_table_column_or_row_is_left_behind() {
    let Some(target) = on_postgres() else { return };
    let (source, _folder) = on_sqlite(&target);
    run(&source, &["cleanup"]).await.assert_done();
    fill(&source, 1200).await;

    let report = copy(&source, &target).await.assert_done().json();
    let before = contents(&source, SQLITE_TABLES).await;
    let after = contents(&target, POSTGRES_TABLES).await;
    assert_eq!(before.keys().collect::<Vec<_>>(), after.keys().collect::<Vec<_>>());
    for (table, rows) in &before {
        assert!(*rows == after[table], "{table} differs");
        assert_eq!(report["tables"][table], rows.len(), "{table}");
    }
}

#[tokio::test]
async fn tokens_keys_caps_and_the_chain_carry_over() {
    let Some(target) = on_postgres().map(|setup| setup.set("VEN_SEND_PER_DAY", 100)) else { return };
    let (source, _folder) = on_sqlite(&target);
    let mut server = Process::serve(&source);
    let ada = server.site().await.connect(&source.sandbox.person("ada").unwrap()).await;
    send_to_bram(&source, &ada, 60, "rent").await.assert_ok();
    server.stop().await;
    let chain = run(&source, &["audit", "verify", "--json"]).await.json();

    copy(&source, &target).await.assert_done();
    let server = Process::serve(&target);
    let ada = ada.at(&server.site().await).refreshed().await;
    assert_eq!(send_to_bram(&target, &ada, 60, "rent").await.data().unwrap()["replayed"], true);
    send_to_bram(&target, &ada, 41, "bills").await.assert_error("100");
    send_to_bram(&target, &ada, 40, "bills").await.assert_ok();
    assert_eq!(target.sandbox.transfers().len(), 2);
    run(&target, &["audit", "verify", "--head", chain["head"].as_str().unwrap()]).await.assert_done();
}

#[tokio::test]
async fn a_copy_that_fails_leaves_nothing_and_one_that_ended_is_not_written_over() {
    let Some(target) = on_postgres() else { return };
    let (source, _folder) = on_sqlite(&target);
    run(&source, &["cleanup"]).await.assert_done();
    let change_source = async |statement: &'static str| {
        let mut database = connect(&source).await;
        database.execute(statement).await.unwrap();
        database.close().await.unwrap();
    };

    change_source("CREATE TABLE notes (text TEXT)").await;
    copy(&source, &target).await.assert_failed("cannot copy the table notes");
    assert_eq!(count(&target, "pg_tables WHERE schemaname = 'public'").await, 0);
    change_source("DROP TABLE notes").await;

    execute(&target, "CREATE TABLE orders (id BIGINT)").await;
    copy(&source, &target).await.assert_failed("the target is not empty: it has the table orders");
    execute(&target, "DROP TABLE orders").await;

    copy(&source, &target).await.assert_done();
    copy(&source, &target).await.assert_failed("the target is not empty");
}

#[tokio::test]
async fn a_source_that_is_in_use_or_missing_is_refused_and_no_password_is_printed() {
    let (source, _folder) = on_sqlite(&setup());
    let nobody = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = format!("postgres://hub:hunter2@{}/hub", nobody.local_addr().unwrap());
    let refused = async |to: &str, words: &str| {
        let outcome = run(&source, &["database", "copy", "--to", to]).await;
        outcome.assert_failed(words);
        assert!(!outcome.stderr.contains("hunter2"), "{}", outcome.stderr);
    };
    refused(&target, "the source holds no hub-mcp database").await;
    refused(&target.replace("postgres", "mysql"), "--to must be").await;
    refused("sqlite://other.db", "--to must be a PostgreSQL database").await;

    let server = Process::serve(&source);
    let site = server.site().await;
    refused(&target, "the source is in use").await;
    assert_eq!(site.get("/readyz").await.status, 200);
}
