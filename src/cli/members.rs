use std::io::{self, Write as _};

use serde_json::{Value, json};

use super::output::{self, Output};
use super::{Invocation, actions, audit, grants};
use crate::actions::allowed::{self, Listed};
use crate::admin;
use crate::context::Context;
use crate::domain::{HubId, Subject, Time};
use crate::store::{Agent, Erased};

/// Hand over or erase what is stored about a person
#[derive(clap::Subcommand)]
pub enum Members {
    /// Print all that is stored about a member or an agent, but for credentials, as JSON
    #[command(after_help = "Example:\n  (umask 077; hub-mcp members export --hubid 42 > 42.json)")]
    Export {
        /// Whose
        #[arg(long)]
        hubid: HubId,
    },
    /// End their connections, cancel what waits, and remove their texts, names, addresses and allowed list
    ///
    /// Agents that they own lose their allowed lists and what waits. The amounts and keys of sends stay, so that the
    /// caps still count and nothing is sent twice. It cannot be undone. If it is interrupted, run it again.
    #[command(after_help = "Example:\n  hub-mcp members erase --hubid 42")]
    Erase {
        /// Whom
        #[arg(long)]
        hubid: HubId,
    },
}

impl Members {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let cx = invocation.open_existing().await?;
        match self {
            Self::Export { hubid } => export(&cx, hubid).await,
            Self::Erase { hubid } => {
                let progress = output::progress("Actions erased:", None);
                let erased = admin::members::erase(&cx, hubid, |count| progress.inc(count)).await?;
                drop(progress);
                let Erased { connections, cancelled, allowed, actions } = erased;
                let text = format!(
                    "Erased HubID {hubid}. Connections ended: {connections}. Waiting actions cancelled: {cancelled}. \
                     Entries removed from allowed lists: {allowed}. Actions erased: {actions}."
                );
                invocation.output.report(json!(erased), text)
            }
        }
    }
}

/// One object. Its last two fields have no bound, and are printed a page at a time.
async fn export(cx: &Context, hubid: HubId) -> anyhow::Result<()> {
    let store = &cx.store;
    let describe_connection = |connection| grants::describe(connection, cx.settings.ask_first);
    let fields = [
        ("hubid", json!(hubid)),
        ("exported_at", json!(cx.now())),
        ("agent", store.agent(hubid).await?.map(describe_agent).into()),
        ("agents_owned", store.agents_owned_by(hubid).await?.into_iter().map(describe_agent).collect()),
        ("connections", store.all_connections(hubid).await?.into_iter().map(describe_connection).collect()),
        ("page_sign_ins", json!(store.page_sign_ins(hubid).await?)),
        ("devices", json!(store.decided_devices(hubid).await?)),
        ("allowed", allowed::list(cx, hubid).await?.into_iter().map(describe_entry).collect()),
    ];
    writeln!(io::stdout(), "{{")?;
    for (name, value) in fields {
        writeln!(io::stdout(), "\"{name}\": {},", output::to_json(&value))?;
    }
    let array = || Output { json: true }.listing(&[], "");
    write!(io::stdout(), "\"actions\": ")?;
    actions::list(cx, array(), Some(hubid), Time::default(), true).await?;

    write!(io::stdout(), ", \"audit\": ")?;
    let mut records = array();
    audit::each_record_of(cx, hubid, 0, |record| Ok(records.add(vec![record.to_json()])?)).await?;
    records.finish()?;
    Ok(writeln!(io::stdout(), "}}")?)
}

fn describe_agent(Agent { hubid, name, scopes, owner_hubid }: Agent) -> Value {
    json!({ "hubid": hubid, "name": name, "scopes": scopes, "owner_hubid": owner_hubid })
}

fn describe_entry(Listed { subject, name, per_24h, added_at, .. }: Listed) -> Value {
    let (kind, id) = match subject {
        Subject::Person(id) => ("person", Some(id)),
        Subject::Hub(id) => ("hub", Some(id)),
        Subject::StatusLine => ("status_line", None),
    };
    json!({ "kind": kind, "id": id, "name": name, "per_24h": per_24h, "added_at": added_at })
}
