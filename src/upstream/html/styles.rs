//! Which elements a page's styles hide. html2text can follow styles, but knows only `display: none`, and a stranger's
//! selectors or classes can take it hours.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

/// A set of selectors, as a bit for each.
type Selectors = u128;

const MAX_SELECTOR_BYTES: usize = 200;

/// The selectors, of one or two steps, whose rules hide an element.
pub struct HidingRules(Vec<Selector>);

struct Selector {
    outer: Option<Step>,
    /// Whether `outer` must be the parent, and not just an ancestor.
    is_direct: bool,
    target: Step,
}

/// What an element must be: each part is a tag's name, a `.class` or an `#id`.
struct Step(Vec<String>);

/// The selectors whose outer step an element's parent, or any of its ancestors, has matched.
#[derive(Clone, Copy, Default)]
pub struct Ancestry {
    parent: Selectors,
    any: Selectors,
}

impl HidingRules {
    /// Reads the source, because a sheet counts even if it is itself hidden, or is in the part that is not converted.
    pub fn of(html: &str) -> Self {
        let lowercase = html.to_ascii_lowercase();
        let sheets = lowercase.split("<style").skip(1).filter_map(|rest| rest.split_once('>'));
        let sheets: Vec<_> =
            sheets.filter_map(|(_, rest)| rest.split("</style").next()).map(without_comments).collect();
        let rules = sheets.iter().flat_map(|sheet| sheet.split('}')).filter_map(|rule| rule.rsplit_once('{'));
        let selectors =
            rules.filter(|(_, style)| hides(style)).flat_map(|(selectors, _)| selectors.split([',', '{', ';']));
        Self(selectors.filter_map(Selector::parse).take(Selectors::BITS as usize).collect())
    }

    /// The ancestry of an element's children. Nothing, if the element is hidden.
    pub fn enter(&self, ancestry: Ancestry, tag: &str, id: &str, classes: &str) -> Option<Ancestry> {
        if self.0.is_empty() {
            return Some(ancestry);
        }
        let names =
            classes.split_ascii_whitespace().map(|class| format!(".{class}")).chain([format!("#{id}"), tag.into()]);
        let names: HashSet<_> = names.map(|name| name.to_ascii_lowercase()).collect();
        let matches = |Step(parts): &Step| parts.iter().all(|part| names.contains(part));
        let mut parent = 0;
        for (place, selector) in self.0.iter().enumerate() {
            let bit = 1 << place;
            let around = if selector.is_direct { ancestry.parent } else { ancestry.any };
            if matches(&selector.target) && (selector.outer.is_none() || around & bit != 0) {
                return None;
            }
            if selector.outer.as_ref().is_some_and(matches) {
                parent |= bit;
            }
        }
        Some(Ancestry { parent, any: ancestry.any | parent })
    }
}

impl Selector {
    fn parse(text: &str) -> Option<Self> {
        static SELECTOR: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let step = r"[.#]?[a-z_][\w-]*(?:[.#][a-z_][\w-]*)*";
            Regex::new(&format!(r"^(?:(?<outer>{step})(?:\s+|\s*(?<direct>>)\s*))?(?<target>{step})$")).ok()
        });
        let parts = SELECTOR.as_ref()?.captures(Some(text.trim()).filter(|text| text.len() <= MAX_SELECTOR_BYTES)?)?;
        let step = |name| parts.name(name).map(|step| Step::parse(step.as_str()));
        Some(Self { outer: step("outer"), is_direct: parts.name("direct").is_some(), target: step("target")? })
    }
}

impl Step {
    fn parse(text: &str) -> Self {
        Self(text.replace('.', " .").replace('#', " #").split_whitespace().map(String::from).collect())
    }
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let start = pieces.next();
    start.into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1))).collect()
}

/// Whether CSS declarations keep an element's text from view.
pub fn hides(style: &str) -> bool {
    let style = without_comments(style).to_ascii_lowercase().replace("!important", "");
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
