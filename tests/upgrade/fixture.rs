//! The rows that 0.1.0 stored, and what its clients and its operator knew at the time. `record` made both.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use hub_mcp::testing::{Setup, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection as _};

use crate::support::{Client, Connection, Site, setup};

pub const PUBLIC_URL: &str = "http://localhost";

/// In each purpose, message and address, and in nothing that may be stored in clear.
pub const PRIVATE_WORDS: [&str; 2] = ["confidential", "tinderwick@"];

pub fn file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures/database-0.1.0", name].iter().collect()
}

#[derive(Default, Deserialize, Serialize)]
pub struct Known {
    pub killed_at_millis: i64,
    pub encryption_key: String,
    pub connections: BTreeMap<String, Credentials>,
    /// By the name that `record` gave each.
    pub calls: BTreeMap<String, Call>,
    /// What `ven_get_balance` last told each connection.
    pub remaining_24h: BTreeMap<String, Value>,
    /// From `sends list --json`.
    pub ledger: Vec<Value>,
    pub audit_head: String,
}

#[derive(Deserialize, Serialize)]
pub struct Credentials {
    pub client_id: String,
    pub client_secret: Option<String>,
    pub access_token: String,
    pub refresh_token: String,
}

#[derive(Deserialize, Serialize)]
pub struct Call {
    pub connection: String,
    pub tool: String,
    pub arguments: Value,
    /// Null for an error.
    pub result: Value,
}

impl Known {
    pub fn connection(&self, name: &str, site: &Site) -> Connection {
        let Credentials { client_id, client_secret, access_token, refresh_token } = &self.connections[name];
        let client = Client { secret: client_secret.clone(), ..Client::known_as(site, client_id) };
        Connection { client, access_token: access_token.clone(), refresh_token: refresh_token.clone() }
    }
}

/// A database as 0.1.0 left it, default settings, and a clock that shows the moment when it was killed.
pub async fn load() -> (Setup, Known) {
    let known: Known = serde_json::from_slice(&fs::read(file("known.json")).unwrap()).unwrap();
    let setup = setup().set("PUBLIC_URL", PUBLIC_URL).set("TOKEN_ENCRYPTION_KEY", &known.encryption_key);
    let setup = setup.set("ASK_FIRST", "");
    let killed_at = Time::from_millis(known.killed_at_millis);
    setup.clock.rewind(setup.clock.now().since(killed_at));
    setup.clock.advance(killed_at.since(setup.clock.now()));

    let mut rows = fs::read_to_string(file("rows.sql")).unwrap();
    match sqlite_file(&setup) {
        Some(path) => fs::write(path, "").unwrap(),
        // The two differ only in how they write bytes.
        None => rows = rows.replace(",X'", r",'\x").replace("(X'", r"('\x"),
    }
    let mut database = open(&setup).await;
    sqlx::migrate!().run_to(1, &mut database).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("DELETE FROM heads; {rows}"))).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    (setup, known)
}

pub fn sqlite_file(setup: &Setup) -> Option<&str> {
    setup.database_url().strip_prefix("sqlite://")
}

/// All that a SQLite file and its log hold, free space included.
pub fn contents(file: &str) -> String {
    // The log first: a connection that is still closing moves its pages into the file, and then removes it.
    let bytes = [fs::read(format!("{file}-wal")).unwrap_or_default(), fs::read(file).unwrap()].concat();
    String::from_utf8_lossy(&bytes).into()
}

pub async fn open(setup: &Setup) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(setup.database_url()).await.unwrap()
}
