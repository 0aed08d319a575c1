//! What a gathered result lacks, and how it says so.

use std::collections::BTreeMap;
use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::ToolError;
use crate::scan::{Gap, Gathered};

const MAX_PARTS_NAMED: usize = 8;
const GIVE_UP: &str = "Tell the user what is left out: another call would not get it.";

/// Stands at the top of every gathered result, so that none is partial in silence.
#[derive(Serialize, JsonSchema)]
pub struct Coverage {
    complete: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_step: Option<&'static str>,
}

impl Coverage {
    /// For a single page, which is otherwise not gathered.
    pub fn with_unreadable_items() -> Self {
        Self {
            complete: false,
            left_out: vec![format!("items: {}", Gap::Unreadable.reason())],
            next_step: Some(GIVE_UP),
        }
    }
}

/// The gaps of one result, each with the name of the part that it is in.
#[derive(Default)]
pub struct Gaps {
    found: Vec<(String, Gap)>,
    any_part_read: bool,
    any_part_failed: bool,
}

impl Gaps {
    pub fn add(&mut self, part: impl Display, gaps: impl IntoIterator<Item = Gap>) {
        self.found.extend(gaps.into_iter().map(|gap| (part.to_string(), gap)));
    }

    /// Gives a part that was read, and notes one that failed.
    pub fn attempt<T>(&mut self, part: impl Display, read: Result<T, Gap>) -> Option<T> {
        self.any_part_read |= read.is_ok();
        self.any_part_failed |= read.is_err();
        read.map_err(|gap| self.add(part, [gap])).ok()
    }

    /// Gives what a scan read, if anything, and notes what it missed.
    pub fn note<T>(&mut self, part: impl Display, read: Result<Gathered<T>, Gap>) -> Gathered<T> {
        let mut gathered = self.attempt(&part, read).unwrap_or_default();
        self.add(part, gathered.gaps.drain(..));
        gathered
    }

    pub fn absorb(&mut self, other: Self) {
        self.found.extend(other.found);
        self.any_part_read |= other.any_part_read;
        self.any_part_failed |= other.any_part_failed;
    }

    /// `advice` says how to ask for less, or for the rest.
    ///
    /// Fails if every part did, or for what is not one part's trouble, such as a connection that has ended.
    pub fn coverage(self, advice: &'static str) -> Result<Coverage, ToolError> {
        let gaps = || self.found.iter().map(|(_, gap)| gap);
        let is_fatal = |gap: &&Gap| matches!(gap, Gap::Failed(error) if !error.is_for_the_model());
        if let Some(gap) =
            gaps().find(is_fatal).or(gaps().next().filter(|_| self.any_part_failed && !self.any_part_read))
        {
            return Err(gap.clone().into());
        }
        let next_step = match gaps().next() {
            None => None,
            Some(_) if gaps().any(|gap| matches!(gap, Gap::Spent | Gap::TooLong)) => Some(advice),
            Some(_) if gaps().any(Gap::may_pass) => Some("Call again shortly for what is left out."),
            Some(_) => Some(GIVE_UP),
        };
        Ok(Coverage { complete: self.found.is_empty(), left_out: self.sentences(), next_step })
    }

    /// One for each reason, so that they stay short however many parts there are.
    fn sentences(&self) -> Vec<String> {
        let mut parts_by_reason = BTreeMap::<_, Vec<&str>>::new();
        for (part, gap) in &self.found {
            let parts = parts_by_reason.entry(gap.reason()).or_default();
            if !parts.contains(&part.as_str()) {
                parts.push(part);
            }
        }
        let sentence = |(reason, parts): (String, Vec<&str>)| match parts.split_at_checked(MAX_PARTS_NAMED) {
            Some((named, rest @ [_, ..])) => format!("{} and {} more: {reason}", named.join(", "), rest.len()),
            _ => format!("{}: {reason}", parts.join(", ")),
        };
        parts_by_reason.into_iter().map(sentence).collect()
    }
}
