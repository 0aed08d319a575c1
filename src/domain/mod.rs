//! The values that every layer speaks of. Text becomes one of these at the edge, and is never checked again.

mod action;
mod agent;
mod ask_first;
mod audience;
mod id;
mod known_client;
mod principal;
mod redirect;
mod scope;
mod send;
mod time;
mod tool_error;
mod ven;
mod words;

pub use action::{ActionState, Cancellation, HoldReason};
pub use agent::AgentReport;
pub use ask_first::AskFirst;
pub use audience::{Audience, Party, Subject};
pub use id::Id;
pub use known_client::{KnownClient, redirect_rules};
pub use principal::{HubId, Principal, PrincipalKind};
pub use redirect::{RedirectRule, RedirectUri, RedirectUris, is_loopback};
pub use scope::{Scope, Scopes};
pub use send::{SendLimits, Transfer};
pub mod text;
pub use text::disturbs_text;
pub use time::{Clock, DAY, HOUR, MINUTE, Time};
pub use tool_error::ToolError;
pub use ven::{Ven, parse_decimal, serialize_decimal};
pub use words::Words;
