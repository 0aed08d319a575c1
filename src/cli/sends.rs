use std::io::{self, Write as _};

use serde_json::{Value, json};

use super::Invocation;
use crate::actions::ledger::{self, SettleError};
use crate::actions::state_at;
use crate::domain::Time;
use crate::store::Write;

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
        let cx = invocation.open_existing().await?;
        let now = cx.now();
        match self {
            Self::List { unknown: true } => {
                let sends = cx.store.unknown_sends(now).await?;
                invocation.output.list(
                    sends.iter().filter_map(|write| describe(write, now)).collect(),
                    &COLUMNS,
                    "No send is unknown.",
                )
            }
            Self::List { unknown: false } => {
                let (mut listing, mut after) = (invocation.output.listing(&COLUMNS, "There are no sends."), None);
                while let page = cx.store.ledger_page(after).await?
                    && let Some(last) = page.last()
                {
                    after = Some(last.id);
                    listing.add(page.iter().filter_map(|write| describe(write, now)).collect())?;
                }
                listing.finish()
            }
            Self::Settle { id, sent, .. } => {
                ledger::settle(&cx, id.parse().or(Err(SettleError::NoSuchSend))?, sent).await?;
                // Standard output has the audit line.
                let effect = if sent { "sent: it stays counted" } else { "not sent: its amount is freed" };
                Ok(writeln!(io::stderr(), "Settled as {effect}.")?)
            }
        }
    }
}

fn describe(write: &Write, now: Time) -> Option<Value> {
    let send = write.send.as_ref()?;
    let to = &send.transfer.recipient;
    Some(json!({
        "id": write.id,
        "status": state_at(write, now).send_status(),
        "created_at": write.created_at,
        "ends_at": write.ends_at,
        "principal": write.principal.kind,
        "from": write.principal.hubid,
        "to": to.user().map_or_else(|| json!(to.email()), Value::from),
        "amount": send.transfer.amount,
        "purpose": send.transfer.purpose,
        "idempotency_key": send.transfer.key,
        "connection_id": write.connection_id,
        "client_name": send.client_name,
        "audit_arguments": write.arguments.to_string(),
    }))
}
