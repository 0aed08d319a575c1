use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Client, Reply, Site};

/// An MCP client that holds a connection's tokens.
#[derive(Clone)]
pub struct Connection {
    pub client: Client,
    pub access_token: String,
    pub refresh_token: String,
}

impl Connection {
    /// From a reply of the token endpoint.
    #[track_caller]
    pub fn new(client: &Client, tokens: &Reply) -> Self {
        assert_eq!(tokens.status, 200, "{}", tokens.text);
        let token = |name: &str| tokens.json[name].as_str().unwrap_or_default().to_owned();
        Self { client: client.clone(), access_token: token("access_token"), refresh_token: token("refresh_token") }
    }

    /// The same connection, used at another replica.
    pub fn at(&self, site: &Site) -> Self {
        Self { client: self.client.at(site), ..self.clone() }
    }

    /// The same connection with new tokens.
    pub async fn refreshed(&self) -> Self {
        Self::new(&self.client, &self.client.refresh(&self.refresh_token, &[]).await)
    }

    /// Posts anything to `/mcp`, with the token.
    pub fn post(&self, body: &Value) -> RequestBuilder {
        self.client.site.json("/mcp", body).bearer_auth(&self.access_token)
    }

    /// A request of the handshake era.
    pub fn request(&self, method: &str, params: Value) -> RequestBuilder {
        self.post(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
            .header("mcp-protocol-version", "2025-11-25")
    }

    pub async fn rpc(&self, method: &str, params: Value) -> Reply {
        Reply::to(self.request(method, params)).await
    }

    pub async fn is_live(&self) -> bool {
        match self.rpc("ping", json!({})).await.status {
            200 => true,
            401 => false,
            status => panic!("a ping got {status}"),
        }
    }

    pub async fn tool_names(&self) -> Vec<String> {
        let list = self.rpc("tools/list", json!({})).await.json;
        list["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        Outcome(self.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await)
    }
}

/// The reply to a tool call.
#[derive(Debug)]
pub struct Outcome(pub Reply);

impl Outcome {
    pub fn data(&self) -> Option<&Value> {
        self.0.json.pointer("/result/structuredContent")
    }

    /// The text of a tool error.
    pub fn error(&self) -> Option<&str> {
        let result = &self.0.json["result"];
        result["content"][0]["text"].as_str().filter(|_| result["isError"] == true)
    }

    #[track_caller]
    pub fn assert_ok(&self) -> Value {
        self.data().unwrap_or_else(|| panic!("expected a result, got {} {}", self.0.status, self.0.text)).clone()
    }

    /// A write's result, less the id of its action and the words that explain a replay.
    #[track_caller]
    pub fn assert_written(&self) -> Value {
        let mut result = self.assert_ok();
        let fields = result.as_object_mut().unwrap();
        assert!(fields.remove("action_id").is_some_and(|id| id.is_string()), "{}", self.0.text);
        fields.retain(|name, _| !["first_called_at", "note"].contains(&name.as_str()));
        result
    }

    #[track_caller]
    pub fn assert_error(&self, words: &str) {
        assert!(
            self.error().is_some_and(|text| text.contains(words)),
            "expected {words:?}, got {} {}",
            self.0.status,
            self.0.text
        );
    }
}
