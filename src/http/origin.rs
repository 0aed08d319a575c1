//! Which hosts and origins are served, and what CORS they get. It is what stops DNS rebinding.

use actix_web::HttpResponse;
use actix_web::dev::RequestHead;
use actix_web::http::Method;
use actix_web::http::header::{self, HeaderMap, HeaderValue};
use serde_json::json;
use url::Url;

use crate::auth::oauth::CLIENT_PATHS;
use crate::config::Settings;
use crate::domain::is_loopback;
use crate::http::request::header;

pub struct Verdict {
    pub cors: Cors,
    /// A refusal, or the answer to a preflight.
    pub answer: Option<HttpResponse>,
}

/// The origin that may read the reply. Credentials are never allowed: a bearer token is not one.
pub struct Cors(Option<HeaderValue>);

pub fn is_mcp(path: &str) -> bool {
    matches!(path, "/mcp" | "/mcp/")
}

pub fn judge(settings: &Settings, head: &RequestHead) -> Verdict {
    let path = head.uri.path();
    let refuse = |why: &str| Verdict {
        cors: Cors(None),
        answer: Some(HttpResponse::Forbidden().json(json!({ "error": "forbidden", "error_description": why }))),
    };
    let host = header(head, header::HOST).unwrap_or_default();
    // A load balancer probes by address.
    if !is_our_host(settings, host) && !matches!(path, "/healthz" | "/readyz") {
        tracing::warn!(entry = shortened(host), "refused a Host: if it is ours, add it to ALLOWED_HOSTS");
        return refuse("this Host is not served here");
    }

    let is_preflight = head.method == Method::OPTIONS;
    let cors = match head.headers.get(header::ORIGIN) {
        _ if path.starts_with("/.well-known/") => Some(HeaderValue::from_static("*")),
        Some(origin) if is_mcp(path) || CLIENT_PATHS.contains(&path) => {
            let text = origin.to_str().unwrap_or_default();
            let listed = is_listed_origin(settings, text);
            if !listed {
                tracing::warn!(
                    entry = shortened(text),
                    "refused an Origin: to admit it, add this entry to ALLOWED_ORIGINS"
                );
            }
            if !listed && (is_mcp(path) || is_preflight) {
                return refuse("this Origin is not in the operator's ALLOWED_ORIGINS");
            }
            listed.then(|| origin.clone())
        }
        _ => None,
    };
    Verdict { answer: (is_preflight && cors.is_some()).then(|| preflight(head)), cors: Cors(cors) }
}

/// The port is ignored.
fn is_our_host(settings: &Settings, host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|c| c.is_ascii_digit()))
        .map_or(host, |(name, _)| name);
    let mut ours = settings.public_url.host_str().into_iter().chain(settings.allowed_hosts.iter().map(String::as_str));
    ours.any(|ours| ours.eq_ignore_ascii_case(name)) || is_local_use(settings, &format!("http://{name}"))
}

fn is_listed_origin(settings: &Settings, origin: &str) -> bool {
    origin == settings.issuer
        || settings.allowed_origins.iter().any(|listed| listed == origin)
        || is_local_use(settings, origin)
}

/// With a loopback `PUBLIC_URL`, every loopback name counts as ours.
fn is_local_use(settings: &Settings, origin: &str) -> bool {
    is_loopback(&settings.public_url) && !origin.contains('@') && Url::parse(origin).is_ok_and(|url| is_loopback(&url))
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(256)]
}

fn preflight(head: &RequestHead) -> HttpResponse {
    let asked = head.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    HttpResponse::NoContent()
        .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE, OPTIONS"))
        .insert_header((
            header::ACCESS_CONTROL_ALLOW_HEADERS,
            asked.unwrap_or(HeaderValue::from_static("authorization, content-type")),
        ))
        .insert_header((header::ACCESS_CONTROL_MAX_AGE, "3600"))
        .finish()
}

impl Cors {
    pub fn add_to(self, headers: &mut HeaderMap) {
        if let Some(origin) = self.0 {
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(
                header::ACCESS_CONTROL_EXPOSE_HEADERS,
                HeaderValue::from_static("WWW-Authenticate, Retry-After, X-Request-Id"),
            );
            headers.insert(header::VARY, HeaderValue::from_static("Origin"));
        }
    }
}
