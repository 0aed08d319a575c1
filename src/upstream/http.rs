//! The one way out to the services: no redirects, no retries, no proxy, and a cap on time and size.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::{Bytes, BytesMut};
use reqwest::header::{HeaderMap, HeaderValue, InvalidHeaderValue};
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use thread_local::ThreadLocal;

use super::{Cause, Failure, Service};
use crate::metrics::Metrics;

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");
pub const MOST_REPLY_BYTES: usize = 16 * 1024 * 1024;

/// Under the 5 s after which common servers close an idle connection. A write that met the close would be unknown.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Response {
    pub async fn read(mut response: reqwest::Response) -> Result<Self, Cause> {
        let body = read_body(&mut response, MOST_REPLY_BYTES).await?;
        Ok(Self { status: response.status().as_u16(), headers: std::mem::take(response.headers_mut()), body })
    }
}

pub struct Http {
    pub tls: ClientConfig,
    pub timeout: Duration,
    /// A pool for each thread, so that a request and its connection never cross threads.
    clients: ThreadLocal<reqwest::Client>,
    metrics: Arc<Metrics>,
}

impl Http {
    pub fn new(timeout: Duration, metrics: Arc<Metrics>) -> anyhow::Result<Self> {
        Ok(Self { tls: Self::system_tls()?, timeout, clients: ThreadLocal::new(), metrics })
    }

    pub fn system_tls() -> anyhow::Result<ClientConfig> {
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_platform_verifier();
        Ok(tls.context("cannot load the system's TLS root certificates")?.with_no_client_auth())
    }

    /// A client that goes only where it is told. A redirect would carry our keys along.
    pub fn direct(tls: ClientConfig) -> reqwest::ClientBuilder {
        reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .user_agent(concat!("hub-mcp/", env!("CARGO_PKG_VERSION")))
    }

    /// Sends a request, and gives the reply as it begins. The caller sets the time limit.
    pub async fn open(&self, request: reqwest::Request) -> Result<reqwest::Response, Cause> {
        let client = self.clients.get_or_try(|| {
            // Shorter than the whole time-out, so that a host which never answers is known to have been sent nothing.
            Self::direct(self.tls.clone()).connect_timeout(self.timeout / 2).pool_idle_timeout(IDLE_TIMEOUT).build()
        });
        Ok(client?.execute(request).await?)
    }

    pub async fn exchange(&self, request: reqwest::Request) -> Result<Response, Cause> {
        within(self.timeout, async { Response::read(self.open(request).await?).await }).await
    }

    /// Whether a service is there at all.
    pub async fn probe(&self, request: reqwest::Request) -> Result<(), Cause> {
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

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    let late = || Err(Cause::Broken(format!("no answer in {} s", limit.as_secs())));
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| late())
}

/// Reads a body, and stops as soon as it passes `most` bytes.
pub async fn read_body(response: &mut reqwest::Response, most: usize) -> Result<Bytes, Cause> {
    let mut body = BytesMut::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > most {
            return Err(too_large(most));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.freeze())
}

pub fn too_large(most: usize) -> Cause {
    Cause::Broken(format!("the reply is over {most} bytes"))
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        let unreached = error.is_connect() || error.is_builder();
        // The URL may hold what a member searched for.
        let why = format!("{:#}", anyhow::Error::from(error.without_url()));
        if unreached { Self::Unreached(why) } else { Self::Broken(why) }
    }
}

impl From<InvalidHeaderValue> for Cause {
    fn from(error: InvalidHeaderValue) -> Self {
        Self::Unreached(error.to_string())
    }
}

/// A header value that `Debug` hides.
pub fn secret_header(value: &str) -> Result<HeaderValue, InvalidHeaderValue> {
    let mut header = HeaderValue::from_str(value)?;
    header.set_sensitive(true);
    Ok(header)
}
