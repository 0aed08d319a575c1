//! Gathers the settings as text, and remembers where each came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io};

use config::{File, FileFormat, Source, Value, ValueKind};

const DOT_ENV: &str = ".env";

pub(super) struct Given {
    pub text: String,
    /// The file that it was read from, if any.
    pub file: Option<String>,
    /// Whether the file is ours alone, so that a name which we do not know is a mistake.
    pub must_be_known: bool,
}

/// Settings by variable name, not yet judged. A later source replaces an earlier one.
#[derive(Default)]
pub struct Sources {
    pub(super) given: BTreeMap<String, Given>,
    pub(super) problems: Vec<String>,
}

impl Sources {
    pub fn gather(toml_file: Option<&Path>) -> Self {
        let mut sources = Self::of_file(toml_file);
        match fs::read_to_string(DOT_ENV) {
            Ok(text) => sources.add_dot_env(&text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => sources.problems.push(format!("{DOT_ENV}: {error}")),
        }
        for (name, value) in env::vars_os() {
            sources.set(&name.to_string_lossy(), &value.to_string_lossy());
        }
        sources
    }

    /// The TOML file alone.
    pub fn of_file(toml_file: Option<&Path>) -> Self {
        let mut sources = Self::default();
        if let Some(path) = toml_file
            && let Err(cause) = sources.add_toml(path)
        {
            sources.problems.push(format!("{}: {cause}", path.display()));
        }
        sources
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.given.get(name).map(|given| given.text.as_str())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.add(name.into(), value, None, false);
    }

    fn add(&mut self, name: String, text: &str, file: Option<String>, must_be_known: bool) {
        if !text.trim().is_empty() {
            self.given.insert(name, Given { text: text.trim().into(), file, must_be_known });
        }
    }

    fn add_toml(&mut self, path: &Path) -> Result<(), String> {
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let table = File::from_str(&text, FileFormat::Toml).collect().map_err(|error| without_excerpt(&error))?;
        for (key, value) in table {
            let text = match value.kind {
                // The lone comma makes an empty array an empty list, and not an unset one.
                ValueKind::Array(items) if items.is_empty() => Ok(",".into()),
                ValueKind::Array(items) => {
                    items.into_iter().map(Value::into_string).collect::<Result<Vec<_>, _>>().map(|all| all.join(","))
                }
                _ => value.into_string(),
            };
            match text {
                Ok(text) => self.add(key.to_ascii_uppercase(), &text, Some(path.display().to_string()), true),
                Err(_) => {
                    self.problems.push(format!("{}: {key} is a table, but settings have no sections", path.display()))
                }
            }
        }
        Ok(())
    }

    /// Line by line, because dotenvy's own errors have no line number and quote the line, secret and all.
    fn add_dot_env(&mut self, text: &str) {
        let mut seen = BTreeMap::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let place = format!("{DOT_ENV} line {number}");
            match dotenvy::from_read_iter(taken_literally(line).as_bytes()).next() {
                None => {}
                Some(Err(_)) => self.problems.push(format!("{place}: expected NAME=value, with any quote closed")),
                Some(Ok((_, value))) if value.trim().is_empty() => {}
                Some(Ok((name, value))) => {
                    let name = name.to_ascii_uppercase();
                    if seen.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                        self.problems.push(format!("{place}: {name} is set twice, to different values"));
                    }
                    self.add(name, &value, Some(place), false);
                }
            }
        }
    }
}

/// Quotes a value so that it means what it says. dotenvy would refuse a bare space, and cut a secret at a `$`.
fn taken_literally(line: &str) -> String {
    let Some((name, value)) = line.split_once('=') else { return line.into() };
    match value.trim_start().chars().next() {
        Some('\'') => line.into(),
        Some('"') => line.replace("\\$", "$").replace('$', "\\$"),
        _ => {
            let bare = [" #", "\t#"].iter().fold(value, |rest, mark| rest.split(mark).next().unwrap_or(rest));
            format!("{name}='{}'", bare.trim().replace('\'', r"'\''"))
        }
    }
}

/// A TOML error quotes the line, which may hold a key.
fn without_excerpt(error: &config::ConfigError) -> String {
    let text = error.to_string();
    text.lines().filter(|line| !line.contains(" |")).collect::<Vec<_>>().join(": ")
}
