use std::sync::Arc;

use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use crate::auth::credentials::{Session, Sessions};
use crate::context::Context;
use crate::domain::{Principal, ToolError};
use crate::upstream::hubid::Request;
use crate::upstream::{Lenient, Market};

/// One call of a tool: who makes it, and the way to HubID in their name.
pub struct Call {
    pub(super) sessions: Arc<Sessions>,
    pub(super) session: Arc<Session>,
    pub(super) key: Option<String>,
    /// Whether the pipeline has this call on the write path.
    pub(super) may_write: bool,
    pub(super) waiting: Option<Arc<Notify>>,
}

impl Call {
    /// Whom the call acts for.
    pub fn principal(&self) -> Principal {
        self.session.principal
    }

    /// Reads from HubID as the caller: `["user", "7"]` gives the `data` of `GET /user/7`. Each segment is encoded.
    pub async fn hubid_get<T: DeserializeOwned>(&self, segments: &[&str]) -> Result<T, ToolError> {
        let Market(json) = self.read(Request::get_segments(segments).ok_or_else(ToolError::not_found)?).await?;
        serde_json::from_str(json.get()).map_err(|_| self.cx().upstream.hubid.unexpected_shape(false).into())
    }

    pub(super) fn cx(&self) -> &Context {
        &self.sessions.cx
    }

    pub(super) async fn read<T: Lenient>(&self, request: Request<T>) -> Result<T, ToolError> {
        if request.is_write() {
            return Err(ToolError::internal("a write was made as a read"));
        }
        self.cx().upstream.hubid.data(self.sessions.ask(&self.session, &request).await?)
    }

    /// A write is done once HubID says so, whether or not the reply holds any data.
    pub(super) async fn write<T: Lenient + Default>(&self, request: Request<T>) -> Result<T, ToolError> {
        if !self.may_write {
            return Err(ToolError::internal("a read-only tool tried to write"));
        }
        Ok(self.sessions.ask(&self.session, &request).await?.data.found().unwrap_or_default())
    }

    /// Says that the long wait begins, so that a client which asked for progress is sent some.
    pub(super) fn begin_waiting(&self) {
        if let Some(waiting) = &self.waiting {
            waiting.notify_one();
        }
    }
}
