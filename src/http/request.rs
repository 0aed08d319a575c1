//! What the HTTP endpoints share: reading a body, a form, and the caller's address.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use actix_web::dev::{Payload, RequestHead};
use actix_web::http::StatusCode;
use actix_web::http::header::{AUTHORIZATION, AsHeaderName, CONTENT_LENGTH, CONTENT_TYPE, X_FORWARDED_FOR};
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use ipnet::IpNet;

/// For the OAuth endpoints and the pages.
pub const MAX_FORM_BYTES: usize = 64 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the request body is over {0} bytes")]
    TooLarge(usize),
    #[error("the request body did not arrive whole within {} seconds", BODY_TIMEOUT.as_secs())]
    Incomplete,
}

impl BodyError {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Incomplete => StatusCode::REQUEST_TIMEOUT,
        }
    }
}

pub fn header(head: &RequestHead, name: impl AsHeaderName) -> Option<&str> {
    head.headers.get(name)?.to_str().ok()
}

/// Whatever its parameters.
pub fn has_content_type(head: &RequestHead, essence: &str) -> bool {
    header(head, CONTENT_TYPE)
        .and_then(|value| value.split(';').next())
        .is_some_and(|given| given.trim().eq_ignore_ascii_case(essence))
}

/// What follows a scheme in the `Authorization` header.
pub fn authorization<'a>(head: &'a RequestHead, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = header(head, AUTHORIZATION)?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then_some(credentials.trim())
}

/// Refuses as soon as the body is declared or counted to be too large.
pub async fn read_body(head: &RequestHead, mut payload: Payload, most: usize) -> Result<Bytes, BodyError> {
    let declared = header(head, CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    if declared.is_some_and(|length| length > most) {
        return Err(BodyError::TooLarge(most));
    }
    let read = async {
        let mut body = BytesMut::new();
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| BodyError::Incomplete)?;
            if body.is_empty() && Some(chunk.len()) == declared {
                return Ok(chunk);
            }
            if body.len() + chunk.len() > most {
                return Err(BodyError::TooLarge(most));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    };
    tokio::time::timeout(BODY_TIMEOUT, read).await.unwrap_or(Err(BodyError::Incomplete))
}

/// The peer's address, or from a trusted proxy, the last that `X-Forwarded-For` gives outside those proxies.
pub fn caller_address(head: &RequestHead, trusted_proxies: &[IpNet]) -> IpAddr {
    let forwarded =
        head.headers.get_all(X_FORWARDED_FOR).flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    let mut hops: Vec<&[u8]> = forwarded.collect();
    let mut address = head.peer_addr.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical());
    while trusted_proxies.iter().any(|range| range.contains(&address))
        && let Some(hop) = hops.pop().and_then(parse_hop)
    {
        address = hop.to_canonical();
    }
    address
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
}

/// A query or a form. An empty parameter is an absent one (RFC 6749 §3.1).
#[derive(Default)]
pub struct Params(Vec<(String, String)>);

#[derive(Debug, thiserror::Error)]
pub enum ParamError {
    #[error("{0} is required")]
    Missing(&'static str),
    #[error("{0} must be sent only once")]
    Repeated(&'static str),
    #[error("{0} must not hold a NUL character")]
    Malformed(&'static str),
}

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn optional(&self, name: &'static str) -> Result<Option<&str>, ParamError> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(ParamError::Repeated(name)),
            // PostgreSQL cannot store or compare one.
            (Some(value), None) if value.contains('\0') => Err(ParamError::Malformed(name)),
            (value, None) => Ok(value),
        }
    }

    pub fn required(&self, name: &'static str) -> Result<&str, ParamError> {
        self.optional(name)?.ok_or(ParamError::Missing(name))
    }
}
