//! Reads JSON-RPC messages without building a tree: each part is a slice of the body until it is needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::error::McpError;

const MAX_IN_BATCH: usize = 20;
/// serde_json refuses this depth, but only in the values that it is asked to look into.
const TOO_DEEP: usize = 128;

pub enum Body<'a> {
    One(Message<'a>),
    Batch(Vec<Message<'a>>),
}

pub struct Message<'a> {
    /// As JSON. A notification has none.
    pub id: Option<&'a str>,
    pub method: Cow<'a, str>,
    params: Params<'a>,
    meta: Meta<'a>,
}

/// A body that holds no usable message, with the request's id if one was read.
pub struct Malformed<'a> {
    pub id: Option<&'a str>,
    pub error: McpError,
}

impl From<McpError> for Malformed<'_> {
    fn from(error: McpError) -> Self {
        Self { id: None, error }
    }
}

/// A value as JSON text; empty where the field is missing.
#[derive(Clone, Copy, Default)]
struct Json<'a>(&'a str);

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Envelope<'a> {
    jsonrpc: Json<'a>,
    id: Json<'a>,
    method: Json<'a>,
    params: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Params<'a> {
    name: Json<'a>,
    uri: Json<'a>,
    arguments: Json<'a>,
    protocol_version: Json<'a>,
    request_state: Json<'a>,
    input_responses: Json<'a>,
    #[serde(rename = "_meta")]
    meta: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Json<'a>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Json<'a>,
    #[serde(rename = "progressToken")]
    progress_token: Json<'a>,
}

pub fn parse(body: &[u8]) -> Result<Body<'_>, Malformed<'_>> {
    let text = str::from_utf8(body).map_err(not_json)?.trim_ascii_start();
    let brackets = body.iter().filter(|byte| matches!(byte, b'[' | b'{')).count();
    if brackets >= TOO_DEEP {
        serde_json::from_str::<Walked>(text).map_err(not_json)?;
    }
    if !text.starts_with('[') {
        return Message::parse(Json(text)).map(Body::One);
    }
    let items: Vec<Json> = serde_json::from_str(text).map_err(not_json)?;
    if !(1..=MAX_IN_BATCH).contains(&items.len()) {
        return Err(McpError::Invalid("a batch holds 1 to 20 messages").into());
    }
    // The whole batch is refused, so the refusal has no one message's id.
    let messages = items.into_iter().map(|item| Message::parse(item).map_err(|malformed| malformed.error));
    Ok(Body::Batch(messages.collect::<Result<_, _>>()?))
}

fn not_json(cause: impl fmt::Display) -> McpError {
    McpError::NotJson(cause.to_string())
}

impl<'a> Message<'a> {
    fn parse(json: Json<'a>) -> Result<Self, Malformed<'a>> {
        let Some(Envelope { jsonrpc, id, method, params }) = json.object() else {
            serde_json::from_str::<IgnoredAny>(json.0).map_err(not_json)?;
            return Err(McpError::Invalid("a message is an object, with no field twice").into());
        };
        let id = match id.0 {
            "" => None,
            _ => Some(id.string_or_integer().ok_or(McpError::Invalid("id must be a string or an integer"))?),
        };
        let invalid = |why| Malformed { id, error: McpError::Invalid(why) };
        jsonrpc.string().filter(|version| version == "2.0").ok_or_else(|| invalid(r#"jsonrpc must be "2.0""#))?;
        let method = method.string().ok_or_else(|| invalid("method must be a string"))?;
        let params: Params = match params.0.as_bytes().first() {
            None | Some(b'n' | b'[') => Params::default(),
            Some(_) => params.object().ok_or_else(|| invalid("params must be an object, with no field twice"))?,
        };
        Ok(Self { id, method, meta: params.meta.object().unwrap_or_default(), params })
    }

    /// Of a tool or a prompt.
    pub fn name(&self) -> Option<Cow<'a, str>> {
        self.params.name.string()
    }

    pub fn uri(&self) -> Option<Cow<'a, str>> {
        self.params.uri.string()
    }

    /// An object as JSON, or nothing if they are something else.
    pub fn arguments(&self) -> Option<&'a str> {
        match self.params.arguments.0 {
            "" | "null" => Some("{}"),
            json => json.starts_with('{').then_some(json),
        }
    }

    /// The version that `initialize` asks for.
    pub fn offered_version(&self) -> Option<Cow<'a, str>> {
        self.params.protocol_version.string()
    }

    pub fn meta_version(&self) -> Option<Cow<'a, str>> {
        self.meta.version.text_if_given()
    }

    pub fn has_capabilities(&self) -> bool {
        self.meta.capabilities.0.starts_with('{')
    }

    pub fn can_open_urls(&self) -> bool {
        self.meta.capabilities.field("elicitation").field("url").0.starts_with('{')
    }

    pub fn request_state(&self) -> Option<Cow<'a, str>> {
        self.params.request_state.text_if_given()
    }

    /// Whether the client's user said yes to this one of the server's questions.
    pub fn accepted(&self, question: &str) -> bool {
        self.params.input_responses.field(question).field("action").string().is_some_and(|action| action == "accept")
    }

    /// As JSON.
    pub fn progress_token(&self) -> Option<&'a str> {
        self.meta.progress_token.string_or_integer()
    }
}

impl<'a> Json<'a> {
    fn string(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inside.contains('\\') { serde_json::from_str(self.0).ok() } else { Some(inside.into()) }
    }

    /// A value that should have been a string stands as its JSON, to be refused as any wrong string is.
    fn text_if_given(self) -> Option<Cow<'a, str>> {
        self.string().or((!matches!(self.0, "" | "null")).then_some(self.0.into()))
    }

    fn field(self, name: &str) -> Self {
        self.object::<HashMap<String, Self>>().and_then(|fields| fields.get(name).copied()).unwrap_or_default()
    }

    fn string_or_integer(self) -> Option<&'a str> {
        let integer = !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        (integer || self.0.starts_with('"')).then_some(self.0)
    }

    /// serde would also fill a struct from an array.
    fn object<T: Deserialize<'a>>(self) -> Option<T> {
        self.0.starts_with('{').then(|| serde_json::from_str(self.0).ok())?
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|json| Self(json.get()))
    }
}

/// Looks into every value and keeps none, so that serde_json's limit on depth applies to all of them.
struct Walked;

impl<'de> Deserialize<'de> for Walked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($value:ty)?)),*) => { $(fn $visit<E>(self $(, _: $value)?) -> Result<Self, E> { Ok(self) })* };
}

impl<'de> Visitor<'de> for Walked {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        while list.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        while object.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
