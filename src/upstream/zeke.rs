//! Zeke, Hub Culture's assistant, which answers as a stream of events.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use http::Method;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use serde_json::json;
use sse_stream::SseByteStream;
use tokio::sync::Mutex;

use super::base::Base;
use super::budget::MAX_REPLY_BYTES;
use super::classify::{self, Asked};
use super::health::Health;
use super::hubid::Jwt;
use super::response::Response;
use super::target::Target;
use super::text::mended;
use super::transport::{secret_header, within};
use super::{Cause, Failure, Http, Reading};
use crate::config;
use crate::domain::{Clock, MINUTE, Time};
use crate::secrets::Secret;

const CHANNEL: &str = "claude_connector";
const HEALTH_TIMEOUT: Duration = Duration::from_secs(5);
const PUBLIC_ONLY: &str = "The person asking is not signed in. Answer from public knowledge only.";

shape! {
    pub struct Status {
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
    health: Health,
    base: Base,
    token: Secret,
    timeout: Duration,
    clock: Clock,
    /// Whether Zeke has a read-only mode, and when it last said so.
    read_only: Mutex<Option<(bool, Time)>>,
}

impl Client {
    pub(super) fn new(
        http: Arc<Http>,
        health: Health,
        service: &config::Service,
        timeout: Duration,
        clock: Clock,
    ) -> Self {
        let base = Base::new(&service.url);
        Self { http, health, base, token: service.secret.clone(), timeout, clock, read_only: None.into() }
    }

    /// Without that mode, Zeke could send Ven with a caller's JWT. So any doubt means no.
    pub async fn has_read_only_mode(&self) -> bool {
        let mut known = self.read_only.lock().await;
        let now = self.clock.now();
        if let Some((answer, asked_at)) = *known
            && (asked_at..asked_at + 5 * MINUTE).contains(&now)
        {
            return answer;
        }
        let answer = self.capabilities().await.is_some_and(|all| all.iter().any(|it| it == "read_only"));
        *known = Some((answer, now));
        answer
    }

    async fn capabilities(&self) -> Option<Vec<String>> {
        let response = self.http.exchange(self.base.get("/health").ok()?, HEALTH_TIMEOUT).await.ok();
        // An unwell Zeke answers 503, and still lists what it can do.
        let response = response.filter(|response| matches!(response.status, 200 | 503))?;
        serde_json::from_str::<Reading<Status>>(response.text()).ok()?.found()?.capabilities
    }

    pub async fn probe(&self) -> Result<(), Cause> {
        self.http.probe(self.base.get("/health")?).await
    }

    /// Give a `jwt` only if [`Self::has_read_only_mode`].
    pub async fn ask(&self, message: &str, thread: Option<&str>, jwt: Option<&Jwt>) -> Result<Answer, Failure> {
        let chat = within(self.timeout, async {
            let response = self.http.open(self.chat_request(message, thread, jwt)?).await?;
            if !response.status().is_success() {
                let secrets = [self.token.expose(), jwt.map(Jwt::expose).unwrap_or_default()].map(str::as_bytes);
                let asked = Asked { has_effect: false, secrets: &secrets };
                return Err(classify::zeke(&Response::read(response, None).await?, asked));
            }
            read_answer(response).await
        });
        let mut answer = chat.await.map_err(|cause| self.health.failed(cause, false))?;
        // Zeke's prompt holds the JWT, so it can be talked into repeating it, whole or in its parts.
        let jwt = jwt.map(Jwt::expose).into_iter().flat_map(|jwt| [jwt].into_iter().chain(jwt.split('.')));
        for secret in jwt.chain([self.token.expose()]).filter(|secret| secret.len() >= 16) {
            answer.text = answer.text.map(|text| text.replace(secret, "[removed]"));
        }
        Ok(answer)
    }

    /// Zeke puts `data` into its system prompt, so the caller's text goes only in `message`.
    fn chat_request(&self, message: &str, thread: Option<&str>, jwt: Option<&Jwt>) -> Result<reqwest::Request, Cause> {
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
}

/// The body in whole lines of valid text, since the parser would drop more than the frame in which a byte is wrong.
fn lines(response: reqwest::Response) -> BoxStream<'static, Result<Bytes, Cause>> {
    // The last frame counts even if the stream ends without a blank line.
    let chunks = response.bytes_stream().chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
    let mut pending = Vec::new();
    let mut total = 0;
    let whole_lines = move |chunk: reqwest::Result<Bytes>| {
        let chunk = chunk?;
        total += chunk.len();
        if total > MAX_REPLY_BYTES {
            return Err(Cause::too_long(MAX_REPLY_BYTES));
        }
        let Some(last) = chunk.iter().rposition(|byte| *byte == b'\n') else {
            pending.extend_from_slice(&chunk);
            return Ok(Bytes::new());
        };
        let (ended, begun) = chunk.split_at(last + 1);
        pending.extend_from_slice(ended);
        Ok(mended(std::mem::replace(&mut pending, begun.into())).into())
    };
    chunks.map(whole_lines).boxed()
}

/// The answer is the last thing that Zeke itself said, or else its tokens, joined.
async fn read_answer(response: reqwest::Response) -> Result<Answer, Cause> {
    let mut is_stream =
        response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
    let mut frames = pin!(SseByteStream::new(lines(response)));
    let mut answer = Answer::default();
    let mut tokens = String::new();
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
        let said = content.filter(|_| !node.is_some_and(|node| node.ends_with("_tool_node"))).unwrap_or_default();
        match event.as_str() {
            "start" => answer.thread = thread_id,
            "node_complete" => answer.text = trimmed(&said).or(answer.text),
            "llm_token" => tokens.push_str(&said),
            // What came before it is no answer, but only the way to one: "Let me look that up".
            "error" => return Err(Cause::Broken("its stream reported an error".into())),
            "done" => break,
            _ => {}
        }
    }
    if !is_stream {
        return Err(Cause::Broken("the reply is not a stream".into()));
    }
    Ok(Answer { text: answer.text.or_else(|| trimmed(&tokens)), ..answer })
}

fn trimmed(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(String::from)
}
