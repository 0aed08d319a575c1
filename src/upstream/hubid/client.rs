use std::sync::Arc;

use http::header::{AUTHORIZATION, HeaderName, HeaderValue};

use super::request::{Auth, Request};
use crate::config::HubidApp;
use crate::domain::ToolError;
use crate::secrets::Secret;
use crate::upstream::base::Base;
use crate::upstream::reply::{Asked, interpret};
use crate::upstream::transport::{Outgoing, secret_header};
use crate::upstream::{Cause, Failure, Http, Lenient, Reply, Service};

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
    pub(super) http: Arc<Http>,
    pub(super) base: Base,
    pub(super) client_id: String,
    public_key: HeaderValue,
    private_key: HeaderValue,
}

impl Client {
    pub fn new(http: Arc<Http>, app: &HubidApp) -> Result<Self, http::Error> {
        Ok(Self {
            http,
            base: Base::new(&app.url)?,
            client_id: app.client_id.clone(),
            public_key: secret_header(app.public_key.expose())?,
            private_key: secret_header(app.private_key.expose())?,
        })
    }

    /// Sends a request once.
    pub async fn send<T: Lenient>(&self, request: &Request<T>, jwt: Option<&Jwt>) -> Result<Reply<T>, Failure> {
        let exchange = async {
            let response = self.http.exchange(self.prepare(request, jwt)?).await?;
            let asked = Asked {
                service: Service::HubId,
                as_caller: !matches!(request.auth, Auth::Public),
                mandala: matches!(request.auth, Auth::Mandala(_)),
                secrets: &[self.private_key.as_bytes(), jwt.map(Jwt::bytes).unwrap_or_default()],
            };
            interpret(&response, &asked)
        };
        exchange.await.map_err(|cause| self.http.failed(Service::HubId, cause, request.is_write()))
    }

    /// The data that a read must have.
    pub fn data<T: Lenient>(&self, reply: Reply<T>) -> Result<T, ToolError> {
        reply.into_data().map_err(|_| self.unexpected_shape(false))?.ok_or_else(ToolError::not_found)
    }

    pub fn unexpected_shape(&self, was_write: bool) -> Failure {
        self.http.failed(Service::HubId, Cause::UnexpectedShape, was_write)
    }

    fn prepare<T>(&self, request: &Request<T>, jwt: Option<&Jwt>) -> Result<Outgoing, Cause> {
        let mut prepared = self.base.request(request.method.clone(), &request.target, request.body.clone())?;
        let headers = prepared.headers_mut();
        match &request.auth {
            Auth::Caller => headers.insert(PRIVATE_KEY, self.private_key.clone()),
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
