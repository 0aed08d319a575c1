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

pub struct Base(Url);

impl Base {
    pub fn new(url: &Url) -> Self {
        Self(url.clone())
    }

    /// Built on the parsed URL, since parsing its host again would cost a thirtieth of a tool call.
    pub fn url(&self, target: &Target) -> Result<Url, Cause> {
        let target = target.as_str();
        if self.0.as_str().len() + target.len() > MAX_URL_BYTES {
            return Err(Cause::Refused { status: 414, reason: "the text is too long to ask for".into() });
        }
        let (path, query) = target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
        let mut url = self.0.clone();
        url.set_path(&[self.0.path().trim_end_matches('/'), path].concat());
        url.set_query(query);
        Ok(url)
    }

    pub fn get(&self, path: &str) -> Result<Request, Cause> {
        self.request(Method::GET, &Target::new(path), None)
    }

    /// A request for JSON, with a body of JSON if it has one.
    pub fn request(&self, method: Method, target: &Target, body: Option<Bytes>) -> Result<Request, Cause> {
        let is_get = method == Method::GET;
        let mut request = Request::new(method, self.url(target)?);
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
