use std::sync::Arc;

use anyhow::ensure;
use serde_json::json;
use strum::VariantArray;

use super::{Invocation, output};
use crate::context::Context;
use crate::secrets::{EncryptionKey, Sealed};
use crate::store::{self, SealedTable};

/// Make and rotate the key that seals stored secrets
#[derive(clap::Subcommand)]
pub enum Keys {
    /// Print a new value for TOKEN_ENCRYPTION_KEY
    #[command(after_help = "Example:\n  echo \"TOKEN_ENCRYPTION_KEY=$(hub-mcp keys generate)\" >> .env")]
    Generate,
    /// Seal every stored secret again under the current key
    ///
    /// It is safe while replicas serve, and safe to interrupt and run again. Before you run it, list the new
    /// key in every replica's PREVIOUS_ENCRYPTION_KEYS, and then make it every replica's TOKEN_ENCRYPTION_KEY.
    #[command(after_help = "Example:\n  TOKEN_ENCRYPTION_KEY=$NEW PREVIOUS_ENCRYPTION_KEYS=$OLD hub-mcp keys rotate")]
    Rotate,
}

impl Keys {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        match self {
            Self::Generate => {
                let key = EncryptionKey::generate();
                invocation.output.report(json!({ "key": key.expose() }), key.expose())
            }
            Self::Rotate => {
                let count = rotate(&invocation.open_existing().await?).await?;
                let text = format!(
                    "Secrets sealed again: {count}. If every replica has this TOKEN_ENCRYPTION_KEY, \
                     PREVIOUS_ENCRYPTION_KEYS can go."
                );
                invocation.output.report(json!({ "resealed": count }), text)
            }
        }
    }
}

async fn rotate(cx: &Arc<Context>) -> anyhow::Result<u64> {
    let (keyring, progress) = (&cx.settings.keyring, output::progress("Sealed again:", None));
    for &table in SealedTable::VARIANTS {
        let (mut after, mut unopened) = (String::new(), 0);
        while let page = cx.store.sealed_page(table, &after).await?
            && let Some((last, _)) = page.last()
        {
            let last = last.clone();
            let stale = page.into_iter().filter(|(_, sealed)| !keyring.is_current(sealed));
            let resealed = stale.filter_map(|(id, old)| {
                let secret = keyring.open(&id, &old).inspect_err(|_| unopened += 1).ok()?;
                Some((keyring.seal(&id, &secret), id, old))
            });
            let resealed: Vec<_> = resealed.collect();
            let count = resealed.len();
            let replaced = replace(cx, table, resealed).await?;
            progress.inc(replaced as u64);
            // A replica changed some meanwhile, perhaps under the old key: read this page again.
            if replaced == count {
                after = last;
            }
        }
        ensure!(
            unopened == 0,
            "some rows of {table} are sealed under a key that is not in PREVIOUS_ENCRYPTION_KEYS: add it, and run this again"
        );
    }
    Ok(progress.position())
}

async fn replace(cx: &Context, table: SealedTable, rows: Vec<(Sealed, String, Sealed)>) -> store::Result<usize> {
    if rows.is_empty() {
        return Ok(0);
    }
    let transaction = cx.store.write(move |tx| async move {
        let mut replaced = 0;
        for (new, id, old) in rows {
            replaced += usize::from(tx.replace_sealed(table, &id, &old, &new).await?);
        }
        Ok(replaced)
    });
    transaction.await
}
