use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::actions::NAMING_PATIENCE;
use crate::auth::limits::{Limit, Limiter};
use crate::auth::{Auth, Session};
use crate::context::Context;
use crate::domain::{Principal, Scope, Scopes, Time, ToolError};
use crate::upstream::hubid::Request;
use crate::upstream::hubid::lookups::Record;
use crate::upstream::{Lenient, Market};

/// What every call in this process shares.
pub(super) struct Shared {
    pub auth: Arc<Auth>,
    pub limiter: Arc<Limiter>,
    /// The scopes of every tool, even one that the settings leave off.
    pub scopes_by_tool: HashMap<&'static str, Scopes>,
    /// The tools that the settings leave on.
    pub served: HashSet<&'static str>,
}

/// Whether a caller could call a tool just now.
#[derive(PartialEq)]
pub(super) enum Access {
    Open,
    NotGranted,
    SwitchedOff,
}

/// One call of a tool: who makes it, and the way to read HubID in their name.
pub struct Call {
    pub(super) shared: Arc<Shared>,
    pub(super) session: Arc<Session>,
    pub(super) scopes: Scopes,
    pub(super) waiting: Option<Arc<Notify>>,
}

impl Call {
    /// Whom the call acts for.
    pub fn principal(&self) -> Principal {
        self.session.principal
    }

    /// Whether the caller holds a scope. A result must hold nothing that belongs to one which it lacks.
    pub fn has_scope(&self, scope: Scope) -> bool {
        self.scopes.contains(scope)
    }

    /// Reads from HubID as the caller: `["user", "7"]` gives the `data` of `GET /user/7`. Each segment is encoded.
    pub async fn hubid_get<T: DeserializeOwned>(&self, segments: &[&str]) -> Result<T, ToolError> {
        self.hubid_get_with_query(segments, &[]).await
    }

    /// As [`Self::hubid_get`], with a query. Each name and value is encoded.
    pub async fn hubid_get_with_query<T: DeserializeOwned>(
        &self,
        segments: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, ToolError> {
        let request = Request::get_segments(segments).ok_or_else(ToolError::not_found)?;
        let request = query.iter().fold(request, |request, (name, value)| request.query(name, Some(value)));
        let Market(json) = self.read(request).await?;
        serde_json::from_str(json.get()).map_err(|_| self.unreadable())
    }

    pub(super) fn auth(&self) -> &Auth {
        &self.shared.auth
    }

    pub(super) fn cx(&self) -> &Context {
        &self.shared.auth.cx
    }

    /// A result that gathers another tool's data asks this, so that it goes round neither a scope nor a kill switch.
    pub(super) fn access_to(&self, tool: &str) -> Access {
        let Shared { scopes_by_tool, served, auth, .. } = &*self.shared;
        if scopes_by_tool.get(tool).is_none_or(|scopes| (*scopes & self.scopes).is_empty()) {
            Access::NotGranted
        } else if !served.contains(tool) || auth.kill_switches.is_off(tool) {
            Access::SwitchedOff
        } else {
            Access::Open
        }
    }

    /// Counts one read against the connection's limit. The pipeline counts the first.
    pub(super) fn count_read(&self, now: Time) -> Result<(), ToolError> {
        Ok(self.shared.limiter.take(Limit::Reads.of_connection(self.session.id), now)?)
    }

    pub(super) async fn read<T: Lenient>(&self, request: Request<T>) -> Result<T, ToolError> {
        if request.is_write() {
            return Err(ToolError::internal("a write was made as a read"));
        }
        self.cx().upstream.hubid.data(self.auth().credentials.ask(&self.session, &request).await?)
    }

    /// A look-up that only puts a name to a number for the guardian, so the write goes on without it.
    pub(super) async fn read_if_quick(&self, request: Request<Record>) -> Option<Record> {
        timeout(NAMING_PATIENCE, self.read(request)).await.ok()?.ok()
    }

    /// HubID's reply to a read has a shape that we do not know.
    pub(super) fn unreadable(&self) -> ToolError {
        self.cx().upstream.hubid.unexpected_shape(false).into()
    }

    /// Says that the long wait begins, so that a client which asked for progress is sent some.
    pub(super) fn begin_waiting(&self) {
        if let Some(waiting) = &self.waiting {
            waiting.notify_one();
        }
    }
}
