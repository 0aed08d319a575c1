//! What a form's handler has to tell the page that follows. It rides in a cookie, so no link can claim it and no
//! reload repeats it.

use std::collections::BTreeMap;

use actix_web::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::domain::Ven;

/// A cookie holds 4 KiB at most.
const MAX_TEXT_CHARS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Key(KeyProblem),
    Member(MemberProblem),
    WrongCode,
    /// What became of the connection with this id.
    Connection(Change, String),
    List(ListChange),
    /// How many of the actions that were decided together are in each state.
    Decided(BTreeMap<String, usize>),
    /// The form changed nothing. No template can leave this one out, or the next.
    Unheeded(Unheeded),
    /// Why an approval could not be made just now.
    Postponed(String),
}

/// Why the agent key must be given again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyProblem {
    Missing,
    Wrong,
    Outage,
    /// Another field was wrong, and a key is never put back into a page.
    NotKept,
}

/// Why a member's sign-in to the pages failed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberProblem {
    Cancelled,
    Agent,
    Outage,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Saved,
    Unchanged,
    Revoked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unheeded {
    SignedOut,
    SomeoneElse,
    /// Enter was pressed in a field, which allows nothing.
    NoButton,
    /// A key came with the HubID button. A password manager may have filled it in unseen.
    KeyAndMember,
    NothingTicked,
    TooLate,
    DeviceNeedsSignIn,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ListChange {
    Added {
        count: usize,
    },
    Saved {
        names: String,
        per_24h: String,
    },
    Unchanged {
        names: String,
        per_24h: String,
    },
    Removed {
        names: String,
    },
    /// The form was about someone who is not on the list.
    Absent,
}

impl ListChange {
    pub fn saved(names: impl Iterator<Item = String>, per_24h: Ven, is_change: bool) -> Self {
        let per_24h = per_24h.in_full();
        match joined(names) {
            Some(names) if is_change => Self::Saved { names, per_24h },
            Some(names) => Self::Unchanged { names, per_24h },
            None => Self::Absent,
        }
    }

    pub fn removed(names: impl Iterator<Item = String>) -> Self {
        joined(names).map_or(Self::Absent, |names| Self::Removed { names })
    }
}

fn joined(names: impl Iterator<Item = String>) -> Option<String> {
    names.reduce(|all, name| format!("{all}, {name}")).map(|all| shortened(&all))
}

fn shortened(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}

impl Notice {
    pub fn postponed(cause: &str) -> Self {
        Self::Postponed(shortened(cause))
    }

    /// That of the page which shows it.
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Key(KeyProblem::Outage) | Self::Member(MemberProblem::Outage) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Key(_) | Self::Member(_) | Self::WrongCode => StatusCode::BAD_REQUEST,
            Self::Connection(..) | Self::List(_) | Self::Decided(_) | Self::Unheeded(_) | Self::Postponed(_) => {
                StatusCode::OK
            }
        }
    }

    /// The cookie's value, for the page at `path`.
    pub fn encode(&self, path: &str) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!([path, self]).to_string())
    }

    /// Nothing, if it was meant for another page, which another tab is about to open.
    pub fn decode(cookie: &str, path: &str) -> Option<Self> {
        let json = BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?;
        let (meant_for, notice): (String, Self) = serde_json::from_slice(&json).ok()?;
        (meant_for == path).then_some(notice)
    }
}
