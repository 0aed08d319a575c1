//! The request headers that MCP gives a meaning.

use std::borrow::Cow;

use actix_web::dev::RequestHead;
use actix_web::http::Method;
use actix_web::http::header::{ACCEPT, HeaderName};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::http::request::header;

pub const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

/// The tool, prompt or resource that a modern request is for.
pub fn name(head: &RequestHead) -> Option<Cow<'_, str>> {
    let name = header(head, NAME)?;
    match name.strip_prefix("=?base64?").and_then(|name| name.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok().map(Cow::Owned),
        None => Some(name.into()),
    }
}

/// Whether someone has put the address into a browser. A client that probes with a GET names a type that it can read,
/// or none.
pub fn is_from_a_browser(head: &RequestHead) -> bool {
    let names = |media_type| header(head, ACCEPT).is_some_and(|accept| accept.contains(media_type));
    head.method == Method::GET && names("text/html") && !names("application/json") && !names("text/event-stream")
}

/// Whether `Accept` admits a media type: the most specific range that covers it decides (RFC 9110 §12.5.1).
/// actix's typed header allocates for each range, and this runs on every call.
pub fn accepts(head: &RequestHead, kind: &str, subtype: &str) -> bool {
    // What nearly every client sends.
    if header(head, ACCEPT) == Some("application/json, text/event-stream") {
        return matches!((kind, subtype), ("application", "json") | ("text", "event-stream"));
    }
    let values = head.headers.get_all(ACCEPT).filter_map(|value| value.to_str().ok());
    let mut ranges = values.flat_map(|value| value.split(',')).filter(|range| !range.trim().is_empty()).peekable();
    if ranges.peek().is_none() {
        return true;
    }
    let judged = ranges.filter_map(|range| {
        let mut parts = range.split(';').map(str::trim);
        let specificity = match parts.next()?.split_once('/')? {
            ("*", "*") => 0,
            (given, _) if !given.eq_ignore_ascii_case(kind) => return None,
            (_, "*") => 1,
            (_, given) => given.eq_ignore_ascii_case(subtype).then_some(2)?,
        };
        let quality = parts.find_map(|parameter| parameter.strip_prefix("q=")?.parse::<f32>().ok());
        Some((specificity, quality != Some(0.0)))
    });
    judged.max().is_some_and(|(_, admitted)| admitted)
}
