//! The one way out to the services: no redirects, no retries, no proxy, and a cap on time and size.
//!
//! It uses hyper's pooled client, which is what reqwest wraps. reqwest's layers for those three features, and its
//! parsing of each URL twice, cost a tenth of a tool call. It still serves the requests that are rare.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::{Bytes, BytesMut};
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use http::header::{HeaderMap, HeaderValue, InvalidHeaderValue};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper_rustls::HttpsConnector;
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use thread_local::ThreadLocal;

use super::{Cause, Failure, Service};
use crate::telemetry::metrics::Metrics;

pub const AGENT: &str = concat!("hub-mcp/", env!("CARGO_PKG_VERSION"));
pub const MAX_REPLY_BYTES: usize = 16 * 1024 * 1024;

/// Under the 5 s after which common servers close an idle connection. A write that met the close would be unknown.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

pub type Outgoing = http::Request<Full<Bytes>>;
type Pool = legacy::Client<TimeoutConnector<HttpsConnector<HttpConnector>>, Full<Bytes>>;

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Response {
    pub async fn read(response: http::Response<Incoming>) -> Result<Self, Cause> {
        let (http::response::Parts { status, headers, .. }, body) = response.into_parts();
        Ok(Self { status: status.as_u16(), headers, body: read_body(body, MAX_REPLY_BYTES).await? })
    }
}

pub struct Http {
    pub tls: ClientConfig,
    timeout: Duration,
    /// One for each thread, so that a request and its connection never cross threads.
    pools: ThreadLocal<Pool>,
    metrics: Arc<Metrics>,
}

impl Http {
    pub fn new(timeout: Duration, metrics: Arc<Metrics>) -> anyhow::Result<Self> {
        Ok(Self { tls: Self::system_tls()?, timeout, pools: ThreadLocal::new(), metrics })
    }

    pub fn system_tls() -> anyhow::Result<ClientConfig> {
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_platform_verifier();
        Ok(tls.context("cannot load the system's TLS root certificates")?.with_no_client_auth())
    }

    /// A client for a rare request, which goes only where it is told.
    pub fn direct(tls: ClientConfig) -> reqwest::ClientBuilder {
        reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .user_agent(AGENT)
    }

    /// hyper sends a request again only if none of it was written.
    fn new_pool(&self) -> Pool {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        // Shorter than the whole time-out, so that a host which never answers is known to have been sent nothing.
        // The inner one is shared among a name's addresses, and the outer one also covers DNS and TLS.
        tcp.set_connect_timeout(Some(self.timeout / 2));
        let mut connector = TimeoutConnector::new(HttpsConnector::from((tcp, self.tls.clone())));
        connector.set_connect_timeout(Some(self.timeout / 2));
        legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .set_host(false)
            .http1_writev(false)
            .build(connector)
    }

    /// Sends a request, and gives the reply as it begins. The caller sets the time limit.
    pub fn open(&self, request: Outgoing) -> impl Future<Output = Result<http::Response<Incoming>, Cause>> + use<> {
        self.pools.get_or(|| self.new_pool()).request(request).map_err(|error| Cause::of(error.is_connect(), error))
    }

    pub fn exchange(&self, request: Outgoing) -> impl Future<Output = Result<Response, Cause>> + use<> {
        within(self.timeout, self.open(request).and_then(Response::read))
    }

    /// Whether a service is there at all.
    pub async fn probe(&self, request: Outgoing) -> Result<(), Cause> {
        match self.exchange(request).await?.status {
            401 => Err(Cause::OurKeyRefused),
            ..500 => Ok(()),
            status => Err(Cause::Broken(format!("status {status}"))),
        }
    }

    /// Logs and counts a failure.
    pub fn failed(&self, service: Service, cause: Cause, was_write: bool) -> Failure {
        let name = service.into();
        self.metrics.upstream_failure(name, (&cause).into());
        match cause {
            Cause::OurKeyRefused | Cause::UnexpectedShape => {
                tracing::error!(service = name, %cause, "a service failed: run `hub-mcp doctor`");
            }
            Cause::Unreached(_) | Cause::Broken(_) => tracing::warn!(service = name, %cause, "a service failed"),
            Cause::Refused { .. } | Cause::JwtRefused { .. } | Cause::RateLimited { .. } => {
                tracing::debug!(service = name, %cause, "a service refused");
            }
        }
        Failure { service, cause, was_write }
    }
}

pub fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Cause>>,
) -> impl Future<Output = Result<T, Cause>> {
    let late = move |_| Err(Cause::Broken(format!("no answer in {} s", limit.as_secs())));
    tokio::time::timeout(limit, work).map(move |outcome| outcome.unwrap_or_else(late))
}

/// Reads a body, and stops as soon as it passes `most` bytes. `collect` would keep each chunk apart, which for a
/// reply in chunks of one byte takes forty times its size.
pub async fn read_body(
    body: impl Body<Data = Bytes, Error: Into<anyhow::Error>> + Unpin,
    most: usize,
) -> Result<Bytes, Cause> {
    let (mut chunks, mut whole) = (body.into_data_stream(), Bytes::new());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Cause::of(false, error))?;
        if whole.len() + chunk.len() > most {
            return Err(Cause::Broken(format!("the reply is over {most} bytes")));
        }
        whole = if whole.is_empty() { chunk } else { appended(whole, &chunk) };
    }
    Ok(whole)
}

/// In place, once `whole` has a buffer of its own.
fn appended(whole: Bytes, chunk: &[u8]) -> Bytes {
    let mut whole = BytesMut::from(whole);
    whole.extend_from_slice(chunk);
    whole.freeze()
}

impl Cause {
    fn of(unreached: bool, error: impl Into<anyhow::Error>) -> Self {
        let why = format!("{:#}", error.into());
        if unreached { Self::Unreached(why) } else { Self::Broken(why) }
    }
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        Self::of(error.is_connect(), error.without_url())
    }
}

impl From<InvalidHeaderValue> for Cause {
    fn from(error: InvalidHeaderValue) -> Self {
        Self::of(true, error)
    }
}

/// A header value that `Debug` hides.
pub fn secret_header(value: &str) -> Result<HeaderValue, InvalidHeaderValue> {
    let mut header = HeaderValue::from_str(value)?;
    header.set_sensitive(true);
    Ok(header)
}
