//! Seals every stored secret again under the current key, while replicas serve.

use strum::VariantArray;

use crate::context::Context;
use crate::secrets::Sealed;
use crate::store::{self, SealedTable, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum RotationError {
    #[error(
        "some rows of {0} are sealed under a key that is not in PREVIOUS_ENCRYPTION_KEYS: add it, and run this again"
    )]
    MissingKey(SealedTable),
    #[error(transparent)]
    Store(#[from] StoreError),
}

struct Resealed {
    id: String,
    old: Sealed,
    new: Sealed,
}

/// Tells `progress` of each number of secrets that it has sealed again.
pub async fn rotate(cx: &Context, progress: impl Fn(u64)) -> Result<(), RotationError> {
    let keyring = &cx.settings.keyring;
    for &table in SealedTable::VARIANTS {
        let mut after = String::new();
        let mut all_opened = true;
        while let page = cx.store.sealed_page(table, &after).await?
            && let Some((last, _)) = page.last()
        {
            let last = last.clone();
            let stale = page.into_iter().filter(|(_, sealed)| !keyring.is_current(sealed));
            let resealed = stale.filter_map(|(id, old)| {
                let secret = keyring.open(&id, &old).inspect_err(|_| all_opened = false).ok()?;
                Some(Resealed { new: keyring.seal(&id, &secret), id, old })
            });
            let resealed: Vec<_> = resealed.collect();
            let count = resealed.len();
            let replaced = replace(cx, table, resealed).await?;
            progress(replaced as u64);
            // Otherwise a replica changed some meanwhile, perhaps under the old key, and this page is read again.
            if replaced == count {
                after = last;
            }
        }
        if !all_opened {
            return Err(RotationError::MissingKey(table));
        }
    }
    Ok(())
}

async fn replace(cx: &Context, table: SealedTable, rows: Vec<Resealed>) -> store::Result<usize> {
    if rows.is_empty() {
        return Ok(0);
    }
    let transaction = cx.store.write(move |tx| async move {
        tx.lock_many_hubids().await?;
        let mut replaced = 0;
        for Resealed { id, old, new } in rows {
            replaced += usize::from(tx.replace_sealed(table, &id, &old, &new).await?);
        }
        Ok(replaced)
    });
    transaction.await
}
