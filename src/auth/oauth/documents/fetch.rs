//! Resolve once, check every address, and connect to none but those.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use futures_util::future::BoxFuture;
use hickory_resolver::Resolver;
use hickory_resolver::config::LookupIpStrategy;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, CACHE_CONTROL, HeaderMap};
use rustls::ClientConfig;

use super::address::is_public;
use super::{Document, DocumentError, DocumentUrl};
use crate::upstream::{Cause, Http, read_body};

const MAX_BYTES: usize = 64 * 1024;
const TIMEOUT: Duration = Duration::from_secs(5);

/// The outside world as a fetch sees it. A test puts its own in place of this, and the checks stay as they are.
pub trait Network: Send + Sync {
    /// Every address that a name has.
    fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>>;

    /// The socket at which an address that has passed the checks is reached.
    fn socket(&self, address: IpAddr) -> SocketAddr {
        SocketAddr::new(address, 443)
    }

    /// Which certificates are trusted.
    fn tls(&self) -> ClientConfig;
}

pub struct Internet(pub ClientConfig);

impl Network for Internet {
    fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>> {
        Box::pin(async move {
            let mut builder = Resolver::builder_tokio().map_err(|error| error.to_string())?;
            builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
            let resolver = builder.build().map_err(|error| error.to_string())?;
            // The final dot keeps the search domains out of it.
            let found = resolver.lookup_ip(format!("{}.", host.trim_end_matches('.'))).await;
            Ok(found.map_err(|error| format!("its name does not resolve: {error}"))?.iter().collect())
        })
    }

    fn tls(&self) -> ClientConfig {
        self.0.clone()
    }
}

/// Gives the document, and how long its server lets it be kept.
pub async fn fetch(network: &dyn Network, url: &DocumentUrl) -> Result<(Document, Option<Duration>), DocumentError> {
    let download = tokio::time::timeout(TIMEOUT, download(network, url)).await;
    let (body, max_age) =
        download.unwrap_or(Err("it took over 5 seconds".into())).map_err(DocumentError::Unfetchable)?;
    let json = serde_json::from_slice(&body).map_err(|_| DocumentError::Invalid("it is not JSON"))?;
    Ok((Document::read(url, &json)?, max_age))
}

async fn download(network: &dyn Network, url: &DocumentUrl) -> Result<(Vec<u8>, Option<Duration>), String> {
    let addresses = network.resolve(url.host()).await?;
    if addresses.is_empty() || !addresses.iter().copied().all(is_public) {
        return Err("its name must resolve to public addresses only".into());
    }
    let sockets: Vec<_> = addresses.into_iter().map(|address| network.socket(address)).collect();
    let request = async {
        let client = Http::direct(network.tls()).resolve_to_addrs(url.host(), &sockets).build()?;
        client.get(url.url().clone()).header(ACCEPT, "application/json").send().await
    };
    let response = request.await.map_err(|error| Cause::from(error).to_string())?;
    if response.status() != StatusCode::OK {
        return Err(format!("its server answered {}, and only 200 counts", response.status().as_u16()));
    }
    let max_age = max_age(response.headers());
    let body = read_body(response, MAX_BYTES).await.map_err(|cause| cause.to_string())?;
    Ok((body, max_age))
}

fn max_age(headers: &HeaderMap) -> Option<Duration> {
    use actix_web::http::header::CacheDirective::{self, MaxAge, NoCache, NoStore};
    let values = headers.get_all(CACHE_CONTROL).into_iter().filter_map(|value| value.to_str().ok());
    let directives = values
        .flat_map(|value| value.split(','))
        .filter_map(|one| one.trim().to_ascii_lowercase().parse::<CacheDirective>().ok());
    let seconds = directives.filter_map(|directive| match directive {
        NoCache | NoStore => Some(0),
        MaxAge(seconds) => Some(seconds.into()),
        _ => None,
    });
    seconds.min().map(Duration::from_secs)
}
