//! What one check found.

use std::fmt::Display;

use serde::Serialize;

#[derive(Serialize)]
pub struct Check {
    pub id: String,
    pub status: Status,
    pub summary: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Status {
    Pass,
    Warn,
    Fail,
    Skip,
}

impl Status {
    pub fn of(self, id: &str, summary: impl Display) -> Check {
        Check { id: id.into(), status: self, summary: summary.to_string(), remedy: None }
    }
}

impl Check {
    pub fn remedy(self, remedy: impl Display) -> Self {
        Self { remedy: Some(remedy.to_string()), ..self }
    }
}
