//! What a form's handler has to tell the page that follows. It rides in a cookie, so no link can claim it and no
//! reload repeats it.

use actix_web::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Key(KeyProblem),
    Member(MemberProblem),
    WrongCode,
    /// What became of the connection with this id.
    Connection(Change, String),
    /// The form changed nothing. No template can leave this one out.
    Unheeded(Unheeded),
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
    DeviceHasHeard,
    DeviceNeedsSignIn,
}

impl Notice {
    /// That of the page which shows it.
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Key(KeyProblem::Outage) | Self::Member(MemberProblem::Outage) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Key(_) | Self::Member(_) | Self::WrongCode => StatusCode::BAD_REQUEST,
            Self::Connection(..) | Self::Unheeded(_) => StatusCode::OK,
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
