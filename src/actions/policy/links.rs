//! Finds links and HTML. Either can carry text past a recipient whom the guardian trusts: a preview or an image is
//! fetched from the attacker's server with no click at all. In doubt, it is a link.

use std::net::Ipv4Addr;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use crate::domain::text::is_invisible;

const HUB_CULTURE_DOMAINS: [&str; 2] = ["hubculture.com", "ven.vc"];
/// The schemes that need no slash after the colon. Any other word before a colon is prose, unless a query follows.
const BARE_SCHEMES: [&str; 18] = [
    "bitcoin",
    "blob",
    "callto",
    "data",
    "facetime",
    "file",
    "ftp",
    "geo",
    "http",
    "https",
    "javascript",
    "magnet",
    "mailto",
    "sip",
    "skype",
    "sms",
    "tel",
    "vbscript",
];

/// Looks at every text in a JSON value. A plain link to Hub Culture or to `own_site` does not count.
pub fn has_link_or_markup(value: &Value, own_site: &Url) -> bool {
    match value {
        Value::String(text) => readings_of(text).iter().any(|text| {
            has_markup(text) || text.split_whitespace().any(|word| is_link(word) && !is_exempt(word, own_site))
        }),
        Value::Array(items) => items.iter().any(|item| has_link_or_markup(item, own_site)),
        Value::Object(fields) => fields.values().any(|field| has_link_or_markup(field, own_site)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The text leaves as it is, and programs differ in what they make of it.
fn readings_of(text: &str) -> Vec<String> {
    let as_html = htmlize::unescape(text);
    let as_markdown = htmlize::unescape(text.replace('\\', ""));
    // Most texts read the same every way.
    let mut decoded = vec![text, &as_html, &as_markdown];
    decoded.dedup();
    let mut readings = vec![text.to_lowercase()];
    readings.extend(decoded.into_iter().map(as_a_browser_reads));
    readings.dedup();
    readings
}

/// A host name means the same in wide letters, with an ideographic stop, or with invisible characters inside it.
fn as_a_browser_reads(text: &str) -> String {
    let visible = text.chars().filter(|c| !is_invisible(*c));
    visible.nfkc().flat_map(char::to_lowercase).map(|c| if c == '。' { '.' } else { c }).collect()
}

/// A tag needs no `>`, since the page around it will have one. A numeric reference can spell anything.
fn has_markup(text: &str) -> bool {
    let follows =
        |mark: &str, is_next: fn(char) -> bool| text.split(mark).skip(1).any(|rest| rest.starts_with(is_next));
    follows("<", |c| c.is_ascii_alphabetic() || c == '!')
        || follows("</", |c| c.is_ascii_alphabetic())
        || follows("&#", |c| c.is_ascii_digit() || c == 'x')
        // These would end a word here, where a URL's parser skips them.
        || ["&tab;", "&newline;"].iter().any(|reference| text.contains(reference))
}

fn is_link(word: &str) -> bool {
    has_scheme(word) || has_authority(word) || word.split(|c: char| !is_in_host(c)).any(is_host) || has_ip_address(word)
}

/// After two slashes, or in Markdown's brackets, a host may be a number or be written in escapes.
fn has_authority(word: &str) -> bool {
    let mut after_slashes = ["//", "\\\\", "/\\", "\\/"].iter().flat_map(|slashes| word.split(slashes).skip(1));
    word.contains("](") || after_slashes.any(|rest| rest.contains(char::is_alphanumeric))
}

/// Beyond ASCII, a host may have marks and symbols as well as letters.
fn is_in_host(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '-') || !c.is_ascii()
}

fn has_scheme(word: &str) -> bool {
    word.match_indices(':').any(|(colon, _)| {
        let scheme = word[..colon].rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let rest = &word[colon + 1..];
        let has_query = rest.split_once('?').is_some_and(|(_, query)| query.contains('='));
        !scheme.is_empty() && !rest.is_empty() && (has_query || BARE_SCHEMES.contains(&scheme))
    })
}

/// Programs that make links end a host at a stop, at a dash or at a change of script, so each is tried as its end.
fn is_host(run: &str) -> bool {
    let labels = || run.split('.');
    labels().zip(labels().skip(1)).filter(|(before, label)| !before.is_empty() && !label.is_empty()).any(
        |(before, label)| {
            let up_to = |is_end: fn(char) -> bool| label.split(is_end).next().unwrap_or_default();
            let endings = [up_to(|c| !c.is_alphanumeric()), up_to(|c| !c.is_ascii())];
            let is_after_www = before.rsplit(|c: char| !c.is_alphanumeric()).next() == Some("www");
            is_after_www || endings.into_iter().any(|ending| ends_in_public_suffix(before, ending))
        },
    )
}

/// Some suffixes, such as `co.za`, have two labels of which the last is no suffix by itself.
fn ends_in_public_suffix(before: &str, last: &str) -> bool {
    !last.is_empty() && psl::suffix(format!("a.{before}.{last}").as_bytes()).is_some_and(|suffix| suffix.is_known())
}

/// Alone, four numbers may as well be a version.
fn has_ip_address(word: &str) -> bool {
    word.match_indices(['/', ':', '?']).any(|(end, _)| {
        let before = word[..end].rsplit(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        before.parse::<Ipv4Addr>().is_ok()
    })
}

/// Only a word that is one plain link, whatever punctuation is around it.
fn is_exempt(word: &str, own_site: &Url) -> bool {
    let link = word.trim_matches(|c: char| !c.is_alphanumeric());
    let below_scheme = link.strip_prefix("https://").or(link.strip_prefix("http://")).unwrap_or(link);
    let (authority, path) = below_scheme.split_once('/').unwrap_or((below_scheme, ""));
    let is_plain = |text: &str, marks: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
    // One label at most, or a stranger's host could stand in front.
    let parent = authority.split_once('.').filter(|(label, _)| is_plain(label, "-")).map(|(_, parent)| parent);
    let is_hub_culture = HUB_CULTURE_DOMAINS.iter().any(|domain| authority == *domain || parent == Some(domain));
    (is_hub_culture || authority == own_site.authority()) && is_plain(path, "/._~%#-")
}
