//! A request, as tests and handlers read it.

use std::collections::BTreeMap;
use std::str::FromStr;

use actix_web::HttpRequest;
use percent_encoding::percent_decode_str;
use rust_decimal::Decimal;
use serde_json::Value;
use url::form_urlencoded;

use super::replies::Reply;
use crate::domain::Time;

/// A request that reached the sandbox.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// In upper case.
    pub method: String,
    /// As sent, still percent-encoded.
    pub path: String,
    /// The decoded query parameters.
    pub query: BTreeMap<String, String>,
    /// The headers, with names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The body's text.
    pub body: String,
    /// The body, parsed; null if it is not JSON.
    pub json: Value,
    /// The HubID that its JWT, agent key or `X-Pay-User` names, even if it was then refused.
    pub caller: Option<u64>,
    /// Whether the connection closed while the reply was still awaited.
    pub hung_up: bool,
}

impl Request {
    pub(super) fn matches(&self, route: &str) -> bool {
        route == "*" || self.capture(route).is_some()
    }

    /// If this is a request to `route`: the segments that its placeholders stand for.
    fn capture(&self, route: &str) -> Option<Vec<&str>> {
        let pattern = route.strip_prefix(&self.method)?.strip_prefix(' ')?;
        let mut segments = self.path.split('/');
        let mut captured = Vec::new();
        for expected in pattern.split('/') {
            let segment = segments.next()?;
            match expected {
                "{id}" if segment.parse::<u64>().is_err() => return None,
                _ if expected.starts_with('{') && !segment.is_empty() => captured.push(segment),
                _ if expected != segment => return None,
                _ => {}
            }
        }
        segments.next().is_none().then_some(captured)
    }
}

pub struct Call {
    pub request: Request,
    /// The path and query as sent.
    pub target: String,
    /// The route that it follows.
    pub route: &'static str,
    /// The decoded segment that the route's last placeholder stands for.
    pub segment: String,
    pub now: Time,
    id: u64,
}

impl Call {
    pub fn new(http: &HttpRequest, body: &[u8], now: Time) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let request = Request {
            method: http.method().to_string(),
            path: http.uri().path().into(),
            query: form_urlencoded::parse(http.query_string().as_bytes()).into_owned().collect(),
            headers: http.headers().iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect(),
            body: text(body),
            json: serde_json::from_slice(body).unwrap_or_default(),
            caller: None,
            hung_up: false,
        };
        Self::of(request, http.uri().to_string(), now)
    }

    pub fn of(request: Request, target: String, now: Time) -> Self {
        Self { request, target, route: "", segment: String::new(), now, id: 0 }
    }

    /// Whether this is a call to `route`. If so, its placeholders are filled in.
    pub fn follow(&mut self, route: &'static str) -> bool {
        let Some(segments) = self.request.capture(route) else { return false };
        self.route = route;
        self.id = segments.first().and_then(|id| id.parse().ok()).unwrap_or(0);
        self.segment = percent_decode_str(segments.last().unwrap_or(&"")).decode_utf8_lossy().into_owned();
        true
    }

    /// The caller's HubID; 0, which is nobody's, on a public route.
    pub fn me(&self) -> u64 {
        self.request.caller.unwrap_or(0)
    }

    /// The first id in the path; 0 if there is none.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.request.headers.get(name).map(String::as_str)
    }

    pub fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.request.query.get(name).map(String::as_str)
    }

    /// A parameter that is a whole number, if it is given.
    pub fn query_number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Reply> {
        self.query(name).map(str::parse).transpose().map_err(|_| Reply::malformed(name, "must be a whole number"))
    }

    /// Whether `text` passes the query's filter of this name, which it does if there is none.
    pub fn admits(&self, filter: &str, text: &str) -> bool {
        self.query(filter).is_none_or(|wanted| text.to_lowercase().contains(&wanted.to_lowercase()))
    }

    /// A field of the body; null if absent.
    pub fn field(&self, name: &str) -> &Value {
        &self.request.json[name]
    }

    /// A text field that the route requires.
    pub fn text(&self, name: &str) -> Result<&str, Reply> {
        let text = self.field(name).as_str().filter(|text| !text.is_empty());
        text.ok_or_else(|| Reply::malformed(name, "is required, as text"))
    }

    /// An id field that the route requires.
    pub fn number(&self, name: &str) -> Result<u64, Reply> {
        self.field(name).as_u64().ok_or_else(|| Reply::malformed(name, "is required, as a whole number"))
    }
}

/// A positive amount with at most two decimal places, in hundredths.
pub fn hundredths(text: &str) -> Option<i64> {
    let scaled = Decimal::from_str_exact(text).ok()?.checked_mul(Decimal::ONE_HUNDRED)?;
    i64::try_from(scaled).ok().filter(|&whole| whole > 0 && scaled.is_integer())
}
