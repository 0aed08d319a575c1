//! Takes out of a parsed page what a browser would hide, and what would cost the renderer too much.

use html2text::{Element, Handle, RcDom};

use super::styles::{Ancestry, HidingRules, hides};

/// The renderer copies all that a line is inside of, for each line.
const MAX_DEPTH: usize = 128;

/// Stands before the name of a formatting element, so that the parser does not know it for one.
pub const RENAMED: &str = "x-";
/// Elements whose content, or `alt`, a browser shows only when something else fails.
const UNSEEN: &str = "audio canvas datalist desc iframe img metadata noembed noframes noscript object title video";

#[derive(Default)]
pub struct Pruned {
    /// Each `href` has become a place in this list, since the renderer copies it for each line.
    pub addresses: Vec<Option<String>>,
    /// Whether anything was left out for being nested too deeply.
    pub is_cut: bool,
}

pub fn prune(page: &RcDom, rules: &HidingRules) -> Pruned {
    let mut pruned = Pruned::default();
    let mut unvisited = vec![(page.document.clone(), Ancestry::default(), 0)];
    while let Some((node, ancestry, depth)) = unvisited.pop() {
        pruned.simplify_attributes(&node);
        node.children.borrow_mut().retain(|child| {
            let Some(ancestry) = enter_if_shown(child, ancestry, rules) else { return false };
            if depth == MAX_DEPTH {
                pruned.is_cut = true;
                return false;
            }
            unvisited.push((child.clone(), ancestry, depth + 1));
            true
        });
    }
    pruned
}

impl Pruned {
    /// The renderer does sums with some, such as `colspan`, and a stranger's numbers can overflow them.
    fn simplify_attributes(&mut self, node: &Handle) {
        let Element { attrs, .. } = &node.data else { return };
        attrs.borrow_mut().retain_mut(|attribute| match &*attribute.name.local {
            "href" => {
                let place = self.addresses.len();
                self.addresses.push(address_in(&attribute.value).map(String::from));
                attribute.value = place.to_string().into();
                true
            }
            "start" => attribute.value.parse::<u16>().is_ok(),
            _ => false,
        });
    }
}

/// A reader never sees a link's address, so only what can be one is kept.
fn address_in(href: &str) -> Option<&str> {
    href.split_whitespace().next().filter(|url| ["http", "mailto:", "/"].iter().any(|start| url.starts_with(start)))
}

/// The ancestry of a node's children. Nothing, if it is hidden.
fn enter_if_shown(node: &Handle, ancestry: Ancestry, rules: &HidingRules) -> Option<Ancestry> {
    let Element { name, attrs, .. } = &node.data else { return Some(ancestry) };
    let attributes = attrs.borrow();
    let attribute = |wanted: &str| attributes.iter().find(|it| &*it.name.local == wanted).map(|it| &*it.value);
    let tag = name.local.trim_start_matches(RENAMED);
    let hides_itself = UNSEEN.split(' ').any(|unseen| unseen == tag)
        || (tag == "dialog" && attribute("open").is_none())
        || attribute("hidden").or(attribute("popover")).is_some()
        || attribute("style").is_some_and(hides);
    if hides_itself {
        return None;
    }
    rules.enter(ancestry, tag, attribute("id").unwrap_or_default(), attribute("class").unwrap_or_default())
}
