//! The right to write, for a call and for an approval alike. The store has the last word, since this process's memory
//! may be a second behind.

use crate::context::Context;
use crate::domain::{Cancellation, Scopes, Time, ToolError};
use crate::store::WriteStanding;

#[derive(Clone, Copy)]
pub enum Forbidden {
    ConnectionEnded,
    ToolOff,
    ScopeLost,
}

pub fn authorize(
    cx: &Context,
    standing: Option<WriteStanding>,
    tool: &str,
    scopes: Scopes,
    now: Time,
) -> Result<WriteStanding, Forbidden> {
    let settings = &cx.settings;
    let standing = standing.filter(|standing| standing.connection.serves(&settings.resource, now));
    let standing = standing.ok_or(Forbidden::ConnectionEnded)?;
    if standing.kill_switches > 0 || settings.disabled_tools.iter().any(|disabled| disabled == tool) {
        return Err(Forbidden::ToolOff);
    }
    if (standing.connection.held_scopes(settings.enabled_scopes) & scopes).is_empty() {
        return Err(Forbidden::ScopeLost);
    }
    Ok(standing)
}

impl From<Forbidden> for ToolError {
    fn from(forbidden: Forbidden) -> Self {
        match forbidden {
            Forbidden::ConnectionEnded => Self::SignedOut,
            Forbidden::ToolOff => Self::NoSuchTool,
            Forbidden::ScopeLost => Self::MissingScope,
        }
    }
}

impl From<Forbidden> for Cancellation {
    fn from(forbidden: Forbidden) -> Self {
        match forbidden {
            Forbidden::ConnectionEnded => Self::ConnectionEnded,
            Forbidden::ToolOff => Self::ToolOff,
            Forbidden::ScopeLost => Self::ScopeLost,
        }
    }
}
