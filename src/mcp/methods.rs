//! Works out what a request asks for, without doing any of it.

use actix_web::dev::RequestHead;

use super::error::McpError;
use super::headers;
use super::message::Message;
use super::version::Version;
use crate::auth::credentials::Caller;
use crate::http::request::header;
use crate::tools::{Gateway, RegisteredTool};

pub enum Action<'a> {
    Ping,
    Initialize(Version),
    Discover,
    List,
    Call { tool: &'a RegisteredTool, arguments: &'a str },
}

pub fn resolve<'a>(
    gateway: &'a Gateway,
    head: &RequestHead,
    caller: &Caller,
    message: &Message<'a>,
    version: Version,
) -> Result<Action<'a>, McpError> {
    if version.is_modern() {
        check_modern(head, message)?;
    }
    match (&*message.method, version.is_modern()) {
        ("tools/call", _) => {
            let name = message.tool_name().ok_or(McpError::BadCall("name must be a string"))?;
            let arguments = message.arguments().ok_or(McpError::BadCall("arguments must be an object"))?;
            let tool = gateway.find(caller, &name).ok_or(McpError::NoSuchTool)?;
            match tool.about.is_open_to(caller.scopes) {
                true => Ok(Action::Call { tool, arguments }),
                false => Err(McpError::missing_scope(caller, tool)),
            }
        }
        ("tools/list", _) => Ok(Action::List),
        ("server/discover", true) => Ok(Action::Discover),
        ("ping", false) => Ok(Action::Ping),
        ("initialize", false) => {
            let offered = message.offered_version().and_then(|name| Version::named(&name));
            Ok(Action::Initialize(
                offered.filter(|offered| !offered.is_modern()).unwrap_or(Version::LAST_WITH_HANDSHAKE),
            ))
        }
        _ => Err(McpError::NoSuchMethod(version)),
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
    if message.method == "tools/call" && headers::tool_name(head).is_none_or(|name| Some(name) != message.tool_name()) {
        return Err(McpError::HeaderMismatch("Mcp-Name"));
    }
    Ok(())
}
