//! `tools/call`: hands a call to the pipeline, and decides who is told of a failure, the model or its client.

use super::error::McpError;
use super::result::McpResult;
use crate::actions::outcome::{Answer, Held};
use crate::auth::Caller;
use crate::domain::ToolError;
use crate::tools::RegisteredTool;

pub fn answer(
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
