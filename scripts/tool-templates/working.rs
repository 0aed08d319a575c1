//! The `__NAME__` tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{HubId, Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};

pub struct Handler;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The text to give back.
    #[schemars(length(min = 1, max = 500))]
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    message: String,
    caller: HubId,
}

impl Tool for Handler {
    const ABOUT: About = About::new("__NAME__", "__TITLE__", Scope::ProfileRead, Kind::Read)
        .describe("Gives a message back, with the caller's HubID.");
    type Input = Input;
    type Output = Output;

    async fn run(call: &Call, input: Input) -> Result<Output, ToolError> {
        Ok(Output { message: input.message, caller: call.principal().hubid })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::TestServer;
    use crate::{Registry, Scope};

    #[tokio::test]
    async fn it_answers_a_caller_who_has_its_scope() {
        let server = TestServer::with(Registry::built_in).start().await;
        let call = async |scope| {
            let token = server.mint_token(&[scope]).await;
            server.call(&token, "__NAME__", json!({ "message": "Hello" })).await
        };

        assert_eq!(call(Scope::ProfileRead).await.unwrap()["message"], "Hello");
        assert!(call(Scope::ZekeAsk).await.unwrap_err().contains("scope"));
    }
}
