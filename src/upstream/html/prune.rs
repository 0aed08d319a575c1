//! Takes out of a parsed page what a browser would hide, and what would cost the renderer too much.

use std::sync::LazyLock;

use html2text::{Element, Handle, RcDom};
use regex_lite::Regex;

/// The renderer copies all that a line is inside of, for each line.
const MAX_DEPTH: usize = 128;
const MAX_ADDRESS_BYTES: usize = 2000;
const MAX_HIDING_SELECTORS: usize = 32;

/// Elements whose content, or `alt`, a browser shows only when something else fails.
const UNSEEN: &str = "audio canvas datalist desc iframe img metadata noembed noframes noscript object title video";
/// The renderer does sums with others, such as `colspan`, and a stranger's numbers can overflow them.
const KEPT_ATTRIBUTES: [&str; 3] = ["class", "href", "id"];

#[derive(Default)]
pub struct Pruned {
    /// For the elements that the page's own style sheets hide. html2text can follow those, but knows only
    /// `display: none`, and a long selector takes it hours.
    pub hiding_sheet: String,
    /// Each `href` has become a place in this list, since the renderer copies it for each line.
    pub addresses: Vec<Option<String>>,
    /// Whether anything was left out for being nested too deeply.
    pub is_cut: bool,
}

pub fn prune(page: &RcDom) -> Pruned {
    let mut pruned = Pruned::default();
    let mut sheets = Vec::new();
    let mut unvisited = vec![(page.document.clone(), 0)];
    while let Some((node, depth)) = unvisited.pop() {
        if node.element_name().as_deref() == Some("style") {
            let _ = node.serialize(&mut sheets);
        }
        pruned.simplify_attributes(&node);
        let mut children = node.children.borrow_mut();
        children.retain(|child| !is_hidden(child));
        if depth == MAX_DEPTH {
            pruned.is_cut |= children.drain(..).count() > 0;
        }
        unvisited.extend(children.iter().map(|child| (child.clone(), depth + 1)));
    }
    Pruned { hiding_sheet: hiding_rules(&String::from_utf8_lossy(&sheets)), ..pruned }
}

impl Pruned {
    fn simplify_attributes(&mut self, node: &Handle) {
        let Element { attrs, .. } = &node.data else { return };
        let mut attributes = attrs.borrow_mut();
        attributes.retain(|attribute| KEPT_ATTRIBUTES.contains(&&*attribute.name.local));
        for href in attributes.iter_mut().filter(|attribute| &*attribute.name.local == "href") {
            let place = self.addresses.len();
            self.addresses.push(address_in(&href.value).map(String::from));
            href.value = place.to_string().into();
        }
    }
}

/// A reader never sees a link's address, so only what can be one is kept.
fn address_in(href: &str) -> Option<&str> {
    let url = Some(href).filter(|href| href.len() <= MAX_ADDRESS_BYTES)?.split_whitespace().next()?;
    ["http", "mailto:", "/"].iter().any(|start| url.starts_with(start)).then_some(url)
}

fn hiding_rules(sheets: &str) -> String {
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
