//! Acting at HubID for a principal: proving a sign-in, and keeping a connection's JWT alive.

mod agents;
mod caller;
mod identity;
mod renewal;

pub use super::credential::Credential;
pub use caller::Credentials;
pub use identity::{Identity, SignInError};
