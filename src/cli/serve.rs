use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Context as _;

use super::Invocation;
use crate::config::Settings;
use crate::context::Context;
use crate::pages::Templates;
use crate::server::{Parts, Server};

pub async fn run(invocation: &mut Invocation) -> anyhow::Result<()> {
    let settings = invocation.settings()?;
    let templates = Templates::load(&settings, false)?;
    check_mount(&settings)?;
    let listen = settings.listen;
    let cx = invocation.open_with(settings).await?;
    let listener =
        TcpListener::bind(listen).with_context(|| format!("cannot listen on {listen}: see PORT and BIND_ADDRESS"))?;
    until_stopped(invocation, cx, templates, listener, || Ok(())).await
}

/// Serves until SIGTERM or Ctrl-C. `ready` is called once requests are answered.
pub async fn until_stopped(
    invocation: &mut Invocation,
    cx: Arc<Context>,
    templates: Templates,
    listener: TcpListener,
    ready: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // A call that waits on a service holds two sockets, and the usual soft limit is 1,024.
    let _ = rlimit::increase_nofile_limit(1 << 20);
    let (address, stop) = (listener.local_addr()?, stop_signal()?);
    let registry = std::mem::take(&mut invocation.registry);
    let server = Server::start(cx.clone(), Parts { registry, templates, listener, network: None }).await?;
    tracing::info!(%address, url = cx.settings.resource, version = env!("CARGO_PKG_VERSION"), "serving");
    let ready = ready();
    if ready.is_ok() {
        stop.await;
    }
    tracing::info!("stopping once the requests and writes under way have ended");
    server.stop().await;
    ready
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// In a container, a file on the root file system is gone with the next deployment, and the Ven ledger with it.
#[cfg(unix)]
pub fn check_mount(settings: &Settings) -> anyhow::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let database = crate::store::Database::at(&settings.database_url).context("DATABASE_URL is not usable")?;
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
