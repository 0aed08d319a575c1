//! Writes results. Those that never change come from rmcp's types, once. A list and a call are put together from
//! pieces that are JSON already, and the tests read them back with rmcp's types.

use actix_web::HttpResponse;
use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{CONTENT_TYPE, HeaderValue};
use rmcp::model::{
    CacheScope, DiscoverResult, Implementation, InitializeResult, ProtocolVersion, ServerCapabilities, ToolsCapability,
};
use serde_json::json;

use super::version::Version;
use crate::domain::ToolError;
use crate::tools::{INSTRUCTIONS, RegisteredTool};

const TTL_MS: u64 = 60_000;
const CACHEABLE: &str = r#","ttlMs":60000,"cacheScope":"private""#;
const MODERN_FIELDS: &str = concat!(
    r#","resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"hub-mcp","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}}"#
);

pub struct Greetings {
    pub discover: String,
    initialize: [String; 4],
}

impl Greetings {
    pub fn new() -> Self {
        let server = Implementation::new("hub-mcp", env!("CARGO_PKG_VERSION"));
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools = Some(ToolsCapability::default());
        let versions =
            Version::NAMES.map(|name| serde_json::from_value::<ProtocolVersion>(name.into()).unwrap_or_default());

        let mut discover =
            DiscoverResult::new(versions.to_vec(), capabilities.clone()).with_server_info(server.clone());
        discover.instructions = Some(INSTRUCTIONS.into());
        let initialize = InitializeResult::new(capabilities).with_server_info(server).with_instructions(INSTRUCTIONS);
        Self {
            discover: json!(discover.with_ttl_ms(TTL_MS).with_cache_scope(CacheScope::Private)).to_string(),
            initialize: versions.map(|version| json!(initialize.clone().with_protocol_version(version)).to_string()),
        }
    }

    pub fn initialize(&self, version: Version) -> &str {
        &self.initialize[version.index()]
    }
}

pub fn json(status: StatusCode, body: Vec<u8>) -> HttpResponse {
    let mut response = HttpResponse::with_body(status, BoxBody::new(body));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// A response whose result is ready.
pub fn whole(id: &str, result: &str) -> Vec<u8> {
    let mut reply = Reply::to(id, result.len());
    reply.push(result).push("}");
    reply.0
}

pub fn list<'a>(id: &str, tools: impl Iterator<Item = &'a RegisteredTool>, version: Version) -> Vec<u8> {
    let tools: Vec<_> = tools.map(|tool| tool.definition.as_str()).collect();
    let mut reply = Reply::to(id, tools.iter().map(|tool| tool.len() + 1).sum());
    reply.push(r#"{"tools":["#);
    for (index, tool) in tools.into_iter().enumerate() {
        reply.push(if index > 0 { "," } else { "" }).push(tool);
    }
    reply.push("]").push(if version.is_modern() { CACHEABLE } else { "" });
    reply.end(version)
}

/// Gives back an error that is not for the model to read.
pub fn call(id: &str, result: Result<String, ToolError>, version: Version) -> Result<Vec<u8>, ToolError> {
    let (text, is_error) = match result {
        Ok(json) => (json, false),
        Err(error) if error.is_for_the_model() => (error.to_string(), true),
        Err(error) => return Err(error),
    };
    let mut reply = Reply::to(id, text.len() * 5 / 2);
    reply.push(r#"{"content":[{"type":"text","text":"#);
    serde_json::to_writer(&mut reply.0, &text).map_err(ToolError::internal)?;
    // A client tests `structuredContent` against the output schema, even in an error.
    match is_error {
        true => reply.push(r#"}],"isError":true"#),
        false => reply.push(r#"}],"structuredContent":"#).push(&text),
    };
    Ok(reply.end(version))
}

struct Reply(Vec<u8>);

impl Reply {
    fn to(id: &str, result_bytes: usize) -> Self {
        let mut reply = Self(Vec::with_capacity(result_bytes + id.len() + 320));
        reply.push(r#"{"jsonrpc":"2.0","id":"#).push(id).push(r#","result":"#);
        reply
    }

    fn push(&mut self, json: &str) -> &mut Self {
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    fn end(mut self, version: Version) -> Vec<u8> {
        self.push(if version.is_modern() { MODERN_FIELDS } else { "" }).push("}}");
        self.0
    }
}
