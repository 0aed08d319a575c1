//! The cards: HTML documents in which a client shows a tool's result (MCP Apps). They hold no member's data.
//!
//! Each is put together once, at the start, from `templates/cards`. `TEMPLATES_DIR/cards` can replace any file.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use minijinja::{Environment, Value, context};
use regex_lite::Regex;
use strum::VariantArray;

use crate::config::Settings;
use crate::secrets::Digest;
use crate::tools::Card;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../templates/cards/", $name)))),*] };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "card.html",
    "card.css",
    "values.js",
    "host.js",
    "format.js",
    "parts.js",
    "view.js",
    "action.js",
    "wallet.js",
    "rates.js",
    "events.js",
    "catch-up.js",
];

/// The modules that every card has before its own. Each imports only from those before it.
const SHARED_SCRIPTS: [&str; 5] = ["values.js", "host.js", "format.js", "parts.js", "view.js"];

const ICON: &[u8] = include_bytes!("../templates/icon.png");
/// The icon travels in every handshake.
const MAX_ICON_BYTES: usize = 64 * 1024;

type Sources = BTreeMap<&'static str, String>;

#[derive(Clone)]
pub struct Cards {
    /// In the order of [`Card::VARIANTS`].
    pub documents: Vec<Document>,
    /// The PNG that a client shows beside the server's name and above its cards.
    pub icon: Bytes,
}

#[derive(Clone)]
pub struct Document {
    pub name: &'static str,
    pub title: &'static str,
    /// Holds a digest of `html`, so that no client shows a copy that is out of date.
    pub uri: String,
    pub html: String,
}

impl Cards {
    pub fn load(settings: &Settings, sandbox: bool) -> anyhow::Result<Self> {
        let mut sources: Sources = BUILT_IN.iter().map(|&(name, source)| (name, source.into())).collect();
        let mut icon = Bytes::from_static(ICON);
        if let Some(folder) = &settings.templates_dir {
            let in_folder = || format!("TEMPLATES_DIR ({})", folder.display());
            read_overrides(&folder.join("cards"), &mut sources).with_context(in_folder)?;
            icon = read_icon(&folder.join("icon.png")).with_context(in_folder)?.unwrap_or(icon);
        }
        let documents = Card::VARIANTS.iter().map(|card| Document::render(*card, &sources, settings, sandbox));
        Ok(Self { documents: documents.collect::<Result<_, _>>()?, icon })
    }

    pub fn uri(&self, card: Card) -> &str {
        &self.documents[card as usize].uri
    }
}

impl Document {
    fn render(card: Card, sources: &Sources, settings: &Settings, sandbox: bool) -> anyhow::Result<Self> {
        let name: &str = card.into();
        let title = match card {
            Card::Action => "Action",
            Card::Wallet => "Wallet",
            Card::Rates => "Rates",
            Card::Events => "Events",
            Card::CatchUp => "Catch-up",
        };
        let variables = context! {
            title,
            sandbox,
            card => name,
            brand => settings.brand_name.as_str(),
            origin => settings.issuer.as_str(),
            style => Value::from_safe_string(sources["card.css"].clone()),
            script => Value::from_safe_string(script_of(name, sources)?),
        };
        let html = Environment::new()
            .render_named_str("cards/card.html", &sources["card.html"], variables)
            .context("the template cards/card.html is broken")?;
        let uri = format!("ui://hub-mcp/{name}-{}.html", hex::encode(&Digest::of(&html).0[..6]));
        Ok(Self { name, title, uri, html })
    }
}

/// A card can fetch nothing, so its modules become one. Their imports, which serve the type checker, are dropped.
fn script_of(card: &str, sources: &Sources) -> anyhow::Result<String> {
    let own = format!("{card}.js");
    let modules: Vec<&str> = SHARED_SCRIPTS.into_iter().chain([own.as_str()]).map(|name| &*sources[name]).collect();
    let import = Regex::new(r"(?m)^import \{[^}]*\} from .*")?;
    Ok(import.replace_all(&modules.join("\n"), "").replace("</script", r"<\/script"))
}

fn read_overrides(folder: &Path, sources: &mut Sources) -> anyhow::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder).context("cannot read cards")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || ![".html", ".css", ".js"].iter().any(|extension| name.ends_with(extension)) {
            continue;
        }
        let Some(source) = sources.get_mut(name.as_str()) else {
            let known: Vec<_> = BUILT_IN.iter().map(|(name, _)| *name).collect();
            bail!("cards/{name} replaces nothing. The names are {}", known.join(", "));
        };
        let text = fs::read_to_string(entry.path()).with_context(|| format!("cannot read cards/{name}"))?;
        *source = text.trim_start_matches('\u{feff}').into();
    }
    Ok(())
}

fn read_icon(path: &Path) -> anyhow::Result<Option<Bytes>> {
    if !path.exists() {
        return Ok(None);
    }
    let icon = fs::read(path).context("cannot read icon.png")?;
    ensure!(
        icon.starts_with(b"\x89PNG") && icon.len() <= MAX_ICON_BYTES,
        "icon.png must be a PNG of at most {MAX_ICON_BYTES} bytes"
    );
    Ok(Some(icon.into()))
}
