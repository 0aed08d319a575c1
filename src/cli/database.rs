use anyhow::{Context as _, anyhow, ensure};
use serde_json::{Value, json};

use super::{Invocation, output};
use crate::actions::SEND_TOOL;
use crate::admin::{restore, switches};
use crate::config::parse_database_url;
use crate::context::database_of;
use crate::store;

const TO_DO: [&str; 4] = [
    "Repeat each `members erase`.",
    "Repeat each `grants revoke`, `clients delete`, `tools disable` and `sends settle`. Connections that members \
     revoked or narrowed themselves are back too: if in doubt, run `grants revoke --all`.",
    "Later sends do not count against the caps, so ven_send has been switched off. Run `tools enable ven_send` now if \
     there were none, or else 24 hours after the last.",
    "The idempotency keys of later sends are forgotten for good, so a client that repeats one pays again. Tell the \
     members who sent Ven, or set VEN_APPROVAL_ABOVE=0 for a time.",
];
const LISTS: &str = "Entries that members removed from their allowed lists are back. Ask them to look at /allowed, or \
                     run this again with --empty-allowed-lists.";

/// Move the database, or make a restored one safe
#[derive(clap::Subcommand)]
pub enum Database {
    /// Copy the SQLite database at DATABASE_URL to an empty PostgreSQL database
    ///
    /// Stop the server first. Nobody has to connect again, and the caps and the audit chain carry over. If the copy is
    /// interrupted, the target stays empty: run it again.
    #[command(
        after_help = "Example:\n  PGPASSWORD=… hub-mcp database copy --to postgres://hub_mcp@db.example.com/hub_mcp"
    )]
    Copy {
        /// Written as DATABASE_URL would be; PGPASSWORD keeps the password out of the process list
        #[arg(long, value_name = "URL")]
        to: String,
    },
    /// After restoring a backup: cancel every action that waits, switch ven_send off, and list what you must repeat
    ///
    /// Run it before the server starts. An action that waited when the backup was taken may have been approved since,
    /// and a second approval would make it again.
    #[command(after_help = "Example:\n  hub-mcp database restored --empty-allowed-lists")]
    Restored {
        /// Also empty every allowed list, since entries that were removed after the backup are back
        #[arg(long)]
        empty_allowed_lists: bool,
    },
}

impl Database {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        match self {
            Self::Copy { to } => copy(invocation, &to).await,
            Self::Restored { empty_allowed_lists } => restored(invocation, empty_allowed_lists).await,
        }
    }
}

async fn copy(invocation: &Invocation, to: &str) -> anyhow::Result<()> {
    // Not by clap, whose error would quote the password.
    let to = parse_database_url(to).map_err(|rule| anyhow!("--to {rule}"))?;
    let target = store::Database::at(&to).context("--to is not usable")?;
    let source = database_of(&invocation.settings()?)?;
    ensure!(source.file().is_some(), "DATABASE_URL must be SQLite: copy a PostgreSQL database with pg_dump");
    ensure!(target.file().is_none(), "--to must be a PostgreSQL database");

    let progress = output::progress("Copying rows", Some(0));
    let copying = source.copy_to(&target, |copied, total| {
        progress.set_length(total);
        progress.set_position(copied);
    });
    let tables = copying.await?;
    drop(progress);

    let rows: u64 = tables.iter().map(|(_, rows)| rows).sum();
    let text = format!(
        "Copied {rows} rows in {} tables. Set DATABASE_URL to the new database, and keep TOKEN_ENCRYPTION_KEY as \
             it is. Never serve from the SQLite file again: it will not know of later sends.",
        tables.len()
    );
    invocation.output.report(json!({ "rows": rows, "tables": tables.into_iter().collect::<Value>() }), text)
}

async fn restored(invocation: &mut Invocation, empty_allowed_lists: bool) -> anyhow::Result<()> {
    let cx = invocation.open_existing().await?;
    switches::switch_tool(&cx, SEND_TOOL, false).await?;
    let progress = output::progress("Cancelled:", None);
    let cancelled = restore::cancel_all_waiting(&cx, |count| progress.inc(count)).await?;
    drop(progress);
    let mut to_do = TO_DO.to_vec();
    let mut removed = 0;
    match empty_allowed_lists {
        true => removed = restore::empty_allowed_lists(&cx).await?,
        false => to_do.push(LISTS),
    }
    let text = format!(
        "Waiting actions cancelled: {cancelled}. Entries removed from allowed lists: {removed}.\n\n\
         The database knows nothing of what happened after the backup:\n- {}",
        to_do.join("\n- ")
    );
    invocation.output.report(json!({ "cancelled": cancelled, "allowed_removed": removed, "to_do": to_do }), text)
}
