//! Names one request, in its reply and in its log lines.

use std::fmt;

use tracing::Span;

/// The target of every request's span.
pub(super) const TARGET: &str = module_path!();

#[derive(Clone, Copy)]
pub struct RequestId([u8; 16]);

impl RequestId {
    pub fn generate() -> Self {
        let mut text = [0; 16];
        let _ = hex::encode_to_slice(rand::random::<[u8; 8]>(), &mut text);
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    /// At the highest level, so that it is there for whichever lines are logged.
    pub fn span(&self) -> Span {
        tracing::error_span!(target: TARGET, parent: None, "request", request_id = %self)
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
