//! A real server on loopback, with a sandbox and a database of its own, for testing tools over HTTP.
//!
//! ```
//! # tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
//! use hub_mcp::testing::TestServer;
//! use hub_mcp::{Registry, Scope};
//!
//! let server = TestServer::with(Registry::built_in).start().await;
//! let token = server.mint_token(&[Scope::ProfileRead]).await;
//! let profile = server.call(&token, "hubid_get_profile", serde_json::json!({})).await.unwrap();
//! assert_eq!(profile["principal"], "agent");
//! # });
//! ```
//!
//! The database is SQLite, unless `TEST_POSTGRES_URL` names a PostgreSQL server on which databases may be created.
//! These functions are for tests, so they panic when they cannot do their job.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::{env, io};

use serde_json::{Value, json};
use sqlx::Postgres;
use sqlx::migrate::MigrateDatabase;
use tempfile::TempDir;

pub use crate::auth::oauth::documents::Network;
pub use crate::domain::{Clock, Time};

use crate::actions::{adopt_legacy_writes, reconcile, settle};
use crate::auth::credentials::Identity;
use crate::auth::oauth::headless::{self, Headless};
use crate::config::{Settings, Sources};
use crate::context::Context;
use crate::domain::{DAY, Id, Scope};
use crate::http::server::{Parts, Server};
use crate::pages::Templates;
use crate::sandbox::Sandbox;
use crate::secrets::{EncryptionKey, Secret};
use crate::store::Database;
use crate::tools::Registry;
use crate::upstream::Http;

/// How to start a [`TestServer`]. Its clones share a clock, a sandbox and a database, so starting one again gives a
/// replica, or a restart.
#[derive(Clone)]
pub struct Setup {
    /// The time for the server and the sandbox alike.
    pub clock: Clock,
    /// The services behind the server.
    pub sandbox: Arc<Sandbox>,
    /// The settings, by variable name: also the environment for running a command on this database.
    pub settings: BTreeMap<String, String>,
    registry: fn() -> Registry,
    network: Option<Arc<dyn Network>>,
    database: Arc<ScratchDatabase>,
}

impl Setup {
    /// Changes a setting. An empty value gives its default.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.insert(name.into(), value.to_string());
        self
    }

    /// Fetches client documents from here, in place of the internet.
    pub fn network(self, network: Arc<dyn Network>) -> Self {
        Self { network: Some(network), ..self }
    }

    /// Serves on a free port. That is also `PUBLIC_URL`, unless one is set.
    pub async fn start(mut self) -> TestServer {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let address = listener.local_addr().expect("a bound port");
        self.settings.entry("PUBLIC_URL".into()).or_insert(format!("http://{address}"));
        let (registry, mut sources) = ((self.registry)(), Sources::default());
        self.settings.iter().for_each(|(name, value)| sources.set(name, value));
        let settings = Settings::read(sources, &registry.names()).expect("usable settings");
        let templates = Templates::load(&settings, false).expect("usable templates");
        let cx = Context::open(settings, self.clock.clone(), io::sink()).await.expect("a usable database");
        adopt_legacy_writes(&cx).await.expect("the writes of 0.1.0 are moved");
        let parts = Parts { registry, templates, listener, network: self.network.clone() };
        let server = Server::start(cx.clone(), parts).await.expect("the server starts");
        let http =
            Http::direct(cx.upstream.http.tls.clone()).pool_max_idle_per_host(0).build().expect("an HTTP client");
        TestServer { setup: self, address, http, cx, server }
    }

    /// Where the data is kept.
    pub fn database_url(&self) -> &str {
        &self.database.url
    }
}

/// A running server.
pub struct TestServer {
    /// What it was started from.
    pub setup: Setup,
    /// Where it listens.
    pub address: SocketAddr,
    /// A client that follows no redirect and uses no proxy.
    pub http: reqwest::Client,
    cx: Arc<Context>,
    server: Server,
}

impl TestServer {
    /// A new sandbox and database, for a server with these tools. The rate limits start out of the way.
    pub fn with(registry: fn() -> Registry) -> Setup {
        let (clock, database) = (Clock::default(), Arc::new(ScratchDatabase::create()));
        let sandbox = Arc::new(Sandbox::start(clock.clone()).expect("the sandbox starts"));
        let settings = sandbox.settings().into_iter().map(|(name, value)| (name.into(), value)).collect();
        let setup = Setup { clock, sandbox, settings, registry, network: None, database: database.clone() }
            .set("DATABASE_URL", &database.url)
            .set("TOKEN_ENCRYPTION_KEY", EncryptionKey::generate().expose())
            .set("WORKERS", 2);
        let limits = ["READ", "WRITE", "REQUESTS", "ANONYMOUS"];
        limits.iter().fold(setup, |setup, limit| setup.set(&format!("RATE_LIMIT_{limit}_PER_MINUTE"), 1_000_000))
    }

    /// A real access token for the sandbox's agent, issued as `tokens issue` does.
    pub async fn mint_token(&self, scopes: &[Scope]) -> String {
        let agent = Identity::of_agent(&self.cx, &Sandbox::AGENT_KEY.into()).await.expect("the agent signs in");
        let asked = Headless {
            client_id: "test",
            name: None,
            scopes: scopes.iter().copied().collect(),
            ask_first: None,
            lifetime: DAY,
        };
        let token = Secret::random();
        headless::issue(&self.cx, &agent, &token, asked).await.expect("the token is stored");
        token.expose().into()
    }

    /// Calls a tool over HTTP. Gives its result, or else the text of the tool's error or of the server's refusal.
    pub async fn call(&self, token: &str, tool: &str, arguments: Value) -> Result<Value, String> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let request = self.http.post(format!("http://{}/mcp", self.address)).bearer_auth(token);
        let request = request.header("content-type", "application/json").body(message.to_string());
        let text = request.send().await.expect("the server answers").text().await.expect("a whole reply");
        let mut reply: Value = serde_json::from_str(&text).expect("a reply in JSON");
        match reply.pointer_mut("/result/structuredContent") {
            Some(result) => Ok(result.take()),
            None => Err(reply["result"]["content"][0]["text"].as_str().map_or(text, String::from)),
        }
    }

    /// Does now, by the test's clock, what the server does on a timer: records lapses, looks for unknown sends,
    /// and removes dead rows.
    pub async fn run_jobs(&self) {
        settle::record_lapses(&self.cx).await.expect("lapses are recorded");
        reconcile::check_due_sends(self.server.auth()).await.expect("unknown sends are looked for");
        self.cx.store.clean_up(self.cx.now(), self.cx.settings.lifetimes.retention, drop).await.expect("dead rows go");
    }

    /// Stops as on SIGTERM, and gives back what starts it again.
    pub async fn stop(self) -> Setup {
        self.server.stop().await;
        self.cx.close().await;
        self.setup
    }
}

struct ScratchDatabase {
    url: String,
    /// SQLite's.
    folder: Option<TempDir>,
}

impl ScratchDatabase {
    fn create() -> Self {
        // For tests that look into the database themselves.
        sqlx::any::install_default_drivers();
        let Ok(server) = env::var("TEST_POSTGRES_URL") else {
            let folder = tempfile::tempdir().expect("a temporary folder");
            return Self { url: Database::url_of_file(&folder.path().join("test.db")), folder: Some(folder) };
        };
        let mut url: url::Url = server.parse().expect("TEST_POSTGRES_URL is a URL");
        url.set_path(&format!("hub_mcp_test_{:x}", Id::generate().bits()));
        wait_for(Postgres::create_database(url.as_str())).expect("TEST_POSTGRES_URL lets us create a database");
        Self { url: url.into(), folder: None }
    }
}

impl Drop for ScratchDatabase {
    fn drop(&mut self) {
        if self.folder.is_none() {
            let _ = wait_for(Postgres::force_drop_database(&self.url));
        }
    }
}

/// On a thread of its own, since the caller's runtime cannot be blocked on.
fn wait_for(work: impl Future<Output = sqlx::Result<()>> + Send) -> sqlx::Result<()> {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work);
    std::thread::scope(|scope| scope.spawn(run).join().expect("the work does not panic"))
}
