use anyhow::{Context as _, ensure};
use serde_json::{Value, json};

use super::Invocation;
use crate::admin;
use crate::auth::oauth::documents::{self, DocumentUrl, Internet};
use crate::domain::{RedirectUri, RedirectUris, is_loopback};
use crate::secrets::{Secret, SecretHash};
use crate::store::{Client, ClientOrigin};
use crate::upstream::Http;

/// Create, list and delete OAuth clients
#[derive(clap::Subcommand)]
pub enum Clients {
    /// Create a client that you vouch for; its secret is shown once
    #[command(
        after_help = "Example:\n  hub-mcp clients create --client-id reports --name 'Nightly reports' \\\n    --redirect-uri https://reports.example/callback"
    )]
    Create(Create),
    /// List the clients that you created and those that registered themselves
    #[command(after_help = "Example:\n  hub-mcp clients list --json")]
    List,
    /// Delete a client, and revoke its connections
    #[command(after_help = "Example:\n  hub-mcp clients delete reports")]
    Delete {
        /// From `clients list`
        id: String,
    },
    /// Fetch a client's metadata document as the server would, and judge it
    #[command(after_help = "Example:\n  hub-mcp clients check https://vscode.dev/oauth/client-metadata.json")]
    Check {
        /// The client's id, which is the address of its document
        url: String,
    },
}

#[derive(clap::Args)]
pub struct Create {
    /// The id that the client will present; not a URL
    #[arg(long, value_name = "ID")]
    client_id: String,
    /// What members see on the consent page
    #[arg(long, value_parser = label)]
    name: String,
    /// Any https or loopback URI, whatever ALLOWED_REDIRECT_URIS says; repeat for several
    #[arg(long, value_name = "URI")]
    redirect_uri: Vec<String>,
    /// Give it no secret
    #[arg(long)]
    public: bool,
}

/// An id that is a URL would name a metadata document.
pub fn client_id(id: &str) -> Result<String, &'static str> {
    let plain = (1..=200).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic()) && !id.contains("://");
    plain.then(|| id.into()).ok_or("a client id is 1 to 200 ASCII characters with no spaces, and is not a URL")
}

pub fn label(name: &str) -> Result<String, &'static str> {
    Some(name.trim()).filter(|name| !name.is_empty()).map(String::from).ok_or("a name must not be blank")
}

impl Clients {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        match self {
            Self::Create(create) => create.run(invocation).await,
            Self::List => {
                let clients = match invocation.open_if_there().await? {
                    Some(cx) => cx.store.clients().await?,
                    None => Vec::new(),
                };
                let columns = ["client_id", "name", "origin", "confidential", "redirect_uris"];
                invocation.output.list(clients.iter().map(describe).collect(), &columns, "There are no clients.")
            }
            Self::Delete { id } => {
                let cx = invocation.open_existing().await?;
                let ended = admin::clients::delete(&cx, id).await?;
                let ended = ended.context("there is no such client: `hub-mcp clients list` shows them")?;
                let text = format!("Deleted the client. Connections revoked: {ended}.");
                invocation.output.report(json!({ "revoked": ended }), text)
            }
            Self::Check { url } => check(invocation, &url).await,
        }
    }
}

impl Create {
    async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let id = client_id(&self.client_id).map_err(anyhow::Error::msg)?;
        let redirect_uris =
            RedirectUris(self.redirect_uri.iter().map(|uri| safe_redirect_uri(uri)).collect::<Result<_, _>>()?);
        let cx = invocation.open().await?;
        let secret = (!self.public).then(Secret::random);
        let secret_hash = secret.as_ref().map(SecretHash::slow).transpose()?;
        let client = Client {
            id,
            origin: ClientOrigin::Operator,
            name: Some(self.name),
            redirect_uris,
            secret_hash,
            created_at: cx.now(),
        };
        let mut json = describe(&client);
        let mut text = format!("client_id:     {}", client.id);
        ensure!(
            admin::clients::create(&cx, client).await?,
            "a client with this id exists already: choose another id, or `hub-mcp clients delete` it"
        );
        if let Some(secret) = secret {
            json["client_secret"] = secret.expose().into();
            text += &format!("\nclient_secret: {}\n\nKeep the secret now: it cannot be shown again.", secret.expose());
        }
        invocation.output.report(json, text)
    }
}

fn safe_redirect_uri(text: &str) -> anyhow::Result<RedirectUri> {
    let uri: RedirectUri = text.parse().with_context(|| format!("--redirect-uri {text}"))?;
    let scheme = uri.url().scheme();
    ensure!(
        scheme == "https" || (scheme == "http" && is_loopback(uri.url())),
        "--redirect-uri {text}: must be https, or http on loopback"
    );
    Ok(uri)
}

fn describe(client: &Client) -> Value {
    json!({
        "client_id": client.id,
        "name": client.name,
        "origin": <&str>::from(client.origin),
        "confidential": client.secret_hash.is_some(),
        "redirect_uris": client.redirect_uris.0.iter().map(RedirectUri::as_str).collect::<Vec<_>>(),
        "created_at": client.created_at,
    })
}

async fn check(invocation: &Invocation, url: &str) -> anyhow::Result<()> {
    let settings = invocation.settings()?;
    let (document, _) = documents::fetch(&Internet(Http::system_tls()?), &DocumentUrl::parse(url)?).await?;
    let uris = &document.client.redirect_uris.0;
    let row = |uri: &RedirectUri| json!({ "client_name": document.client.name, "redirect_uri": uri.as_str(), "allowed": settings.allows_redirect(uri) });
    invocation.output.list(
        uris.iter().map(row).collect(),
        &["client_name", "redirect_uri", "allowed"],
        "It lists no redirect URI.",
    )?;
    let usable = uris.iter().any(|uri| settings.allows_redirect(uri));
    ensure!(usable, "the document is valid, but none of its redirect URIs is in ALLOWED_REDIRECT_URIS");
    Ok(())
}
