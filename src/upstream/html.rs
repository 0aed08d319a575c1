//! Articles and descriptions, which arrive as HTML and leave as the text that a browser would show.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use html2text::render::{RichAnnotation, TaggedLine};
use html2text::{Element, Handle, RcDom};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::lenient::Lenient;
use crate::domain::text::without_invisible;

// Strangers write the markup, and parsing it takes time that grows with the square of these.
const MAX_BYTES: usize = 100_000;
const MAX_TAGS: usize = 2000;
const MAX_HIDING_SELECTORS: usize = 32;

const FORMATTING: &str = "a b big code em font i nobr s small strike strong tt u";
/// Elements whose content, or `alt`, a browser shows only when something else fails.
const UNSEEN: &str = "audio canvas datalist desc iframe img metadata noembed noframes noscript object title video";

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
    let head = &html[..html.floor_char_boundary(MAX_BYTES)];
    let head = head.match_indices('<').nth(MAX_TAGS).map_or(head, |(end, _)| &head[..end]);
    match render(&without_formatting(head)) {
        Ok(text) if head.len() == html.len() => text.into(),
        Ok(text) => format!("{text} [The rest is too long to convert.]").into(),
        Err(_) => "[This text cannot be converted.]".into(),
    }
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
        let is_link = name.eq_ignore_ascii_case("a") && LINK.as_ref().is_some_and(|link| link.is_match(rest));
        let is_formatting = !is_link && FORMATTING.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        plain.extend(["<", slash, if is_formatting { "x-" } else { "" }, tag]);
    }
    plain
}

fn render(html: &str) -> Result<String, html2text::Error> {
    let config = html2text::config::rich().raw_mode(true).unicode_strikeout(false).allow_width_overflow();
    let page = config.parse_html(html.as_bytes())?;
    let config = config.add_css(&remove_hidden(&page))?;
    let lines = config.render_to_lines(config.dom_to_render_tree(&page)?, MAX_BYTES)?;
    let lines: Vec<_> = lines.iter().map(with_links).filter(|line| !line.is_empty()).collect();
    Ok(lines.join("\n"))
}

/// Each address follows its link's words, where it survives a cut as a footnote would not.
fn with_links(line: &TaggedLine<Vec<RichAnnotation>>) -> String {
    let spans: Vec<_> =
        line.tagged_strings().map(|span| (span.s.as_str(), span.tag.iter().find_map(address))).collect();
    let runs = spans.chunk_by(|(_, one), (_, next)| one == next).map(|run| {
        let words: String = run.iter().map(|(words, _)| *words).collect();
        match run[0].1 {
            Some(url) if url != words => format!("{words} ({url})"),
            _ => words,
        }
    });
    runs.collect::<String>().trim_end().into()
}

/// A reader never sees a link's address, so only what can be one is kept.
fn address(annotation: &RichAnnotation) -> Option<&str> {
    let RichAnnotation::Link(url) = annotation else { return None };
    url.split_whitespace().next().filter(|url| ["http", "mailto:", "/"].iter().any(|start| url.starts_with(start)))
}

/// Removes the elements that hide themselves, and gives a style sheet for those that the page's own sheets hide.
///
/// html2text can follow a page's styles, but knows only `display: none`, and a long selector takes it hours.
fn remove_hidden(page: &RcDom) -> String {
    let mut sheets = Vec::new();
    let mut unvisited = vec![page.document.clone()];
    while let Some(node) = unvisited.pop() {
        if node.element_name().as_deref() == Some("style") {
            let _ = node.serialize(&mut sheets);
        }
        node.children.borrow_mut().retain(|child| !is_hidden(child));
        unvisited.extend(node.children.borrow().iter().cloned());
    }
    let sheets = String::from_utf8_lossy(&sheets);
    let rules = sheets.split('}').filter_map(|rule| rule.split_once('{')).filter(|(_, style)| hides(style));
    let selectors = rules.flat_map(|(selectors, _)| selectors.split(',')).filter_map(short_selector);
    selectors.take(MAX_HIDING_SELECTORS).map(|selector| format!("{selector} {{ display: none; }}\n")).collect()
}

/// A selector of one or two steps, after whatever tag or comment stands before it.
fn short_selector(text: &str) -> Option<&str> {
    static SELECTOR: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let step = r"[.#]?[A-Za-z][\w-]*(?:[.#][A-Za-z][\w-]*)*";
        Regex::new(&format!(r"(?:^|<style[^>]*>|\*/)\s*({step}(?:(?: | ?> ?){step})?)\s*$")).ok()
    });
    Some(SELECTOR.as_ref()?.captures(text)?.get(1)?.as_str())
}

fn is_hidden(node: &Handle) -> bool {
    let Element { name, attrs, .. } = &node.data else { return false };
    let attributes = attrs.borrow();
    let attribute = |wanted: &str| attributes.iter().find(|attribute| &*attribute.name.local == wanted);
    UNSEEN.split(' ').any(|unseen| unseen == &*name.local)
        || (&*name.local == "dialog" && attribute("open").is_none())
        || attribute("hidden").is_some()
        || attribute("style").is_some_and(|style| hides(&style.value))
}

/// Whether CSS declarations keep an element's text from view.
fn hides(style: &str) -> bool {
    let style = style.to_ascii_lowercase().replace("!important", "");
    let mut declarations = style.split(';').filter_map(|declaration| declaration.split_once(':'));
    declarations.any(|(property, value)| {
        let size = value.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse::<f32>();
        match (property.trim(), value.trim()) {
            ("display", "none") | ("visibility", "hidden" | "collapse") | ("color", "transparent") => true,
            ("opacity" | "font-size", _) => size == Ok(0.0),
            ("height" | "max-height" | "width" | "max-width", _) => size == Ok(0.0) && style.contains("hidden"),
            ("left" | "top" | "margin-left" | "text-indent", _) => size.is_ok_and(|size| size <= -999.0),
            _ => false,
        }
    })
}
