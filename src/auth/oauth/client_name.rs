//! What a client calls itself, in its registration or its document.

use crate::domain::disturbs_text;

const MAX_NAME_CHARS: usize = 100;

/// Short, on one line, and without the marks that reverse the text around it.
pub fn claimed_name(name: &str) -> Option<String> {
    let name: String = name.trim().chars().filter(|c| !disturbs_text(*c)).take(MAX_NAME_CHARS).collect();
    (!name.is_empty()).then_some(name)
}
