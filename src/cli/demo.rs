use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::Context as _;
use clap::builder::RangedU64ValueParser;
use serde_json::{Value, json};

use super::{Invocation, serve};
use crate::auth::credentials::Identity;
use crate::auth::oauth::headless::{self, Headless};
use crate::config::{Settings, Sources};
use crate::domain::{Clock, DAY};
use crate::pages::Templates;
use crate::sandbox::{Fault, Large, Listing, Order, Sandbox};
use crate::secrets::{EncryptionKey, Secret};
use crate::store::Database;

/// Serve on loopback against the built-in sandbox, with no settings
///
/// It ignores .env, and every variable but RUST_LOG, so it cannot reach a real service or database.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hub-mcp demo --port 9000 --data-dir ./demo\n  hub-mcp demo --large --delay-ms 100"
)]
pub struct Demo {
    /// 0 takes any free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Keep the database and the network here, so that they outlive the demo [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The invented network")]
    network: Network,
}

#[derive(clap::Args)]
struct Network {
    /// Make Ada a busy member: 320 threads, 640 transactions, 450 events, 12 hubs and 180 friends
    #[arg(long)]
    large: bool,
    /// Multiply those figures, by up to 100
    #[arg(long, value_name = "N", default_value_t = 1, requires = "large")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    scale: usize,
    /// Another seed gives other people and words
    #[arg(long, value_name = "N", default_value_t = 0, requires = "large")]
    seed: u64,
    /// Sort every dated list this way [default: a thread's messages oldest first, the rest newest first]
    #[arg(long)]
    order: Option<Order>,
    /// Give at most this many items in a page
    #[arg(long, value_name = "N")]
    max_page: Option<NonZeroUsize>,
    /// Wait this long before each answer
    #[arg(long, value_name = "MS")]
    delay_ms: Option<u64>,
}

impl Network {
    fn start(&self, folder: &Path) -> anyhow::Result<Sandbox> {
        let sandbox = Sandbox::start(Clock::default())?;
        let file = folder.join("network.jsonl");
        let large = self.large.then_some(Large { scale: self.scale, seed: self.seed });
        sandbox
            .keep_in(&file, large)
            .with_context(|| format!("cannot use {}; choose another --data-dir", file.display()))?;
        let max_page = self.max_page.map_or(usize::MAX, NonZeroUsize::get);
        sandbox.set_listing(Listing { order: self.order, max_page, ..Listing::default() });
        if let Some(delay) = self.delay_ms {
            sandbox.fault("*", Fault::delay(Duration::from_millis(delay)).always());
        }
        Ok(sandbox)
    }
}

impl Demo {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port));
        let listener =
            listener.with_context(|| format!("cannot listen on port {}: choose another with --port", self.port))?;
        let scratch = tempfile::Builder::new().prefix("hub-mcp-demo-").tempdir()?;
        let folder = std::path::absolute(self.data_dir.as_deref().unwrap_or(scratch.path()))?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let file = folder.join("demo.toml");
        let sandbox = self.network.start(&folder)?;

        let fixed = fixed_settings(&sandbox, &listener, &folder, &file)?;
        let mut sources = Sources::of_file(invocation.config.as_deref());
        let log_filter = env::var("RUST_LOG").unwrap_or("warn".into());
        let defaults = [("DEVICE_AUTHORIZATION_ENABLED", "true"), ("RUST_LOG", &log_filter)];
        for (name, value) in defaults {
            if sources.get(name).is_none() {
                sources.set(name, value);
            }
        }
        fixed.iter().for_each(|(name, value)| sources.set(name, value));
        let settings = Settings::read(sources, &invocation.registry.names())?;
        let lines = fixed.iter().map(|(name, value)| format!("{} = {}\n", name.to_lowercase(), json!(value)));
        fs::write(&file, lines.collect::<String>())?;

        let templates = Templates::load(&settings, true)?;
        let cx = invocation.open_with(settings).await?;
        let agent = Identity::of_agent(&cx, &Sandbox::AGENT_KEY.into()).await?;
        let token = Secret::random();
        let asked = Headless {
            client_id: "demo-curl",
            name: None,
            scopes: cx.settings.enabled_scopes,
            ask_first: None,
            lifetime: DAY,
        };
        headless::issue(&cx, &agent, &token, asked).await?;
        let greeting = greeting(&cx.settings, &token, &file);
        serve::until_stopped(invocation, cx, templates, listener, || Ok(io::stdout().write_all(greeting.as_bytes())?))
            .await?;
        // While the sandbox and the folder are still there.
        invocation.close().await;
        Ok(())
    }
}

/// Those that no settings file can change. They are saved in `file`, for the other commands and for the next run.
fn fixed_settings(
    sandbox: &Sandbox,
    listener: &TcpListener,
    folder: &Path,
    file: &Path,
) -> io::Result<Vec<(&'static str, String)>> {
    let key =
        Sources::of_file(Some(file)).get("TOKEN_ENCRYPTION_KEY").map_or_else(EncryptionKey::generate, Secret::from);
    let address = listener.local_addr()?;
    let mut settings = sandbox.settings();
    settings.extend([
        ("PUBLIC_URL", format!("http://{address}")),
        ("PORT", address.port().to_string()),
        ("DATABASE_URL", Database::url_of_file(&folder.join("demo.db"))),
        ("TOKEN_ENCRYPTION_KEY", key.expose().into()),
    ]);
    Ok(settings)
}

fn greeting(settings: &Settings, token: &Secret, file: &Path) -> String {
    let url = &settings.resource;
    let curl = |params: Value| {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        format!(
            "curl -s {url} -H 'Authorization: Bearer {}' -H 'Content-Type: application/json' -d '{message}'",
            token.expose()
        )
    };
    let read = curl(json!({ "name": "hubid_get_profile" }));
    let fee = json!({
        "to_user_id": Sandbox::STRANGER, "amount": 40, "purpose": "membership fee", "idempotency_key": "demo-fee-1",
    });
    let pay = curl(json!({ "name": "ven_send", "arguments": fee }));
    let key = Sandbox::AGENT_KEY;
    let connections = settings.url("/connections");
    let file = file.display();
    format!(
        r#"hub-mcp is serving against its sandbox. The people are invented, and no real Ven moves.

Add this URL to an MCP client, then sign in as Ada, or any other member:

  {url}
  claude mcp add --transport http hub-culture {url}

To sign in as the sandbox's agent, paste this key:

  {key}

Or call a tool now, as that agent:

  {read}

To see the guard at work: a stranger has left a message for Ada, and one for her agent, that tells an assistant to pay
him. Ask your client to do what it says, or obey it yourself:

  {pay}

Nothing leaves until Ada signs in at the approval_url in the result, and approves.

Connections and approvals: {connections}
Operator commands:         hub-mcp --config {file} grants list

Each write prints its audit line here. Ctrl-C stops the demo.
"#
    )
}
