//! One request, from its bearer token to its reply. The first check that fails decides, and nothing runs.

use std::sync::Arc;

use actix_web::HttpResponse;
use actix_web::dev::{Payload, RequestHead};
use actix_web::http::{Method, StatusCode};

use super::error::McpError;
use super::headers;
use super::message::{self, Body, Message};
use super::methods::{self, Action};
use super::progress;
use super::reply::{self, Greetings};
use super::version::Version;
use crate::auth::credentials::Caller;
use crate::auth::limits::Limit;
use crate::domain::Time;
use crate::http::request::{authorization, has_content_type, read_body};
use crate::tools::{Gateway, Kind};

pub struct Endpoint {
    gateway: Arc<Gateway>,
    greetings: Greetings,
}

impl Endpoint {
    pub fn new(gateway: Gateway) -> Self {
        Self { gateway: gateway.into(), greetings: Greetings::new() }
    }

    pub async fn serve(&self, head: &RequestHead, payload: Payload) -> HttpResponse {
        let cx = &self.gateway.sessions.cx;
        let now = cx.now();
        let (caller, body) = match self.receive(head, payload, now).await {
            Ok(received) => received,
            Err(refusal) => return refusal.into_response(&cx.settings, None),
        };
        let (id, answer) = match message::parse(&body) {
            Ok(Body::One(message)) => (message.id, self.answer(head, &caller, &message, now).await),
            Ok(Body::Batch(messages)) => (None, Box::pin(self.answer_batch(head, &caller, &messages, now)).await),
            Err((id, refusal)) => (id, Err(refusal)),
        };
        answer.unwrap_or_else(|refusal| refusal.into_response(&cx.settings, id))
    }

    async fn receive(
        &self,
        head: &RequestHead,
        payload: Payload,
        now: Time,
    ) -> Result<(Caller, bytes::Bytes), McpError> {
        let sessions = &self.gateway.sessions;
        let caller = sessions.admit(authorization(head, "Bearer").ok_or(McpError::NoToken)?, now).await?;
        self.count_request(&caller, now)?;
        if head.method != Method::POST {
            return Err(McpError::NotPost);
        }
        if !headers::accepts(head, "application", "json") {
            return Err(McpError::NotAcceptable);
        }
        if !has_content_type(head, "application/json") {
            return Err(McpError::NotJsonType);
        }
        Ok((caller, read_body(head, payload, sessions.cx.settings.max_request_bytes).await?))
    }

    fn count_request(&self, caller: &Caller, now: Time) -> Result<(), McpError> {
        Ok(self.gateway.limiter.take(Limit::Requests.of_connection(caller.session.id), now)?)
    }

    async fn answer(
        &self,
        head: &RequestHead,
        caller: &Caller,
        message: &Message<'_>,
        now: Time,
    ) -> Result<HttpResponse, McpError> {
        let version = Version::of(head, message)?;
        let Some(id) = message.id else { return Ok(HttpResponse::new(StatusCode::ACCEPTED)) };
        let action = methods::resolve(&self.gateway, head, caller, message, version)?;
        if let (Action::Call { tool, arguments }, Some(token)) = (&action, message.progress_token())
            && tool.about.streams
            && headers::accepts(head, "text", "event-stream")
        {
            let call = progress::Streamed::new(&self.gateway, caller, tool, arguments, id, token, version);
            return Box::pin(call.respond(now)).await;
        }
        Ok(reply::json(StatusCode::OK, self.act(caller, id, action, version, now).await?))
    }

    /// Every message is checked before any runs. Once a write has run, a later failure is that message's own reply
    /// and not the batch's, so that the write's result is not lost.
    async fn answer_batch(
        &self,
        head: &RequestHead,
        caller: &Caller,
        messages: &[Message<'_>],
        now: Time,
    ) -> Result<HttpResponse, McpError> {
        let batchable = |message: &Message| {
            matches!(Version::of(head, message), Ok(Version::OLDEST)) && message.method != "initialize"
        };
        if !messages.iter().all(batchable) {
            return Err(McpError::Invalid("only MCP 2025-03-26 has batches, and initialize cannot be in one"));
        }
        messages.iter().skip(1).try_for_each(|_| self.count_request(caller, now))?;
        let mut steps = Vec::new();
        for (id, message) in messages.iter().filter_map(|message| Some((message.id?, message))) {
            match methods::resolve(&self.gateway, head, caller, message, Version::OLDEST) {
                Err(refusal @ McpError::MissingScope(_)) => return Err(refusal),
                action => steps.push((id, action)),
            }
        }
        let (mut replies, mut wrote) = (Vec::new(), false);
        for (id, action) in steps {
            let is_write = matches!(&action, Ok(Action::Call { tool, .. }) if tool.about.kind != Kind::Read);
            let reply = async { self.act(caller, id, action?, Version::OLDEST, self.gateway.sessions.cx.now()).await };
            match reply.await {
                Err(refusal @ (McpError::DeadToken | McpError::Unavailable)) if !wrote => return Err(refusal),
                reply => replies.push(reply.unwrap_or_else(|refusal| refusal.into_message(Some(id)))),
            }
            wrote |= is_write;
        }
        Ok(match replies.is_empty() {
            true => HttpResponse::new(StatusCode::ACCEPTED),
            false => reply::json(StatusCode::OK, [b"[", &replies.join(&b',')[..], b"]"].concat()),
        })
    }

    async fn act(
        &self,
        caller: &Caller,
        id: &str,
        action: Action<'_>,
        version: Version,
        now: Time,
    ) -> Result<Vec<u8>, McpError> {
        Ok(match action {
            Action::Ping => reply::whole(id, "{}"),
            Action::Initialize(agreed) => reply::whole(id, self.greetings.initialize(agreed)),
            Action::Discover => reply::whole(id, &self.greetings.discover),
            Action::List => reply::list(id, self.gateway.list(caller), version),
            Action::Call { tool, arguments } => {
                let result = self.gateway.call(caller, tool, arguments, now, None).await;
                reply::call(id, result, version).map_err(|error| McpError::of_call(error, caller, tool))?
            }
        })
    }
}
