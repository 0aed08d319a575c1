//! Judges each setting, and collects every problem so that one message can name them all.

use std::fmt::Display;

use super::sources::{Given, Sources};

#[derive(Debug, thiserror::Error)]
#[error("the settings are not usable:\n  {}", .0.join("\n  "))]
pub struct SettingsError(pub Vec<String>);

/// Whether a setting's default may allow more than the operator meant to, so that its misspelling must not pass.
fn restricts(setting: &str) -> bool {
    const MARKS: [&str; 11] =
        ["VEN_", "ASK_", "LIMIT", "ABLED", "_SCOPES", "ALLOWED_", "MAX_", "_DAYS", "_SECONDS", "_PER_MINUTE", "BIND_"];
    MARKS.iter().any(|mark| setting.contains(mark))
}

/// Whether the default would quietly stand in for a setting, as an empty database would. Other programs have such
/// names too, so one counts as a misspelling only while ours is not set.
fn has_misleading_default(setting: &str) -> bool {
    ["DATABASE_", "TRUSTED_"].iter().any(|mark| setting.contains(mark))
}

/// Kubernetes gives each pod such variables for every service beside it, and one of those may be `ven-rates`.
fn is_service_link(name: &str, given: &Given) -> bool {
    let protocols = ["TCP", "UDP", "SCTP"];
    let is_link = name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || name.ends_with("_PORT") && given.text.contains("://")
        || name.split_once("_PORT_").is_some_and(|(_, rest)| rest.split('_').any(|word| protocols.contains(&word)));
    is_link && !given.must_be_known
}

pub(super) struct Reader {
    sources: Sources,
    known: Vec<&'static str>,
}

/// A problem never quotes the value, which may be a secret. Only an entry of a list of names is quoted.
impl Reader {
    pub fn new(sources: Sources) -> Self {
        Self { sources, known: Vec::new() }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.sources.given.contains_key(name)
    }

    pub fn problem(&mut self, name: &str, rule: impl Display) {
        let file = self.sources.given.get(name).and_then(|given| given.file.as_ref());
        let place = file.map(|file| format!(" ({file})")).unwrap_or_default();
        self.sources.problems.push(format!("{name}{place}: {rule}"));
    }

    pub fn optional<T, E: Display>(&mut self, name: &'static str, parse: impl Fn(&str) -> Result<T, E>) -> Option<T> {
        self.known.push(name);
        parse(&self.sources.given.get(name)?.text).map_err(|rule| self.problem(name, rule)).ok()
    }

    pub fn required<T, E: Display>(&mut self, name: &'static str, parse: impl Fn(&str) -> Result<T, E>) -> Option<T> {
        if !self.is_set(name) && !self.sources.incomplete {
            self.problem(name, "is required");
        }
        self.optional(name, parse)
    }

    /// `default` is spelled as an operator would spell it.
    pub fn or<T, E: Display>(&mut self, name: &'static str, default: &str, parse: impl Fn(&str) -> Result<T, E>) -> T {
        self.optional(name, &parse).or_else(|| parse(default).ok()).expect("every default is valid")
    }

    /// Adds the names that nothing asked for, where they are likely to be mistakes, and gives every problem.
    pub fn finish(mut self) -> Vec<String> {
        let unknown = self.sources.given.iter().filter(|(name, _)| !self.known.contains(&name.as_str()));
        let mistakes: Vec<_> = unknown
            .filter(|(name, given)| !is_service_link(name, given))
            .filter_map(|(name, given)| {
                let upper = name.to_ascii_uppercase();
                let distance = |known: &&&str| strsim::damerau_levenshtein(known, &upper);
                let likely = self.known.iter().min_by_key(distance).filter(|known| distance(known) <= 2);
                let matters = |known: &&str| restricts(known) || (has_misleading_default(known) && !self.is_set(known));
                let misspelt = upper.starts_with("VEN_") || likely.is_some_and(matters);
                let hint = likely.map(|known| format!("; did you mean {known}?")).unwrap_or_default();
                (given.must_be_known || misspelt).then(|| (name.clone(), hint))
            })
            .collect();
        for (name, hint) in mistakes {
            self.problem(&name, format!("is not a setting{hint}"));
        }
        self.sources.problems
    }
}
