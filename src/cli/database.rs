use anyhow::{Context as _, anyhow, ensure};
use serde_json::{Value, json};

use super::{Invocation, output};
use crate::config::parse_database_url;
use crate::store;

/// Move the data to another database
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
}

impl Database {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let Self::Copy { to } = self;
        // Not by clap, whose error would quote the password.
        let to = parse_database_url(&to).map_err(|rule| anyhow!("--to {rule}"))?;
        let target = store::Database::at(&to).context("--to is not usable")?;
        let source = store::Database::at(&invocation.settings()?.database_url).context("DATABASE_URL is not usable")?;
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
}
