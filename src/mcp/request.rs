//! Works out what a message asks for, and in which version, without doing any of it.

use std::borrow::Cow;

use actix_web::dev::RequestHead;

use super::call::{Round, ToolCall};
use super::elicitation::QUESTION;
use super::error::McpError;
use super::headers;
use super::message::Message;
use super::version::Version;
use crate::auth::Caller;
use crate::config::Settings;
use crate::http::request::header;
use crate::tools::{Gateway, Kind, RegisteredTool};

pub enum Request<'a> {
    Ping,
    Initialize(Version),
    Discover,
    ListTools,
    CallTool(ToolCall<'a>),
    ListResources,
    ListResourceTemplates,
    ReadResource {
        uri: Cow<'a, str>,
    },
    ListPrompts,
    /// `arguments` is a JSON object.
    GetPrompt {
        name: Cow<'a, str>,
        arguments: &'a str,
    },
}

/// The one in `_meta`, else the one in the header, else the last that had no header.
pub fn version_of(head: &RequestHead, message: &Message) -> Result<Version, McpError> {
    let in_header = head.headers.get(headers::VERSION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let in_meta = message.meta_version();
    if in_meta.is_some() && in_meta != in_header {
        return Err(McpError::HeaderMismatch("MCP-Protocol-Version"));
    }
    let Some(name) = in_header else { return Ok(Version::Oldest) };
    match name.parse() {
        Ok(version) => Ok(version),
        // The handshake is where a client that knows only other versions learns of ours.
        Err(_) if message.method == "initialize" && in_meta.is_none() => Ok(Version::LastWithHandshake),
        Err(_) => Err(McpError::UnsupportedVersion(name.into())),
    }
}

pub fn resolve<'a>(
    gateway: &'a Gateway,
    head: &RequestHead,
    caller: &Caller,
    message: &Message<'a>,
    version: Version,
) -> Result<Request<'a>, McpError> {
    if version.is_modern() {
        check_modern(head, message)?;
    }
    let name = || message.name().ok_or(McpError::BadParams("name must be a string"));
    let arguments = || message.arguments().ok_or(McpError::BadParams("arguments must be an object"));
    Ok(match &*message.method {
        "tools/call" => {
            let name = name()?;
            let arguments = arguments()?;
            let tool = gateway.find(caller, &name).ok_or(McpError::NoSuchTool)?;
            if !tool.about.is_open_to(caller.scopes) {
                return Err(McpError::missing_scope(caller, tool));
            }
            Request::CallTool(ToolCall {
                tool,
                arguments,
                round: round_of(message, version, tool, &gateway.auth.cx.settings),
            })
        }
        "tools/list" => Request::ListTools,
        "resources/list" => Request::ListResources,
        "resources/templates/list" => Request::ListResourceTemplates,
        "resources/read" => {
            Request::ReadResource { uri: message.uri().ok_or(McpError::BadParams("uri must be a string"))? }
        }
        "prompts/list" => Request::ListPrompts,
        "prompts/get" => Request::GetPrompt { name: name()?, arguments: arguments()? },
        "server/discover" if version.is_modern() => Request::Discover,
        "ping" if !version.is_modern() => Request::Ping,
        "initialize" if !version.is_modern() => {
            let offered = message.offered_version().and_then(|name| name.parse::<Version>().ok());
            Request::Initialize(offered.filter(|offered| !offered.is_modern()).unwrap_or(Version::LastWithHandshake))
        }
        _ => return Err(McpError::NoSuchMethod(version)),
    })
}

fn round_of<'a>(message: &Message<'a>, version: Version, tool: &RegisteredTool, settings: &Settings) -> Round<'a> {
    if let Some(request_state) = message.request_state() {
        return Round::Repeat { request_state, opened_page: message.accepted(QUESTION) };
    }
    // A read is never held, so it does not pay for a look at the client's capabilities.
    let may_be_held = tool.about.kind != Kind::Read;
    Round::First {
        may_ask: may_be_held && version.is_modern() && settings.features.elicitation && message.can_open_urls(),
    }
}

/// A modern request describes its client, and repeats in headers what a proxy would route by.
fn check_modern(head: &RequestHead, message: &Message) -> Result<(), McpError> {
    if message.meta_version().is_none() || !message.has_capabilities() {
        return Err(McpError::IncompleteMeta);
    }
    if header(head, headers::METHOD) != Some(&message.method) {
        return Err(McpError::HeaderMismatch("Mcp-Method"));
    }
    let subject = match &*message.method {
        "tools/call" | "prompts/get" => message.name(),
        "resources/read" => message.uri(),
        _ => return Ok(()),
    };
    if subject.is_none() || headers::name(head) != subject {
        return Err(McpError::HeaderMismatch("Mcp-Name"));
    }
    Ok(())
}
