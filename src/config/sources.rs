//! Gathers the settings as text, and remembers where each came from.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::{env, fs, io};

use config::{File, FileFormat, Source, Value, ValueKind};

use super::dot_env;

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
    /// A file could not be read, so a setting that seems to be missing may well be in it.
    pub(super) incomplete: bool,
}

impl Sources {
    pub fn gather(toml_file: Option<&Path>) -> Self {
        let mut sources = Self::of_file(toml_file);
        match read_text(DOT_ENV.as_ref()) {
            Ok(text) => sources.add_dot_env(&text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => sources.unreadable(DOT_ENV, error),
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
            sources.unreadable(path.display(), cause);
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
        let text = read_text(path).map_err(|error| error.to_string())?;
        let table = File::from_str(&text, FileFormat::Toml).collect().map_err(|error| without_excerpt(&error))?;
        let mut seen = BTreeMap::new();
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
                Ok(text) => self.add_from_file(&key, &text, path.display().to_string(), true, &mut seen),
                Err(_) => {
                    self.problems.push(format!("{}: {key} is a table, but settings have no sections", path.display()))
                }
            }
        }
        Ok(())
    }

    fn add_dot_env(&mut self, text: &str) {
        let mut seen = BTreeMap::new();
        for (number, line) in (1..).zip(text.lines()) {
            let place = format!("{DOT_ENV} line {number}");
            match dot_env::assignment(line) {
                Ok(Some((name, value))) => self.add_from_file(&name, &value, place, false, &mut seen),
                Ok(None) => {}
                Err(cause) => self.problems.push(format!("{place}: {cause}")),
            }
        }
    }

    /// `seen` is what this file has set so far. Of two values, the one that would win may be the higher cap.
    fn add_from_file(
        &mut self,
        name: &str,
        text: &str,
        place: String,
        must_be_known: bool,
        seen: &mut BTreeMap<String, String>,
    ) {
        let (name, text) = (name.to_ascii_uppercase(), text.trim());
        if !text.is_empty() && seen.insert(name.clone(), text.into()).is_some_and(|earlier| earlier != text) {
            self.problems.push(format!("{place}: {name} is set twice, to different values"));
        }
        self.add(name, text, Some(place), must_be_known);
    }

    fn unreadable(&mut self, file: impl Display, cause: impl Display) {
        self.problems.push(format!("{file}: {cause}"));
        self.incomplete = true;
    }
}

/// With no byte-order mark, and one kind of line end: a lone CR would let a comment swallow the lines after it.
fn read_text(path: &Path) -> io::Result<String> {
    let text = String::from_utf8(fs::read(path)?).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| io::Error::other("is not UTF-8 text: save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// A TOML error quotes the line, which may hold a key.
fn without_excerpt(error: &config::ConfigError) -> String {
    let text = error.to_string();
    text.lines().filter(|line| !line.contains(" |")).collect::<Vec<_>>().join(": ")
}
