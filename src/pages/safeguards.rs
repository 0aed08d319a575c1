//! What goes into a page after it is rendered, so that it holds under any operator's templates and stylesheet: the
//! guard against a double tap, and each warning that the template did not place itself.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::secrets::Digest;

const STYLE: &str = include_str!("safeguards/style.css");
/// A template that `TEMPLATES_DIR` cannot replace.
pub const WARNING_TEMPLATE: (&str, &str) = ("safeguards/warning.html", include_str!("safeguards/warning.html"));

/// How a content security policy names the one inline style.
pub static STYLE_SOURCE: LazyLock<String> =
    LazyLock::new(|| format!("'sha256-{}'", BASE64_STANDARD.encode(Digest::of(STYLE).0)));

/// Outside text is escaped, so every tag that is found here is the template's own.
pub fn apply(mut page: String, warnings: &[String]) -> String {
    let unplaced: String = warnings.iter().map(String::as_str).filter(|warning| !page.contains(warning)).collect();
    let lowercase = page.to_ascii_lowercase();
    let end_of = |tag: &str| lowercase.find(tag).and_then(|start| Some(start + lowercase[start..].find('>')? + 1));
    let content = end_of("<main").or_else(|| end_of("<body")).or_else(|| lowercase.find("<form"));
    page.insert_str(content.unwrap_or(page.len()), &unplaced);
    // With neither a head nor a form, there is nothing to tap.
    if let Some(at) = lowercase.find("</head").into_iter().chain(content).min() {
        page.insert_str(at, &format!("<style>{STYLE}</style>"));
    }
    page
}
