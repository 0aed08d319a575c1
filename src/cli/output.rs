//! Prints a command's result for a person, or with `--json` for a program.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::Table;
use comfy_table::presets::NOTHING;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use crate::domain::disturbs_text;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn report(self, json: Value, text: impl Display) -> anyhow::Result<()> {
        Ok(if self.json { writeln!(io::stdout(), "{json:#}") } else { writeln!(io::stdout(), "{text}") }?)
    }

    /// Each row is an object. The table shows `columns`, and the JSON shows every field.
    pub fn list(self, rows: Vec<Value>, columns: &[&str], when_empty: &str) -> anyhow::Result<()> {
        let mut listing = self.listing(columns, when_empty);
        listing.add(rows)?;
        listing.finish()
    }

    /// A list that is printed a page at a time.
    pub fn listing<'a>(self, columns: &'a [&'a str], when_empty: &'a str) -> Listing<'a> {
        Listing { json: self.json, columns, when_empty, empty: true }
    }
}

pub struct Listing<'a> {
    json: bool,
    columns: &'a [&'a str],
    when_empty: &'a str,
    empty: bool,
}

impl Listing<'_> {
    pub fn add(&mut self, rows: Vec<Value>) -> io::Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let text = if self.json {
            let before = if self.empty { "[" } else { "," };
            let objects: Vec<_> = rows.iter().map(to_json).collect();
            format!("{before}\n{}", objects.join(",\n"))
        } else {
            table(&rows, self.columns) + "\n"
        };
        self.empty = false;
        io::stdout().write_all(text.as_bytes())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let end = match (self.json, self.empty) {
            (true, true) => "[]",
            (true, false) => "\n]",
            (false, true) => self.when_empty,
            (false, false) => return Ok(()),
        };
        Ok(writeln!(io::stdout(), "{end}")?)
    }
}

fn table(rows: &[Value], columns: &[&str]) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(columns.iter().map(|name| name.replace('_', " ").to_uppercase()));
    table.add_rows(rows.iter().map(|row| columns.iter().map(|name| cell(&row[name]))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// A client's name or a send's purpose must not be able to drive the operator's terminal.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.replace(disturbs_text, "\u{fffd}"),
        Value::Array(items) if items.is_empty() => "-".into(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => to_json(other),
    }
}

/// On one line, and safe on a terminal: JSON itself escapes only some of the control characters.
pub fn to_json(value: &Value) -> String {
    let json = value.to_string();
    if !json.contains(disturbs_text) {
        return json;
    }
    json.chars().map(|c| if disturbs_text(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// On standard error, and only if that is a terminal.
pub fn progress(doing: &'static str, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {human_pos}/{human_len}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg} {human_pos}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_message(doing).with_finish(indicatif::ProgressFinish::AndClear)
}
