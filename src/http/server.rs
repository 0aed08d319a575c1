//! Puts the layers together behind actix, and takes them down in order.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use actix_web::HttpServer;
use actix_web::dev::ServerHandle;
use anyhow::Context as _;
use tokio::task::{JoinHandle, JoinSet};

use super::services::Services;
use super::{health, jobs, routes};
use crate::actions::CALLER_PATIENCE;
use crate::auth::Auth;
use crate::auth::limits::Limiter;
use crate::auth::oauth::OAuth;
use crate::auth::oauth::documents::{Documents, Internet, Network};
use crate::context::Context;
use crate::mcp::Endpoint;
use crate::pages::{Pages, Templates};
use crate::tools::{Gateway, Registry};

/// Longer than a proxy or a client pool keeps an idle connection, so that neither reuses one as we close it.
const KEEP_ALIVE: Duration = Duration::from_secs(120);

/// What a server is made of, besides its settings.
pub struct Parts {
    pub registry: Registry,
    pub templates: Templates,
    pub listener: TcpListener,
    /// In place of the internet, for fetching client documents.
    pub network: Option<Arc<dyn Network>>,
}

pub struct Server {
    services: Arc<Services>,
    listeners: Vec<(ServerHandle, JoinHandle<io::Result<()>>)>,
    jobs: JoinSet<()>,
}

impl Server {
    pub async fn start(cx: Arc<Context>, parts: Parts) -> anyhow::Result<Self> {
        let auth = Auth::new(cx.clone());
        let limiter = Limiter::new(cx.clone());
        auth.changes.follow().await?;
        let network = parts.network.unwrap_or_else(|| Arc::new(Internet(cx.upstream.http.tls.clone())));
        let oauth = OAuth::new(auth.clone(), limiter.clone(), Documents::new(cx.clone(), limiter.clone(), network));
        let cards = parts.templates.cards.clone();
        let registry = parts.registry.linking_cards(|card| cards.uri(card).into());
        let gateway = Arc::new(Gateway::new(registry, auth.clone(), limiter.clone()));
        let services = Arc::new(Services {
            mcp: Endpoint::new(gateway.clone(), cards),
            pages: Pages::new(oauth.clone(), gateway, parts.templates),
            oauth,
            draining: AtomicBool::new(false),
            cx: cx.clone(),
        });

        // The standard library listens with a backlog of 128, which a burst of clients overflows.
        socket2::SockRef::from(&parts.listener).listen(4096)?;
        let shared = services.clone();
        let mut main = HttpServer::new(move || routes::app(&shared))
            .keep_alive(KEEP_ALIVE)
            .tcp_nodelay(true)
            // Drops a handler when its client hangs up, so that a read ends with it.
            .h1_allow_half_closed(false)
            .shutdown_timeout(CALLER_PATIENCE.as_secs() + 5)
            .disable_signals();
        if let Some(workers) = cx.settings.workers {
            main = main.workers(workers as usize);
        }
        let metrics = health::metrics_server(&cx).context("cannot listen on METRICS_ADDRESS")?;
        let servers = [main.listen(parts.listener)?.run()].into_iter().chain(metrics);
        let listeners = servers.map(|server| (server.handle(), tokio::spawn(server))).collect();
        Ok(Self { services, listeners, jobs: jobs::start(&auth, &limiter) })
    }

    pub fn auth(&self) -> &Auth {
        &self.services.oauth.auth
    }

    /// Says that it is going, and lets requests end. Closing the context then waits for writes whose callers have left.
    pub async fn stop(mut self) {
        let Services { cx, oauth, draining, .. } = &*self.services;
        draining.store(true, Ordering::Relaxed);
        tokio::time::sleep(cx.settings.drain).await;
        for (handle, running) in self.listeners {
            handle.stop(true).await;
            let _ = running.await;
        }
        self.jobs.shutdown().await;
        let _ = oauth.auth.tokens.record_last_use().await;
    }
}
