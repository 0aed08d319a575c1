//! The check behind `REQUIRE_DATABASE_MOUNT`, for `serve` and `doctor`.

use crate::config::Settings;

/// In a container, a file on the root file system is gone with the next deployment, and the Ven ledger with it.
#[cfg(unix)]
pub fn check_mount(settings: &Settings) -> anyhow::Result<()> {
    use std::os::unix::fs::MetadataExt;

    use crate::context::database_of;

    let database = database_of(settings)?;
    let Some(file) = database.file().filter(|_| settings.require_database_mount) else { return Ok(()) };
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file);
    let device = |path: &std::path::Path| path.metadata().map(|metadata| metadata.dev());
    anyhow::ensure!(
        device(folder).is_ok_and(|own| device("/".as_ref()).is_ok_and(|root| own != root)),
        "{} is not a mounted folder, so a redeploy would lose the Ven ledger: mount a volume there, or set \
         DATABASE_URL to a PostgreSQL database (REQUIRE_DATABASE_MOUNT is on)",
        folder.display()
    );
    Ok(())
}

#[cfg(not(unix))]
pub fn check_mount(_: &Settings) -> anyhow::Result<()> {
    Ok(())
}
