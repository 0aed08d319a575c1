//! Who is calling: proving a sign-in with HubID, admitting a bearer token, and keeping a connection's JWT alive.

mod credential;
mod identity;
mod last_use;
mod renewal;
mod session;
mod sessions;

pub use credential::Credential;
pub use identity::{Identity, SignInError};
pub use session::{Caller, Session};
pub use sessions::Sessions;
