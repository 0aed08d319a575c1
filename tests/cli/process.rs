//! The binary as a running server, and a way into its database.

use std::fs::{self, File};
use std::net::SocketAddr;

use hub_mcp::testing::Setup;
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection as _};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::support::{Connection, Outcome, Site, World, comes_to_hold, hub_mcp, setup};

/// The tests' other servers take their ports on 127.0.0.1, so one that is free here stays free.
pub const HOST: &str = if cfg!(target_os = "linux") { "127.0.0.2" } else { "127.0.0.1" };

pub struct Process {
    child: Child,
    output: TempDir,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let output = tempfile::tempdir().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(output.path().join(name)).unwrap());
        Self { child: command.stdout(stdout).stderr(stderr).spawn().unwrap(), output }
    }

    /// `serve`, on a free port.
    pub fn serve(setup: &Setup) -> Self {
        Self::spawn(hub_mcp(setup, &["serve"]).env("PORT", "0"))
    }

    pub fn printed(&self, stream: &str) -> String {
        fs::read_to_string(self.output.path().join(stream)).unwrap()
    }

    /// Waits for a whole line of `stdout` or `stderr` that holds these words.
    pub async fn line(&self, stream: &str, words: &str) -> String {
        let found = || {
            let text = self.printed(stream);
            text.split_inclusive('\n').find(|line| line.ends_with('\n') && line.contains(words)).map(String::from)
        };
        let is_printed = comes_to_hold(async || found().is_some()).await;
        assert!(is_printed, "no line holds {words:?}. The log: {}", self.printed("stderr"));
        found().unwrap()
    }

    /// Waits until it serves.
    pub async fn site(&self) -> Site {
        let serving: Value = serde_json::from_str(&self.line("stderr", "\"serving\"").await).unwrap();
        Site {
            address: serving["address"].as_str().unwrap().parse::<SocketAddr>().unwrap(),
            url: serving["url"].as_str().unwrap().strip_suffix("/mcp").unwrap().into(),
            http: reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap(),
        }
    }

    /// Sends SIGTERM, and expects a clean exit.
    pub async fn stop(&mut self) {
        let kill = format!("kill -TERM {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
        assert_eq!(self.child.wait().await.unwrap().code(), Some(0), "{}", self.printed("stderr"));
    }
}

/// A new sandbox and an empty database, if the tests run on PostgreSQL.
pub fn on_postgres() -> Option<Setup> {
    let setup = Some(setup()).filter(|setup| setup.database_url().starts_with("postgres"));
    if setup.is_none() {
        eprintln!("skipped: TEST_POSTGRES_URL is not set");
    }
    setup
}

async fn database(setup: &Setup) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(setup.database_url()).await.unwrap()
}

pub async fn execute(setup: &Setup, sql: &str) {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database(setup).await).await.unwrap();
}

pub async fn count(setup: &Setup, rows: &str) -> i64 {
    let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
    query.fetch_one(&mut database(setup).await).await.unwrap()
}

/// The rows that a command lists.
pub async fn listed(world: &World, args: &[&str]) -> Vec<Value> {
    world.command(&[args, &["--json"]].concat()).await.assert_done().json().as_array().unwrap().clone()
}

/// A folder that holds these files.
pub fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

pub async fn send_to_bram(setup: &Setup, connection: &Connection, amount: u32, purpose: &str) -> Outcome {
    let (to, key) = (setup.sandbox.person("bram").unwrap().id, format!("send-of-{amount}"));
    connection
        .call("ven_send", json!({ "to_user_id": to, "amount": amount, "purpose": purpose, "idempotency_key": key }))
        .await
}
