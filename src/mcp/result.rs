//! What a request is answered with, and how each era writes it.
//!
//! A tool list and a tool's result are put together from pieces that are JSON already. All else comes from rmcp's types.

use actix_web::HttpResponse;
use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{CONTENT_TYPE, HeaderValue};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::version::Version;

const COMPLETE: &str = r#""resultType":"complete""#;
const INPUT_REQUIRED: &str = r#""resultType":"input_required""#;
const CACHE_HINTS: &str = r#""ttlMs":60000,"cacheScope":"private""#;
const SERVER_INFO: &str = concat!(
    r#""_meta":{"io.modelcontextprotocol/serverInfo":{"name":"hub-mcp","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}}"#
);

type Fields = Map<String, Value>;

pub enum McpResult<'a> {
    /// A tool's result, as a JSON object.
    Structured(String),
    /// A tool's failure, for the model to read.
    ToolError(String),
    /// Definitions, each as JSON.
    Tools(Vec<&'a str>),
    Plain(Fields),
    /// One that a modern client may keep for a while.
    Cacheable(Fields),
    /// A question for a modern client, which then repeats its request.
    InputRequired(Fields),
}

impl McpResult<'_> {
    pub fn plain(result: impl Serialize) -> Self {
        Self::Plain(fields_of(result))
    }

    pub fn cacheable(result: impl Serialize) -> Self {
        Self::Cacheable(fields_of(result))
    }

    pub fn input_required(result: impl Serialize) -> Self {
        Self::InputRequired(fields_of(result))
    }

    /// As a JSON-RPC response. `id` is JSON.
    pub fn into_message(self, id: &str, version: Version) -> Vec<u8> {
        let mut message = Writer(Vec::with_capacity(self.size_hint() + id.len() + 320));
        message.raw(r#"{"jsonrpc":"2.0","id":"#).raw(id).raw(r#","result":{"#);
        match &self {
            Self::Structured(json) => message.text_content(json).field(r#""structuredContent":"#).raw(json),
            // A client tests `structuredContent` against the output schema, even in an error.
            Self::ToolError(text) => message.text_content(text).field(r#""isError":true"#),
            Self::Tools(tools) => {
                tools.iter().fold(message.raw(r#""tools":["#), |message, tool| message.field(tool)).raw("]")
            }
            Self::Plain(fields) | Self::Cacheable(fields) | Self::InputRequired(fields) => fields
                .iter()
                .fold(&mut message, |message, (name, value)| message.field("").json(name).raw(":").json(value)),
        };
        if version.is_modern() {
            message.field(if matches!(self, Self::InputRequired(_)) { INPUT_REQUIRED } else { COMPLETE });
            if matches!(self, Self::Tools(_) | Self::Cacheable(_)) {
                message.field(CACHE_HINTS);
            }
            if !matches!(&self, Self::Cacheable(fields) if fields.contains_key("_meta")) {
                message.field(SERVER_INFO);
            }
        }
        message.raw("}}");
        message.0
    }

    fn size_hint(&self) -> usize {
        match self {
            Self::Structured(text) | Self::ToolError(text) => text.len() * 5 / 2,
            Self::Tools(tools) => tools.iter().map(|tool| tool.len() + 1).sum(),
            Self::Plain(_) | Self::Cacheable(_) | Self::InputRequired(_) => 0,
        }
    }
}

/// Without the fields that depend on the era, which rmcp's types write whatever it is.
fn fields_of(result: impl Serialize) -> Fields {
    let Value::Object(mut fields) = json!(result) else { return Fields::new() };
    fields.retain(|name, _| !matches!(name.as_str(), "resultType" | "ttlMs" | "cacheScope"));
    fields
}

struct Writer(Vec<u8>);

impl Writer {
    fn raw(&mut self, json: &str) -> &mut Self {
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    /// The next member of an object or an array.
    fn field(&mut self, json: &str) -> &mut Self {
        let is_first = matches!(self.0.last(), Some(b'{' | b'['));
        self.raw(if is_first { "" } else { "," }).raw(json)
    }

    fn json(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        serde_json::to_writer(&mut self.0, value).expect("text and JSON values can be written to memory");
        self
    }

    fn text_content(&mut self, text: &str) -> &mut Self {
        self.raw(r#""content":[{"type":"text","text":"#).json(text).raw("}]")
    }
}

pub fn json_response(status: StatusCode, body: Vec<u8>) -> HttpResponse {
    let mut response = HttpResponse::with_body(status, BoxBody::new(body));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
