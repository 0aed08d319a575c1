use std::marker::PhantomData;
use std::time::Duration;

use bytes::Bytes;
use http::Method;
use serde::Serialize;

use super::paging::Paging;
use crate::domain::Id;
use crate::upstream::target::Target;

/// Which credentials go with a request.
pub(super) enum Auth {
    /// Our private key and the caller's JWT.
    Caller,
    /// Both our keys and an agent's JWT.
    BothKeys,
    /// Our public key alone.
    Public,
    /// Our public key and the JWT to be renewed.
    Renewal,
    /// An agent's JWT alone, with an idempotency key.
    Mandala(String),
    /// Nothing: the body holds an agent's key.
    AgentKey,
}

/// A request whose reply's data is a `T`. It holds no credential, so it can be sent again with a new one.
pub struct Request<T> {
    pub(super) method: Method,
    pub(super) target: Target,
    pub(super) body: Option<Bytes>,
    pub(super) auth: Auth,
    pub(super) timeout: Option<Duration>,
    data: PhantomData<fn() -> T>,
}

impl<T> Request<T> {
    pub fn to(method: Method, target: Target) -> Self {
        Self { method, target, body: None, auth: Auth::Caller, timeout: None, data: PhantomData }
    }

    /// Gives nothing if a segment would change the route.
    pub fn get_segments(segments: &[&str]) -> Option<Self> {
        let target = segments.iter().try_fold(Target::new(""), |target, segment| target.segment(segment))?;
        Some(Self::to(Method::GET, target))
    }

    pub fn get(path: impl Into<String>) -> Self {
        Self::to(Method::GET, Target::new(path))
    }

    pub fn bodiless(method: Method, path: impl Into<String>) -> Self {
        Self::to(method, Target::new(path))
    }

    pub fn with_body(method: Method, path: impl Into<String>, body: &impl Serialize) -> Self {
        Self { body: serde_json::to_vec(body).ok().map(Bytes::from), ..Self::to(method, Target::new(path)) }
    }

    pub fn query(self, name: &str, value: Option<impl std::fmt::Display>) -> Self {
        Self { target: self.target.query(name, value), ..self }
    }

    pub fn paged(self, paging: Paging) -> Self {
        self.query("offset", paging.offset).query("limit", paging.limit)
    }

    pub(super) fn with(self, auth: Auth) -> Self {
        Self { auth, ..self }
    }

    /// Waits this long for the reply, in place of `UPSTREAM_TIMEOUT_SECONDS`.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Mandala is known to take only UUIDs as keys, and may remember one for ever. An action's id is both.
    pub(super) fn through_mandala(self, action: Id) -> Self {
        self.with(Auth::Mandala(action.to_string()))
    }

    pub fn needs_jwt(&self) -> bool {
        !matches!(self.auth, Auth::Public | Auth::AgentKey)
    }

    /// Whether it acts for the caller, so that a lost reply leaves the outcome unknown.
    pub fn is_write(&self) -> bool {
        self.method != Method::GET && matches!(self.auth, Auth::Caller | Auth::Mandala(_))
    }
}
