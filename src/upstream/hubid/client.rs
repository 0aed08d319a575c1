//! Sends a [`Request`] to HubID with the credentials that its route takes.

use std::sync::Arc;

use http::header::{AUTHORIZATION, HeaderName, HeaderValue, InvalidHeaderValue};

use super::people;
use super::request::{Auth, Request};
use crate::config::HubidApp;
use crate::domain::ToolError;
use crate::secrets::Secret;
use crate::upstream::base::Base;
use crate::upstream::classify::{self, Asked, Route};
use crate::upstream::health::Health;
use crate::upstream::response::Response;
use crate::upstream::transport::secret_header;
use crate::upstream::{Cause, Failure, Http, Lenient, Reply};

const PRIVATE_KEY: HeaderName = HeaderName::from_static("private-key");
const PUBLIC_KEY: HeaderName = HeaderName::from_static("public-key");
const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// A HubID JWT, ready to be sent. `Debug` hides it.
#[derive(Clone, Debug)]
pub struct Jwt(HeaderValue);

impl Jwt {
    const SCHEME: &str = "Bearer ";

    pub fn new(token: &Secret) -> Option<Self> {
        let visible = token.expose().bytes().all(|byte| byte.is_ascii_graphic());
        secret_header(&[Self::SCHEME, token.expose()].concat()).ok().filter(|_| visible).map(Self)
    }

    pub fn expose(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap_or_default()
    }

    fn bytes(&self) -> &[u8] {
        self.0.as_bytes().get(Self::SCHEME.len()..).unwrap_or_default()
    }
}

pub struct Client {
    http: Arc<Http>,
    health: Health,
    pub(super) base: Base,
    pub(super) client_id: String,
    public_key: HeaderValue,
    private_key: HeaderValue,
}

impl Client {
    pub(in crate::upstream) fn new(
        http: Arc<Http>,
        health: Health,
        app: &HubidApp,
    ) -> Result<Self, InvalidHeaderValue> {
        Ok(Self {
            http,
            health,
            base: Base::new(&app.url),
            client_id: app.client_id.clone(),
            public_key: secret_header(app.public_key.expose())?,
            private_key: secret_header(app.private_key.expose())?,
        })
    }

    /// Sends a request once. During an outage, a write does not leave.
    pub async fn send<T: Lenient>(&self, request: &Request<T>, jwt: Option<&Jwt>) -> Result<Reply<T>, Failure> {
        if request.is_write() {
            let read = async { self.health.record(self.exchange(&people::me(), jwt).await, false) };
            Box::pin(self.admit_write(read)).await?;
        }
        self.health.record(self.exchange(request, jwt).await, request.is_write())
    }

    /// Fails if HubID has been failing, and `read`, which is only then made, fails too.
    pub async fn admit_write(&self, read: impl Future) -> Result<(), Failure> {
        self.health.admit_write(read).await
    }

    /// The data that a read must have.
    pub fn data<T: Lenient>(&self, reply: Reply<T>) -> Result<T, ToolError> {
        reply.into_data().map_err(|_| self.unexpected_shape(false))?.ok_or_else(ToolError::not_found)
    }

    pub fn unexpected_shape(&self, was_write: bool) -> Failure {
        self.health.failed(Cause::UnexpectedShape, was_write)
    }

    async fn exchange<T: Lenient>(&self, request: &Request<T>, jwt: Option<&Jwt>) -> Result<Reply<T>, Cause> {
        let prepared = self.prepare(request, jwt)?;
        let timeout = request.timeout.unwrap_or(self.http.timeout);
        if matches!(request.auth, Auth::Public) {
            let response = Box::pin(self.http.fetch_public(prepared, timeout)).await?;
            self.judge(request, jwt, &response)
        } else {
            self.judge(request, jwt, &self.http.exchange(prepared, timeout).await?)
        }
    }

    fn judge<T: Lenient>(
        &self,
        request: &Request<T>,
        jwt: Option<&Jwt>,
        response: &Response,
    ) -> Result<Reply<T>, Cause> {
        let route = match request.auth {
            Auth::Caller | Auth::BothKeys => Route::Caller,
            Auth::Public => Route::Public,
            Auth::Mandala(_) => Route::Mandala,
            Auth::Renewal | Auth::AgentKey => Route::Token,
        };
        let asked = Asked {
            has_effect: request.is_write() || matches!(request.auth, Auth::Renewal),
            secrets: &[self.private_key.as_bytes(), jwt.map(Jwt::bytes).unwrap_or_default()],
        };
        classify::hubid(response, route, asked).into_result()
    }

    fn prepare<T>(&self, request: &Request<T>, jwt: Option<&Jwt>) -> Result<reqwest::Request, Cause> {
        let mut prepared = self.base.request(request.method.clone(), &request.target, request.body.clone())?;
        let headers = prepared.headers_mut();
        match &request.auth {
            Auth::Caller => headers.insert(PRIVATE_KEY, self.private_key.clone()),
            Auth::BothKeys => {
                headers.insert(PRIVATE_KEY, self.private_key.clone());
                headers.insert(PUBLIC_KEY, self.public_key.clone())
            }
            Auth::Public | Auth::Renewal => headers.insert(PUBLIC_KEY, self.public_key.clone()),
            Auth::Mandala(key) => headers.insert(IDEMPOTENCY_KEY, secret_header(key)?),
            Auth::AgentKey => None,
        };
        if let Some(Jwt(bearer)) = jwt.filter(|_| request.needs_jwt()) {
            headers.insert(AUTHORIZATION, bearer.clone());
        }
        Ok(prepared)
    }
}
