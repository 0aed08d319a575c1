//! Where an authorization code may be sent.

#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

use url::{Host, Position, Url};

const MAX_BYTES: usize = 2048;

/// A URI with a host, and with no userinfo or fragment. It keeps the client's own spelling, since matching is exact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RedirectUri {
    spelling: String,
    url: Url,
}

#[derive(Debug, thiserror::Error)]
#[error("must be an absolute URI of at most {MAX_BYTES} bytes, with a host and with no spaces, userinfo or fragment")]
pub struct BadRedirectUri;

impl RedirectUri {
    pub fn as_str(&self) -> &str {
        &self.spelling
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// Whether a request may name `asked` when this one is registered. A native app listens on whichever
    /// loopback port is free (RFC 8252 §7.3).
    pub fn admits(&self, asked: &Self) -> bool {
        let any_port = self.url.scheme() == "http" && is_loopback(&self.url);
        self.spelling == asked.spelling || (any_port && but_for_port(&self.spelling) == but_for_port(&asked.spelling))
    }
}

/// The scheme, the host, and what follows the path's first slash, as they were written. A URL parser would hide an
/// empty userinfo, supply missing slashes, and resolve dot segments.
fn but_for_port(spelling: &str) -> Option<[&str; 3]> {
    let (scheme, below) = spelling.split_once(':')?;
    let below = below.strip_prefix("//")?;
    let (authority, rest) = below.split_at(below.find(['/', '?']).unwrap_or(below.len()));
    let host = authority.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':').unwrap_or(authority);
    (!host.is_empty() && !host.contains('@')).then(|| [scheme, host, rest.strip_prefix('/').unwrap_or(rest)])
}

impl FromStr for RedirectUri {
    type Err = BadRedirectUri;

    fn from_str(spelling: &str) -> Result<Self, BadRedirectUri> {
        // A URL parser skips or rewrites these, so what it read would differ from what was written.
        let misleading = |c: char| c.is_whitespace() || c.is_control() || c == '\\';
        if spelling.len() > MAX_BYTES || spelling.contains(misleading) {
            return Err(BadRedirectUri);
        }
        let url = Url::parse(spelling).map_err(|_| BadRedirectUri)?;
        if !url.has_host() || but_for_port(spelling).is_none() || url.fragment().is_some() {
            return Err(BadRedirectUri);
        }
        Ok(Self { spelling: spelling.into(), url })
    }
}

impl fmt::Display for RedirectUri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

/// The redirect URIs of one client.
#[derive(Clone, Debug, Default)]
pub struct RedirectUris(pub Vec<RedirectUri>);

impl fmt::Display for RedirectUris {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(RedirectUri::as_str).collect::<Vec<_>>().join(" "))
    }
}

/// What an entry of `ALLOWED_REDIRECT_URIS` allows.
#[derive(Clone, Debug)]
pub enum RedirectRule {
    /// `scheme://host:*`: only the scheme and the host must match.
    Host(Url),
    Exact(Url),
    /// This prefix and then an id, for a known client that gives each connector a callback of its own.
    WithId(&'static str),
}

impl RedirectRule {
    pub fn allows(&self, uri: &RedirectUri) -> bool {
        match self {
            Self::Host(origin) => origin[..Position::AfterHost] == uri.url[..Position::AfterHost],
            Self::Exact(url) => *url == uri.url,
            Self::WithId(prefix) => uri.url.as_str().strip_prefix(prefix).is_some_and(|id| {
                !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
            }),
        }
    }
}

impl FromStr for RedirectRule {
    type Err = &'static str;

    fn from_str(entry: &str) -> Result<Self, Self::Err> {
        let parse = |text: &str| RedirectUri::from_str(text).ok().filter(|_| !text.contains('*')).map(|uri| uri.url);
        let rule = match entry.trim_end_matches('/').strip_suffix(":*") {
            Some(origin) => parse(origin).filter(|url| matches!(&url[Position::AfterHost..], "" | "/")).map(Self::Host),
            None => parse(entry).map(Self::Exact),
        };
        rule.ok_or("must be a whole redirect URI, or scheme://host:* for every URI on one host")
    }
}

/// Whether a URL leads back to the machine that opens it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
