//! One request, from its bearer token to its reply. The first check that fails decides, and nothing runs.

use std::sync::Arc;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::dev::{Payload, RequestHead};
use actix_web::http::header::LOCATION;
use actix_web::http::{Method, StatusCode};

use super::call::{Round, ToolCall};
use super::error::McpError;
use super::identity::Identity;
use super::message::{self, Body, Malformed, Message};
use super::request::{self, Request};
use super::result::{McpResult, json_response};
use super::version::Version;
use super::{headers, progress, prompts, resources};
use crate::auth::Caller;
use crate::auth::limits::Limit;
use crate::cards::Cards;
use crate::domain::Time;
use crate::http::request::{authorization, has_content_type, read_body};
use crate::tools::{Gateway, Kind};

/// A token is checked again if its request's body takes longer, since it may have been revoked meanwhile.
const ADMISSION_HOLDS: Duration = Duration::from_millis(100);

pub struct Endpoint {
    gateway: Arc<Gateway>,
    identity: Identity,
    cards: Cards,
}

impl Endpoint {
    pub fn new(gateway: Arc<Gateway>, cards: Cards) -> Self {
        let identity = Identity::new(&gateway.auth.cx.settings, &cards.icon);
        Self { gateway, identity, cards }
    }

    pub async fn serve(&self, head: &RequestHead, payload: Payload) -> HttpResponse {
        let cx = &self.gateway.auth.cx;
        let now = cx.now();
        let (caller, body) = match self.receive(head, payload, now).await {
            Ok(received) => received,
            Err(McpError::NoToken) if headers::is_from_a_browser(head) => {
                return HttpResponse::SeeOther().insert_header((LOCATION, cx.settings.url("/"))).finish();
            }
            Err(error) => return error.into_response(&cx.settings, None),
        };
        let (id, answer) = match message::parse(&body) {
            Ok(Body::One(message)) => (message.id, self.answer(head, &caller, &message, now).await),
            Ok(Body::Batch(messages)) => (None, Box::pin(self.answer_batch(head, &caller, &messages, now)).await),
            Err(Malformed { id, error }) => (id, Err(error)),
        };
        answer.unwrap_or_else(|error| error.into_response(&cx.settings, id))
    }

    async fn receive(
        &self,
        head: &RequestHead,
        payload: Payload,
        now: Time,
    ) -> Result<(Caller, bytes::Bytes), McpError> {
        let cx = &self.gateway.auth.cx;
        let caller = self.admit(head, now).await?;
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
        let body = read_body(head, payload, cx.settings.max_request_bytes).await?;
        let received_at = cx.now();
        let is_stale = received_at.since(now) > ADMISSION_HOLDS;
        Ok((if is_stale { Box::pin(self.admit(head, received_at)).await? } else { caller }, body))
    }

    async fn admit(&self, head: &RequestHead, now: Time) -> Result<Caller, McpError> {
        Ok(self.gateway.auth.tokens.admit(authorization(head, "Bearer").ok_or(McpError::NoToken)?, now).await?)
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
        let version = request::version_of(head, message)?;
        let Some(id) = message.id else { return Ok(HttpResponse::new(StatusCode::ACCEPTED)) };
        let request = request::resolve(&self.gateway, head, caller, message, version)?;
        if let Request::CallTool(ToolCall { tool, arguments, round: Round::First { .. } }) = &request
            && tool.about.streams
            && let Some(token) = message.progress_token()
            && headers::accepts(head, "text", "event-stream")
        {
            let call = progress::Streamed::new(&self.gateway, caller, tool, arguments, id, token, version);
            return Box::pin(call.respond(now)).await;
        }
        let result = self.result_of(request, caller, version, now).await?;
        Ok(json_response(StatusCode::OK, result.into_message(id, version)))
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
            matches!(request::version_of(head, message), Ok(Version::Oldest)) && message.method != "initialize"
        };
        if !messages.iter().all(batchable) {
            return Err(McpError::Invalid("only MCP 2025-03-26 has batches, and initialize cannot be in one"));
        }
        messages.iter().skip(1).try_for_each(|_| self.count_request(caller, now))?;
        let mut steps = Vec::new();
        for (id, message) in messages.iter().filter_map(|message| Some((message.id?, message))) {
            match request::resolve(&self.gateway, head, caller, message, Version::Oldest) {
                Err(error @ McpError::MissingScope { .. }) => return Err(error),
                request => steps.push((id, request)),
            }
        }
        let mut replies = Vec::new();
        let mut wrote = false;
        for (id, request) in steps {
            let is_write = matches!(&request, Ok(Request::CallTool(call)) if call.tool.about.kind != Kind::Read);
            let result = async {
                // The connection may have been revoked while the earlier messages ran.
                let now = self.gateway.auth.cx.now();
                let caller = self.admit(head, now).await?;
                Ok(self.result_of(request?, &caller, Version::Oldest, now).await?.into_message(id, Version::Oldest))
            };
            replies.push(match result.await {
                Ok(message) => message,
                Err(error @ (McpError::DeadToken | McpError::Unavailable)) if !wrote => return Err(error),
                Err(error) => error.into_message(Some(id)),
            });
            wrote |= is_write;
        }
        if replies.is_empty() {
            return Ok(HttpResponse::new(StatusCode::ACCEPTED));
        }
        Ok(json_response(StatusCode::OK, [b"[", &replies.join(&b',')[..], b"]"].concat()))
    }

    async fn result_of<'a>(
        &'a self,
        request: Request<'_>,
        caller: &'a Caller,
        version: Version,
        now: Time,
    ) -> Result<McpResult<'a>, McpError> {
        let gateway = &*self.gateway;
        match request {
            Request::Ping => Ok(McpResult::Plain(Default::default())),
            Request::Initialize(agreed) => Ok(self.identity.initialize(agreed)),
            Request::Discover => Ok(self.identity.discover()),
            Request::ListTools => Ok(McpResult::Tools(gateway.list(caller).map(|tool| &*tool.definition).collect())),
            Request::CallTool(call) => call.run(gateway, caller, now).await,
            Request::ListResources => Ok(resources::list(&self.cards)),
            Request::ListResourceTemplates => Ok(resources::list_templates()),
            Request::ReadResource { uri } => resources::read(&self.cards, &uri, version),
            Request::ListPrompts => Ok(prompts::list(gateway, caller)),
            Request::GetPrompt { name, arguments } => prompts::get(gateway, caller, &name, arguments, now),
        }
    }
}
