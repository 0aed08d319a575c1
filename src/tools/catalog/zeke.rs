//! Zeke, Hub Culture's assistant.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::text::without_invisible;
use crate::domain::{DAY, Scope, ToolError};
use crate::secrets::Purpose;
use crate::tools::results::Shown;
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Service;

const THREAD_LIFETIME: Duration = DAY.saturating_mul(30);

pub struct Ask;

#[derive(Deserialize, JsonSchema)]
pub struct Question {
    #[schemars(length(min = 1, max = 4000))]
    message: String,
    /// From an earlier answer, to go on.
    #[schemars(length(max = 100))]
    thread_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread_id: Option<String>,
    caller_context: bool,
}

impl Tool for Ask {
    const ABOUT: About = About::new("ask_zeke", "Ask Zeke", Scope::ZekeAsk, Kind::Read)
        .describe("Ask Hub Culture's assistant an open question that no other tool answers. It is slow and cannot act.")
        .needs(Service::Zeke)
        .streaming()
        .tried_with(&[Trial::with(r#"{"message":"What is Ven?"}"#)]);
    type Input = Question;
    type Output = Shown<Answer>;

    async fn run(call: &Call, input: Question) -> Result<Shown<Answer>, ToolError> {
        let cx = call.cx();
        let zeke = cx.upstream.zeke.as_ref().ok_or(ToolError::NoSuchTool)?;
        let owned =
            |thread: &str| cx.digests.digest(Purpose::ZekeThread, &[&call.principal().hubid.to_string(), thread]);
        let thread = input.thread_id.filter(|thread| !thread.is_empty());
        // Zeke resumes any thread that it is given, whoever began it.
        if let Some(thread) = &thread
            && !cx.store.has_zeke_thread(owned(thread), cx.now()).await?
        {
            return Err(ToolError::bad_argument(
                "thread_id",
                "is not from one of the caller's recent answers; leave it out",
            ));
        }
        let jwt = match zeke.has_read_only_mode().await {
            true => Some(call.auth().credentials.fresh_jwt(&call.session).await?),
            false => None,
        };

        call.begin_waiting();
        let said = zeke.ask(&input.message, thread.as_deref(), jwt.as_ref()).await?;
        let mut thread_id = said.thread.or(thread);
        if let Some(digest) = thread_id.as_deref().map(owned) {
            let until = cx.now() + THREAD_LIFETIME;
            // The answer is worth having even if its thread cannot be kept.
            let kept = cx.store.write(move |tx| async move { tx.keep_zeke_thread(digest, until).await }).await;
            thread_id = thread_id.filter(|_| kept.is_ok());
        }
        let answer = said.text.unwrap_or_else(|| "Zeke gave no answer.".into());
        Ok(Shown::whole(Answer { answer: without_invisible(&answer).into(), thread_id, caller_context: jwt.is_some() }))
    }
}
