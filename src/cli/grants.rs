use anyhow::{Context as _, ensure};
use serde_json::{Value, json};

use super::Invocation;
use crate::admin;
use crate::domain::{AskFirst, HubId, Id, Time};
use crate::store::{Connection, Selection};

/// List and revoke connections
#[derive(clap::Subcommand)]
pub enum Grants {
    /// List the live connections
    #[command(after_help = "Example:\n  hub-mcp grants list --hubid 42")]
    List {
        /// Only this member's or agent's
        #[arg(long)]
        hubid: Option<HubId>,
    },
    /// End connections; every replica stops serving them within a second
    #[command(after_help = "Examples:\n  hub-mcp grants revoke --hubid 42\n  hub-mcp grants revoke --all")]
    Revoke(Which),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    /// One connection, from `grants list`
    id: Option<String>,
    /// Every connection of a member or an agent
    #[arg(long)]
    hubid: Option<HubId>,
    /// Every connection of a client
    #[arg(long)]
    client_id: Option<String>,
    /// Every connection
    #[arg(long)]
    all: bool,
}

const NO_SUCH: &str = "no live connection has this id: `hub-mcp grants list` shows them";

impl Grants {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let cx = invocation.open_existing().await?;
        let now = cx.now();
        match self {
            Self::List { hubid } => {
                let connections =
                    cx.store.live_connections(&hubid.map_or(Selection::All, Selection::Hubid), now).await?;
                let columns =
                    ["id", "principal", "hubid", "client_id", "client_name", "last_used_at", "ask_first", "scopes"];
                invocation.output.list(
                    connections.into_iter().map(|connection| describe(connection, cx.settings.ask_first)).collect(),
                    &columns,
                    "There are no live connections.",
                )
            }
            Self::Revoke(which) => {
                let selection = match (&which.id, which.hubid, which.client_id) {
                    (Some(id), ..) => Selection::One(id.parse::<Id>().ok().context(NO_SUCH)?),
                    (_, Some(hubid), _) => Selection::Hubid(hubid),
                    (.., Some(client)) => Selection::Client(client),
                    (None, None, None) => Selection::All,
                };
                let ended = admin::grants::revoke(&cx, selection).await?;
                ensure!(ended > 0 || which.id.is_none(), NO_SUCH);
                invocation.output.report(json!({ "revoked": ended }), format!("Connections revoked: {ended}."))
            }
        }
    }
}

pub fn describe(
    Connection { grant, started_at, last_used_at, ended_at, .. }: Connection,
    operators: AskFirst,
) -> Value {
    let limits = grant.choices.limits;
    json!({
        "id": grant.id,
        "principal": grant.principal.kind,
        "hubid": grant.principal.hubid,
        "client_id": grant.client.client_id,
        "client_name": grant.client.client_name,
        "client_claim": grant.client.client_claim,
        "scopes": grant.choices.scopes,
        "per_send": limits.per_send,
        "per_24h": limits.per_24h,
        "approve_above": limits.approve_above,
        "ask_first": grant.ask_first(operators),
        "started_at": started_at,
        "last_used_at": last_used_at,
        "ended_at": ended_at,
        "ends_at": Some(grant.absolute_expires_at).filter(|end| *end != Time::NEVER),
    })
}
