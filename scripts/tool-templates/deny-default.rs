//! The `__NAME__` tool. Nobody sees it until `available_to` says so, and it refuses until `run` is written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Principal, Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};

pub struct Handler;

#[derive(Deserialize, JsonSchema)]
pub struct Input {}

#[derive(Serialize, JsonSchema)]
pub struct Output {}

impl Tool for Handler {
    const ABOUT: About =
        About::new("__NAME__", "__TITLE__", Scope::ProfileRead, Kind::Read).describe("Not available yet.");
    type Input = Input;
    type Output = Output;

    fn available_to(_: Principal) -> bool {
        false
    }

    async fn run(_: &Call, _: Input) -> Result<Output, ToolError> {
        Err(ToolError::Refused("This tool is not available yet. Nothing was done.".into()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::TestServer;
    use crate::{Registry, Scope};

    #[tokio::test]
    async fn it_is_hidden_even_from_a_caller_who_has_its_scope() {
        let server = TestServer::with(Registry::built_in).start().await;
        let token = server.mint_token(&[Scope::ProfileRead]).await;

        let refusal = server.call(&token, "__NAME__", json!({})).await.unwrap_err();
        assert!(refusal.contains("-32602"), "expected the error for an unknown tool: {refusal}");
    }
}
