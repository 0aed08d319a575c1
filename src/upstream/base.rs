//! A service's URL, and the requests that are made from it.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, Method};
use reqwest::Request;
use url::Url;

use super::failure::Cause;
use super::target::Target;

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");
/// Just under the longest URL that can be sent.
const MAX_URL_BYTES: usize = 65_000;

pub struct Base {
    /// With no slash at its end.
    url: String,
}

impl Base {
    pub fn new(url: &Url) -> Self {
        Self { url: url.as_str().trim_end_matches('/').into() }
    }

    pub fn uri(&self, target: &Target) -> Result<Url, Cause> {
        let url = [&self.url, target.as_str()].concat();
        if url.len() > MAX_URL_BYTES {
            return Err(Cause::Refused { status: 414, reason: "the text is too long to ask for".into() });
        }
        Url::parse(&url).map_err(|error| Cause::Unreached(error.to_string()))
    }

    pub fn get(&self, path: &str) -> Result<Request, Cause> {
        self.request(Method::GET, &Target::new(path), None)
    }

    /// A request for JSON, with a body of JSON if it has one.
    pub fn request(&self, method: Method, target: &Target, body: Option<Bytes>) -> Result<Request, Cause> {
        let is_get = method == Method::GET;
        let mut request = Request::new(method, self.uri(target)?);
        let headers = request.headers_mut();
        headers.insert(ACCEPT, JSON);
        if body.is_some() {
            headers.insert(CONTENT_TYPE, JSON);
        } else if !is_get {
            // Some load balancers refuse a PUT without it.
            headers.insert(CONTENT_LENGTH, 0.into());
        }
        *request.body_mut() = body.map(Into::into);
        Ok(request)
    }
}
