//! The one way out to the services: no redirects, no retries, and a cap on time and size.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::{FutureExt, TryFutureExt};
use http::Method;
use http::header::{CONNECTION, HeaderValue, InvalidHeaderValue};
use reqwest::{Client, ClientBuilder, NoProxy, Proxy, Request};
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use thread_local::ThreadLocal;

use super::budget::Budget;
use super::failure::{Cause, Doubt};
use super::flights::Flights;
use super::response::Response;
use crate::config::Settings;

const USER_AGENT: &str = concat!("hub-mcp/", env!("CARGO_PKG_VERSION"));
/// Under the second after which the hastiest servers close an idle connection. A read that met the close would fail.
const IDLE_TIMEOUT: Duration = Duration::from_millis(750);

pub struct Http {
    pub tls: ClientConfig,
    pub timeout: Duration,
    proxy: Option<Proxy>,
    /// One for each thread, so that a read and its connection never cross threads.
    pooled: ThreadLocal<Client>,
    unpooled: ThreadLocal<Client>,
    budget: Budget,
    flights: Flights<Result<Arc<Response>, Cause>>,
}

impl Http {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let proxy = settings.https_proxy.as_ref().map(|url| Proxy::https(url.expose()));
        let proxy = proxy.transpose().map_err(reqwest::Error::without_url).context("HTTPS_PROXY is not usable")?;
        Ok(Self {
            tls: Self::system_tls()?,
            timeout: settings.upstream_timeout,
            proxy: proxy.map(|proxy| proxy.no_proxy(settings.no_proxy.as_deref().and_then(NoProxy::from_string))),
            pooled: ThreadLocal::new(),
            unpooled: ThreadLocal::new(),
            budget: Budget::new(),
            flights: Flights::new(),
        })
    }

    pub fn system_tls() -> anyhow::Result<ClientConfig> {
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_platform_verifier();
        Ok(tls.context("cannot load the system's TLS root certificates")?.with_no_client_auth())
    }

    /// A client that goes only where it is told, and through no proxy.
    pub fn direct(tls: ClientConfig) -> ClientBuilder {
        Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .user_agent(USER_AGENT)
    }

    fn for_services(&self) -> ClientBuilder {
        let builder = Self::direct(self.tls.clone())
            // PHP can look headers up by case, and Hub Culture's own clients all write them this way.
            .http1_title_case_headers()
            // Shorter than the whole time-out, so that a host which never answers is known to have been sent nothing.
            .connect_timeout(self.timeout / 2)
            .pool_idle_timeout(IDLE_TIMEOUT);
        self.proxy.iter().cloned().fold(builder, ClientBuilder::proxy)
    }

    /// Sends a request, and gives the reply as it begins. The caller sets the time limit.
    ///
    /// Only a GET shares connections. A write that met the closing of an idle one would have an unknown outcome.
    pub(super) async fn open(&self, mut request: Request) -> Result<reqwest::Response, Cause> {
        let client = if request.method() == Method::GET {
            self.pooled.get_or_try(|| self.for_services().build())?
        } else {
            request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            self.unpooled.get_or_try(|| self.for_services().pool_max_idle_per_host(0).build())?
        };
        Ok(client.execute(request).await?)
    }

    /// Sends a request and reads its reply. Only a GET waits for memory: for the rest, a wait could lose the outcome.
    pub(super) async fn exchange(&self, request: Request, timeout: Duration) -> Result<Response, Cause> {
        let budget = (request.method() == Method::GET).then_some(&self.budget);
        within(timeout, self.open(request).and_then(|response| Response::read(response, budget))).await
    }

    /// As [`Self::exchange`], for a GET that is the same whoever asks.
    pub(super) async fn fetch_public(
        self: &Arc<Self>,
        request: Request,
        timeout: Duration,
    ) -> Result<Arc<Response>, Cause> {
        let http = self.clone();
        let url = request.url().clone();
        let response =
            self.flights.join(url, async move { http.exchange(request, timeout).await.map(Arc::new) }).await?;
        if response.is_large() {
            self.budget.wait_to_parse().await;
        }
        Ok(response)
    }

    /// Whether a service is there at all.
    pub(super) async fn probe(&self, request: Request) -> Result<(), Cause> {
        match self.exchange(request, self.timeout).await?.status {
            401 => Err(Cause::OurKeyRefused),
            ..500 => Ok(()),
            status => Err(Cause::Doubtful(Doubt::Status(status))),
        }
    }
}

pub fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Cause>>,
) -> impl Future<Output = Result<T, Cause>> {
    let late = move |_| Err(Cause::Broken(format!("no answer in {} s", limit.as_secs())));
    tokio::time::timeout(limit, work).map(move |outcome| outcome.unwrap_or_else(late))
}

/// A header value that `Debug` hides.
pub fn secret_header(value: &str) -> Result<HeaderValue, InvalidHeaderValue> {
    let mut header = HeaderValue::from_str(value)?;
    header.set_sensitive(true);
    Ok(header)
}
