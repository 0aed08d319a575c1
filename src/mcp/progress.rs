//! A slow call's reply as a stream: progress while it waits, then the result.
//!
//! The stream owns the call. When the client closes it, the call is dropped.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use bytes::Bytes;
use futures_util::{FutureExt, stream};
use tokio::sync::Notify;
use tracing::Instrument;

use super::call;
use super::error::McpError;
use super::result::json_response;
use super::version::Version;
use crate::auth::Caller;
use crate::domain::Time;
use crate::tools::{Gateway, RegisteredTool};

const INTERVAL: Duration = Duration::from_secs(2);

pub struct Streamed {
    gateway: Arc<Gateway>,
    caller: Caller,
    tool: &'static str,
    arguments: String,
    id: String,
    token: String,
    version: Version,
}

impl Streamed {
    pub fn new(
        gateway: &Arc<Gateway>,
        caller: &Caller,
        tool: &RegisteredTool,
        arguments: &str,
        id: &str,
        token: &str,
        version: Version,
    ) -> Self {
        Self {
            gateway: gateway.clone(),
            caller: caller.clone(),
            tool: tool.about.name,
            arguments: arguments.into(),
            id: id.into(),
            token: token.into(),
            version,
        }
    }

    /// A call that ends before its long wait gets a plain reply, so that a refusal keeps its HTTP status.
    pub async fn respond(self, now: Time) -> Result<HttpResponse, McpError> {
        let waiting = Arc::new(Notify::new());
        let id = self.id.clone();
        let token = self.token.clone();
        let mut call = self.call(now, waiting.clone()).in_current_span().boxed_local();
        tokio::select! {
            biased;
            reply = &mut call => return Ok(json_response(StatusCode::OK, reply?)),
            () = waiting.notified() => {}
        }
        let start = Some((call, tokio::time::interval(INTERVAL), 1, id, token));
        let events = stream::unfold(start, async |state| {
            let (mut call, mut ticks, progress, id, token) = state?;
            Some(tokio::select! {
                biased;
                _ = ticks.tick() => {
                    let sent = event(notification(&token, progress).as_bytes());
                    (sent, Some((call, ticks, progress + 1, id, token)))
                }
                reply = &mut call => {
                    let reply = reply.unwrap_or_else(|error| error.into_message(Some(&id)));
                    (event(&reply), None)
                }
            })
        });
        let mut response = HttpResponse::Ok();
        response.insert_header(("x-accel-buffering", "no")).insert_header(("cache-control", "no-store"));
        Ok(response.content_type("text/event-stream").streaming(events))
    }

    async fn call(self, now: Time, waiting: Arc<Notify>) -> Result<Vec<u8>, McpError> {
        let tool = self.gateway.find(&self.caller, self.tool).ok_or(McpError::NoSuchTool)?;
        let outcome = self.gateway.call(&self.caller, tool, &self.arguments, now, Some(waiting)).await;
        Ok(call::result_of(outcome, &self.caller, tool)?.into_message(&self.id, self.version))
    }
}

fn notification(token: &str, progress: u32) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","method":"notifications/progress","params":{{"progressToken":{token},"progress":{progress}}}}}"#
    )
}

fn event(message: &[u8]) -> Result<Bytes, Infallible> {
    Ok([b"data: ", message, b"\n\n"].concat().into())
}
