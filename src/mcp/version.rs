use actix_web::dev::RequestHead;

use super::error::McpError;
use super::headers;
use super::message::Message;

/// A version of MCP that we serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(usize);

impl Version {
    /// The newest first.
    pub const NAMES: [&str; 4] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"];
    pub const MODERN: Self = Self(0);
    pub const LAST_WITH_HANDSHAKE: Self = Self(1);
    pub const OLDEST: Self = Self(3);

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(Self)
    }

    pub fn index(self) -> usize {
        self.0
    }

    pub fn is_modern(self) -> bool {
        self == Self::MODERN
    }

    /// The one in `_meta`, else the one in the header, else the last that had no header.
    pub fn of(head: &RequestHead, message: &Message) -> Result<Self, McpError> {
        let in_header = head.headers.get(headers::VERSION).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let in_meta = message.meta_version();
        if in_meta.is_some() && in_meta != in_header {
            return Err(McpError::HeaderMismatch("MCP-Protocol-Version"));
        }
        let Some(name) = in_header else { return Ok(Self::OLDEST) };
        match Self::named(&name) {
            Some(version) => Ok(version),
            // The handshake is where a client that knows only other versions learns of ours.
            None if message.method == "initialize" && in_meta.is_none() => Ok(Self::LAST_WITH_HANDSHAKE),
            None => Err(McpError::UnsupportedVersion(name.into())),
        }
    }
}
