//! Who may call: the OAuth server, bearer tokens, HubID credentials and rate limits.

mod changes;
mod credential;
pub mod credentials;
mod error;
mod kill_switches;
pub mod limits;
pub mod narrowing;
pub mod oauth;
mod service;
mod session;
pub mod sign_in;
mod tokens;

pub use error::{AskError, AuthError};
pub use service::Auth;
pub use session::Session;
pub use tokens::Caller;
