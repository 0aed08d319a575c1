//! `tools/call`: hands a call to the pipeline, and decides who is told of a failure, the model or its client.

use std::borrow::Cow;
use std::time::Duration;

use super::elicitation::{Binding, DECISION_PATIENCE};
use super::error::McpError;
use super::result::McpResult;
use crate::actions::outcome::{Answer, Held};
use crate::auth::Caller;
use crate::domain::{Time, ToolError};
use crate::tools::{Gateway, RegisteredTool};

pub struct ToolCall<'a> {
    pub tool: &'a RegisteredTool,
    /// A JSON object.
    pub arguments: &'a str,
    pub round: Round<'a>,
}

pub enum Round<'a> {
    /// `may_ask` says whether the client is to be asked to open the page of an action that is held.
    First { may_ask: bool },
    /// The same call again, after the client was asked.
    Repeat { request_state: Cow<'a, str>, opened_page: bool },
}

impl ToolCall<'_> {
    pub async fn run(self, gateway: &Gateway, caller: &Caller, now: Time) -> Result<McpResult<'static>, McpError> {
        let Self { tool, arguments, round } = self;
        let binding = || Binding::of(gateway, caller, tool, arguments);
        let outcome = match round {
            Round::First { may_ask } => {
                let outcome = gateway.call(caller, tool, arguments, now, None).await;
                if may_ask
                    && let Ok(Answer::NewlyHeld(held)) = &outcome
                    && let Some(binding) = binding()
                {
                    return Ok(binding.ask(tool.about.title, held));
                }
                outcome
            }
            Round::Repeat { request_state, opened_page } => {
                let action = binding().and_then(|binding| binding.action(&request_state, now));
                let action = action.ok_or(McpError::BadRequestState)?;
                let patience = if opened_page { DECISION_PATIENCE } else { Duration::ZERO };
                Box::pin(gateway.await_decision(caller, tool, action, patience)).await
            }
        };
        result_of(outcome, caller, tool)
    }
}

pub fn result_of(
    outcome: Result<Answer, ToolError>,
    caller: &Caller,
    tool: &RegisteredTool,
) -> Result<McpResult<'static>, McpError> {
    match outcome {
        Ok(Answer::Result(json) | Answer::NewlyHeld(Held { json, .. })) => Ok(McpResult::Structured(json)),
        Err(error) if error.is_for_the_model() => Ok(McpResult::ToolError(error.to_string())),
        Err(ToolError::MissingScope) => Err(McpError::missing_scope(caller, tool)),
        Err(error) => Err(error.into()),
    }
}
