//! A path and its query, in which a caller's text can only ever be one segment or one value.

use std::fmt::{Display, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone)]
pub struct Target(String);

impl Target {
    /// `path` is ours: it holds numbers and fixed words, and never a caller's text.
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// Gives nothing for `.` and `..`, which no encoding keeps from being read as a step up.
    pub fn segment(mut self, text: &str) -> Option<Self> {
        self.0.push('/');
        self.0.extend(utf8_percent_encode(text, RESERVED));
        (!matches!(text, "" | "." | "..")).then_some(self)
    }

    /// Leaves out a value that is absent or empty.
    pub fn query(mut self, name: &str, value: Option<impl Display>) -> Self {
        if let Some(value) = value.map(|value| value.to_string()).filter(|value| !value.is_empty()) {
            let mark = if self.0.contains('?') { '&' } else { '?' };
            let _ = write!(
                self.0,
                "{mark}{}={}",
                utf8_percent_encode(name, RESERVED),
                utf8_percent_encode(&value, RESERVED)
            );
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
