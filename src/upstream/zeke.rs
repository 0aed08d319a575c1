//! Zeke, Hub Culture's assistant, which answers as a stream of events.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use http::Method;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use serde_json::json;
use sse_stream::SseByteStream;
use tokio::sync::Mutex;

use super::base::Base;
use super::hubid::Jwt;
use super::reply::{Asked, interpret};
use super::target::Target;
use super::transport::{MAX_REPLY_BYTES, Outgoing, Response, secret_header, within};
use super::{Cause, Failure, Http, Reading, Service};
use crate::config;
use crate::domain::{Clock, MINUTE, Time};
use crate::secrets::Secret;

const CHANNEL: &str = "claude_connector";
const HEALTH_TIMEOUT: Duration = Duration::from_secs(5);
const PUBLIC_ONLY: &str = "The person asking is not signed in. Answer from public knowledge only.";

shape! {
    pub struct Health {
        capabilities: Vec<String>,
    }
}

shape! {
    pub struct Event {
        event: String,
        thread_id: String,
        node: String,
        content: String,
    }
}

#[derive(Default)]
pub struct Answer {
    pub text: Option<String>,
    pub thread: Option<String>,
}

pub struct Client {
    http: Arc<Http>,
    base: Base,
    token: Secret,
    timeout: Duration,
    clock: Clock,
    /// Whether Zeke has a read-only mode, and when it last said so.
    read_only: Mutex<Option<(bool, Time)>>,
}

impl Client {
    pub fn new(
        http: Arc<Http>,
        service: &config::Service,
        timeout: Duration,
        clock: Clock,
    ) -> Result<Self, http::Error> {
        let (base, token) = (Base::new(&service.url)?, service.secret.clone());
        Ok(Self { http, base, token, timeout, clock, read_only: None.into() })
    }

    /// Without that mode, Zeke could send Ven with a caller's JWT. So any doubt means no.
    pub async fn has_read_only_mode(&self) -> bool {
        let (mut known, now) = (self.read_only.lock().await, self.clock.now());
        if let Some((answer, asked_at)) = *known
            && (asked_at..asked_at + 5 * MINUTE).contains(&now)
        {
            return answer;
        }
        let health = within(HEALTH_TIMEOUT, async { self.http.exchange(self.base.get("/health")?).await });
        // An unwell Zeke answers 503, and still lists what it can do.
        let health = health.await.ok().filter(|response| matches!(response.status, 200 | 503));
        let health =
            health.and_then(|response| serde_json::from_slice::<Reading<Health>>(&response.body).ok()?.found());
        let answer = health.and_then(|health| health.capabilities).is_some_and(|all| all.contains(&"read_only".into()));
        *known = Some((answer, now));
        answer
    }

    pub async fn probe(&self) -> Result<(), Cause> {
        self.http.probe(self.base.get("/health")?).await
    }

    /// Give a `jwt` only if [`Self::has_read_only_mode`].
    pub async fn ask(&self, message: &str, thread: Option<&str>, jwt: Option<&Jwt>) -> Result<Answer, Failure> {
        let chat = within(self.timeout, async {
            let response = self.http.open(self.chat_request(message, thread, jwt)?).await?;
            if response.status().is_success() {
                read_answer(response).await
            } else {
                Err(self.refusal(response, jwt).await)
            }
        });
        let mut answer = chat.await.map_err(|cause| self.http.failed(Service::Zeke, cause, false))?;
        // Zeke's prompt holds the JWT, so it can be talked into repeating it, whole or in its parts.
        let jwt = jwt.map(Jwt::expose).into_iter().flat_map(|jwt| [jwt].into_iter().chain(jwt.split('.')));
        for secret in jwt.chain([self.token.expose()]).filter(|secret| secret.len() >= 16) {
            answer.text = answer.text.map(|text| text.replace(secret, "[removed]"));
        }
        Ok(answer)
    }

    /// Zeke puts `data` into its system prompt, so the caller's text goes only in `message`.
    fn chat_request(&self, message: &str, thread: Option<&str>, jwt: Option<&Jwt>) -> Result<Outgoing, Cause> {
        let data = match jwt {
            Some(jwt) => json!({ "channel": CHANNEL, "hub_auth": jwt.expose(), "read_only": true, "signed_in": true }),
            None => json!({ "channel": CHANNEL, "signed_in": false, "note": PUBLIC_ONLY }),
        };
        let mut body = json!({ "user_type": CHANNEL, "message": message, "data": data });
        if let Some(thread) = thread {
            body["thread_id"] = thread.into();
        }
        let mut request = self.base.request(Method::POST, &Target::new("/chat"), Some(body.to_string().into()))?;
        request.headers_mut().insert(AUTHORIZATION, secret_header(&format!("Bearer {}", self.token.expose()))?);
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("text/event-stream, application/json"));
        Ok(request)
    }

    async fn refusal(&self, response: http::Response<Incoming>, jwt: Option<&Jwt>) -> Cause {
        let secrets = [self.token.expose(), jwt.map(Jwt::expose).unwrap_or_default()].map(str::as_bytes);
        let asked = Asked::plainly(Service::Zeke, &secrets);
        let reply = Response::read(response).await.and_then(|response| interpret::<()>(&response, &asked));
        reply.err().unwrap_or(Cause::UnexpectedShape)
    }
}

/// The body in whole lines of valid text, since the parser would drop more than the frame in which a byte is wrong.
fn lines(body: Incoming) -> BoxStream<'static, io::Result<Bytes>> {
    let chunks = Limited::new(body, MAX_REPLY_BYTES).map_err(io::Error::other).into_data_stream();
    // The last frame counts even if the stream ends without a blank line.
    let chunks = chunks.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
    let mut pending = BytesMut::new();
    let whole_lines = move |chunk: Bytes| {
        let begun = pending.len();
        pending.extend_from_slice(&chunk);
        let end = chunk.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| begun + last + 1);
        Bytes::from(String::from_utf8_lossy(&pending.split_to(end)).into_owned())
    };
    chunks.map_ok(whole_lines).boxed()
}

async fn read_answer(response: http::Response<Incoming>) -> Result<Answer, Cause> {
    let mut is_stream =
        response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
    let mut frames = pin!(SseByteStream::new(lines(response.into_body())));
    let (mut answer, mut failed) = (Answer::default(), false);
    while let Some(frame) = frames.next().await {
        let data = match frame {
            Ok(frame) => frame.data.unwrap_or_default(),
            Err(sse_stream::Error::Body(cause)) => return Err(Cause::Broken(cause.to_string())),
            Err(_) => continue,
        };
        let Ok(Reading::Found(Event { event: Some(event), thread_id, node, content })) = serde_json::from_str(&data)
        else {
            continue;
        };
        is_stream = true;
        match event.as_str() {
            "start" => answer.thread = thread_id,
            "node_complete" if !node.is_some_and(|node| node.ends_with("_tool_node")) => {
                let text = content.as_deref().map(str::trim).filter(|text| !text.is_empty());
                answer.text = text.map(String::from).or(answer.text);
            }
            "error" => failed = true,
            "done" => break,
            _ => {}
        }
    }
    if answer.text.is_none() && (failed || !is_stream) {
        return Err(Cause::Broken("the reply is an error, or is not a stream".into()));
    }
    Ok(answer)
}
