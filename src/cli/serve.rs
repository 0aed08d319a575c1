use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Context as _;

use super::Invocation;
use super::mount::check_mount;
use crate::context::Context;
use crate::http::server::{Parts, Server};
use crate::pages::Templates;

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
    if let Some([url, secret]) = cx.settings.half_set_up {
        tracing::warn!("{url} is set without {secret}, so that service's tools are off");
    }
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
