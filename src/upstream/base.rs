use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HOST, USER_AGENT};
use http::uri::{Authority, Scheme};
use http::{HeaderMap, HeaderValue, Method, Uri};
use url::{Position, Url};

use super::Cause;
use super::target::Target;
use super::transport::{AGENT, Outgoing};

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// A service's URL, taken apart once so that no request parses it again.
pub struct Base {
    scheme: Scheme,
    authority: Authority,
    host: HeaderValue,
    /// Any path that the URL has.
    prefix: String,
}

impl Base {
    pub fn new(url: &Url) -> Result<Self, http::Error> {
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        Ok(Self {
            scheme: url.scheme().parse()?,
            authority: authority.parse()?,
            host: authority.parse()?,
            prefix: url.path().trim_end_matches('/').into(),
        })
    }

    pub fn uri(&self, target: &Target) -> Result<Uri, Cause> {
        let uri = Uri::builder().scheme(self.scheme.clone()).authority(self.authority.clone());
        // Only its length can be wrong, since a caller's text is encoded.
        let too_long = || Cause::Refused { status: 414, reason: "the text is too long to ask for".into() };
        uri.path_and_query([&self.prefix, target.as_str()].concat()).build().map_err(|_| too_long())
    }

    pub fn get(&self, path: &str) -> Result<Outgoing, Cause> {
        self.request(Method::GET, &Target::new(path), None)
    }

    /// A request for JSON, with a body of JSON if it has one.
    pub fn request(&self, method: Method, target: &Target, body: Option<Bytes>) -> Result<Outgoing, Cause> {
        let mut headers = HeaderMap::with_capacity(6);
        headers.insert(HOST, self.host.clone());
        headers.insert(USER_AGENT, HeaderValue::from_static(AGENT));
        headers.insert(ACCEPT, JSON);
        if body.is_some() {
            headers.insert(CONTENT_TYPE, JSON);
        } else if method != Method::GET {
            // Some load balancers refuse a PUT without it.
            headers.insert(CONTENT_LENGTH, 0.into());
        }
        let mut request = Outgoing::new(body.unwrap_or_default().into());
        *request.method_mut() = method;
        *request.uri_mut() = self.uri(target)?;
        *request.headers_mut() = headers;
        Ok(request)
    }
}
