//! Who may call: the OAuth server, bearer tokens, HubID credentials and rate limits.

pub mod credentials;
pub mod limits;
pub mod oauth;
