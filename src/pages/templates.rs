//! The built-in templates, any of which `TEMPLATES_DIR` can replace.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use bytes::Bytes;
use minijinja::value::Serde;
use minijinja::{Environment, Output, State, UndefinedBehavior, Value, escape_formatter};

use super::safeguards::WARNING_TEMPLATE;
use crate::cards::Cards;
use crate::config::Settings;
use crate::domain::text::{Piece, pieces};

const STYLESHEET: &str = "style.css";
/// Invented values for the pages' variables, with which every template is tried at the start.
const SAMPLE: &str = include_str!("sample.json");

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../templates/", $name)))),*] };
}

const BUILT_IN: &[(&str, &str)] = &built_in![
    "actions.html",
    "activate.html",
    "activate_confirm.html",
    "activity.html",
    "allowed.html",
    "approval.html",
    "approval_other.html",
    "approvals.html",
    "ask_first.html",
    "choices.html",
    "connections.html",
    "consent.html",
    "deciding.html",
    "error.html",
    "home.html",
    "layout.html",
    "navigation.html",
    "parts.html",
    "people.html",
    "sign_in.html",
    "sends.html",
    "style.css",
];

pub struct Templates {
    environment: Environment<'static>,
    pub stylesheet: Bytes,
    pub cards: Cards,
}

impl Templates {
    /// Fails for a template that cannot be parsed or rendered, naming its file and line.
    pub fn load(settings: &Settings, sandbox: bool) -> anyhow::Result<Self> {
        let mut sources: BTreeMap<String, String> =
            BUILT_IN.iter().map(|&(name, source)| (name.into(), source.into())).collect();
        if let Some(folder) = &settings.templates_dir {
            read_overrides(folder, &mut sources).with_context(|| format!("TEMPLATES_DIR ({})", folder.display()))?;
        }
        let stylesheet = sources.remove(STYLESHEET).unwrap_or_default().into();
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
        environment.set_formatter(write_visibly);
        environment.add_filter("when", when);
        environment.add_global("brand", settings.brand_name.clone());
        environment.add_global("mcp_url", settings.resource.clone());
        environment.add_global("sandbox", sandbox);
        for (name, source) in sources {
            environment.add_template_owned(name, source).map_err(broken)?;
        }
        environment.add_template(WARNING_TEMPLATE.0, WARNING_TEMPLATE.1).map_err(broken)?;
        // Parsing does not find an unknown filter, or a file that is included but missing.
        let sample: serde_json::Value = serde_json::from_str(SAMPLE)?;
        for (_, template) in environment.templates() {
            template.render(Value::from(Serde(&sample))).map_err(broken)?;
        }
        Ok(Self { environment, stylesheet, cards: Cards::load(settings, sandbox)? })
    }

    pub fn render(&self, name: &str, variables: Value) -> anyhow::Result<String> {
        self.environment.get_template(name).and_then(|template| template.render(variables)).map_err(broken)
    }
}

fn read_overrides(folder: &Path, sources: &mut BTreeMap<String, String>) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if name.starts_with('.') || !(name.ends_with(".html") || name.ends_with(".css")) {
            continue;
        }
        let is_operators_own = name.starts_with('_') && name.ends_with(".html");
        // A misspelt name would otherwise change nothing, and say nothing.
        if !is_operators_own && !sources.contains_key(&name) {
            let known = BUILT_IN.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
            bail!("{name} replaces nothing. The names are {known}; a template of your own begins with _");
        }
        let source = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        sources.insert(name, source.trim_start_matches('\u{feff}').into());
    }
    Ok(())
}

fn broken(error: minijinja::Error) -> anyhow::Error {
    let causes = std::iter::successors(Some(&error), |error| std::error::Error::source(*error)?.downcast_ref());
    let cause: &minijinja::Error = causes.last().unwrap_or(&error);
    let (name, line) = (cause.name().unwrap_or("?"), cause.line().unwrap_or(1));
    anyhow!("the template {name} is broken at line {line}: {}: {}", cause.kind(), cause.detail().unwrap_or("no detail"))
}

/// Spells out each invisible character, so that no template shows less than a text holds.
fn write_visibly(output: &mut Output, state: &mut State, value: &Value) -> Result<(), minijinja::Error> {
    let Some(text) = value.as_str().filter(|_| !value.is_safe()) else { return escape_formatter(output, state, value) };
    pieces(text).try_for_each(|piece| match piece {
        Piece::Visible(text) => escape_formatter(output, state, &text.into()),
        Piece::Invisible(c) => escape_formatter(output, state, &format!("⟦U+{:04X}⟧", u32::from(c)).into()),
    })
}

/// `2027-01-15T08:00:00.000Z` as `15 Jan 2027, 08:00 UTC`.
fn when(time: Option<&str>) -> String {
    let time = time.and_then(|time| time.parse::<jiff::Timestamp>().ok());
    time.map(|time| time.strftime("%-d %b %Y, %H:%M UTC").to_string()).unwrap_or_default()
}
