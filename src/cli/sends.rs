use std::io::{self, Write as _};

use serde_json::{Value, json};

use super::Invocation;
use crate::actions::Details;
use crate::actions::settle::{self, SettleError};
use crate::context::Context;
use crate::domain::{HubId, Party};
use crate::store::{self, Action};

const COLUMNS: [&str; 8] = ["id", "status", "created_at", "principal", "from", "to", "amount", "purpose"];

/// Read the Ven ledger, and settle sends whose outcome is unknown
#[derive(clap::Subcommand)]
pub enum Sends {
    /// List sends, the oldest first, with what is needed to find each in HubID
    #[command(after_help = "Example:\n  hub-mcp sends list --unknown")]
    List {
        /// Only those that wait to be settled
        #[arg(long)]
        unknown: bool,
        /// Only those from this member or agent
        #[arg(long)]
        hubid: Option<HubId>,
    },
    /// Record what HubID's own ledger says of an unknown send
    #[command(after_help = "Example:\n  hub-mcp sends settle 01a8c0de-7b1c-7d52-9a41-3f6f0c2b9e10 --not-sent")]
    #[command(group = clap::ArgGroup::new("finding").required(true))]
    Settle {
        /// From `sends list --unknown`
        id: String,
        /// The Ven moved: it stays counted, and its key replays as sent
        #[arg(long, group = "finding")]
        sent: bool,
        /// No Ven moved: the amount is freed
        #[arg(long, group = "finding")]
        not_sent: bool,
    },
}

impl Sends {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        // Its audit line is all that `settle` reports, with or without --json.
        invocation.output.json &= matches!(self, Self::List { .. });
        let cx = invocation.open_existing().await?;
        let now = cx.now();
        match self {
            Self::List { unknown: true, hubid } => {
                let mut sends = cx.store.unknown_sends(now).await?;
                sends.retain(|send| hubid.is_none_or(|hubid| send.principal.hubid == hubid));
                invocation.output.list(describe_all(&cx, &sends)?, &COLUMNS, "No send is unknown.")
            }
            Self::List { unknown: false, hubid } => {
                let mut listing = invocation.output.listing(&COLUMNS, "There are no sends.");
                let mut after = None;
                while let page = cx.store.ledger_page(hubid, after).await?
                    && let Some(last) = page.last()
                {
                    after = Some(last.id);
                    listing.add(describe_all(&cx, &page)?)?;
                }
                listing.finish()
            }
            Self::Settle { id, sent, .. } => {
                settle::by_operator(&cx, id.parse().map_err(|_| SettleError::NoSuchSend)?, sent).await?;
                // Standard output has the audit line.
                let effect = if sent { "sent: it stays counted" } else { "not sent: its amount is freed" };
                Ok(writeln!(io::stderr(), "Settled as {effect}.")?)
            }
        }
    }
}

fn describe_all(cx: &Context, sends: &[Action]) -> store::Result<Vec<Value>> {
    sends.iter().map(|send| describe(cx, send)).collect()
}

fn describe(cx: &Context, action: &Action) -> store::Result<Value> {
    let details = Details::of(cx, action)?;
    let send = action.send.clone().unwrap_or_default();
    Ok(json!({
        "id": action.id,
        "status": action.status_at(cx.now()),
        "created_at": action.created_at,
        "ends_at": action.ends_at,
        "principal": action.principal.kind,
        "from": action.principal.hubid,
        "to": send.recipient.map_or_else(|| json!(details.recipient().and_then(Party::address)), Value::from),
        "amount": send.amount,
        "purpose": details.transfer.as_ref().map(|transfer| &transfer.purpose),
        "idempotency_key": details.key,
        "connection_id": action.connection_id,
        "client_name": action.client_name,
        "audit_arguments": action.arguments.to_string(),
    }))
}
