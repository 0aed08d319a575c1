use serde_json::json;

use super::{Invocation, output};
use crate::admin;
use crate::secrets::EncryptionKey;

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
                let cx = invocation.open_existing().await?;
                let progress = output::progress("Sealed again:", None);
                admin::keys::rotate(&cx, |count| progress.inc(count)).await?;
                progress.finish_and_clear();
                let count = progress.position();
                let text = format!(
                    "Secrets sealed again: {count}. If every replica has this TOKEN_ENCRYPTION_KEY, \
                     PREVIOUS_ENCRYPTION_KEYS can go."
                );
                invocation.output.report(json!({ "resealed": count }), text)
            }
        }
    }
}
