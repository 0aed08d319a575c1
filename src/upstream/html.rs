//! Articles and descriptions, which arrive as HTML and leave as the text that a browser would show.

mod prune;
mod styles;

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use html2text::render::{RichAnnotation, TaggedLine};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use self::prune::{Pruned, RENAMED, prune};
use self::styles::HidingRules;
use super::lenient::Lenient;
use crate::domain::text::without_invisible;

// Strangers write the markup, and parsing it takes time that grows with the square of these.
const MAX_BYTES: usize = 100_000;
const MAX_TAGS: usize = 2000;
const MAX_PREFORMATTED_LINES: usize = 4000;
const MAX_LINK_BYTES: usize = 2000;

const FORMATTING: &str = "a b big code em font i nobr s small strike strong tt u";

/// HTML that can only be written out as plain text. Most of what is gathered is never shown, so it is converted late.
#[derive(Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Html {
    source: String,
    text: OnceLock<String>,
}

impl Lenient for Html {
    fn from_text(source: &str) -> Option<Self> {
        Some(Self { source: source.into(), text: OnceLock::new() })
    }

    fn from_integer(number: i64) -> Option<Self> {
        Self::from_text(&number.to_string())
    }
}

impl Serialize for Html {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text.get_or_init(|| without_invisible(&to_text(&self.source)).into_owned()))
    }
}

fn to_text(html: &str) -> Cow<'_, str> {
    if !html.contains(['<', '&']) {
        return html.into();
    }
    let head = within_limits(html);
    match render(&without_formatting(head), &HidingRules::of(html)) {
        Ok(Rendered { text, is_cut: false }) if head.len() == html.len() => text.into(),
        Ok(Rendered { text, .. }) => format!("{text} [The rest is too long to convert.]").into(),
        Err(_) => "[This text cannot be converted.]".into(),
    }
}

fn within_limits(html: &str) -> &str {
    let head = &html[..html.floor_char_boundary(MAX_BYTES)];
    let head = head.match_indices('<').nth(MAX_TAGS).map_or(head, |(end, _)| &head[..end]);
    let Some(start) = head.to_ascii_lowercase().find("<pre") else { return head };
    // Any character reference may be a line break.
    let mut breaks = head[start..].match_indices(['\n', '\r', '&']);
    breaks.nth(MAX_PREFORMATTED_LINES).map_or(head, |(end, _)| &head[..start + end])
}

/// A parser copies each unclosed `<b>` or `<a>`, with its attributes, into every later paragraph, so that 100 kB can
/// grow to gigabytes. Plain text needs no formatting, so they get names that mean nothing, but for links of an ordinary size.
fn without_formatting(html: &str) -> String {
    static LINK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"^(?:\s+[\w:-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+))?){0,16}\s*/?>"#).ok());
    let mut pieces = html.split('<');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (slash, tag) = piece.split_at(usize::from(piece.starts_with('/')));
        let (name, rest) = tag.split_at(tag.find(|c: char| c.is_ascii_whitespace() || "/>".contains(c)).unwrap_or(0));
        let attributes = &rest[..rest.floor_char_boundary(MAX_LINK_BYTES)];
        let is_link = name.eq_ignore_ascii_case("a") && LINK.as_ref().is_some_and(|link| link.is_match(attributes));
        let is_formatting = !is_link && FORMATTING.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        plain.extend(["<", slash, if is_formatting { RENAMED } else { "" }, tag]);
    }
    plain
}

struct Rendered {
    text: String,
    is_cut: bool,
}

fn render(html: &str, rules: &HidingRules) -> Result<Rendered, html2text::Error> {
    let config = html2text::config::rich().raw_mode(true).unicode_strikeout(false).allow_width_overflow();
    let page = config.parse_html(html.as_bytes())?;
    let Pruned { mut addresses, is_cut } = prune(&page, rules);
    let lines = config.render_to_lines(config.dom_to_render_tree(&page)?, MAX_BYTES)?;
    let lines = lines.iter().map(|line| with_links(line, &mut addresses)).filter(|line| !line.is_empty());
    Ok(Rendered { text: lines.collect::<Vec<_>>().join("\n"), is_cut })
}

/// Each address follows its link's first words, where it survives a cut as a footnote would not.
fn with_links(line: &TaggedLine<Vec<RichAnnotation>>, addresses: &mut [Option<String>]) -> String {
    let link_number = |annotation: &RichAnnotation| match annotation {
        RichAnnotation::Link(number) => number.parse::<usize>().ok(),
        _ => None,
    };
    let spans: Vec<_> =
        line.tagged_strings().map(|span| (span.s.as_str(), span.tag.iter().find_map(link_number))).collect();
    let runs = spans.chunk_by(|(_, one), (_, next)| one == next).map(|run| {
        let words: String = run.iter().map(|(words, _)| *words).collect();
        match run[0].1.and_then(|number| addresses.get_mut(number)?.take()) {
            Some(url) if url != words => format!("{words} ({url})"),
            _ => words,
        }
    });
    runs.collect::<String>().trim_end().into()
}
