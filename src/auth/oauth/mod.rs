//! The OAuth 2.1 authorization server. What a browser sees of it is in `pages`.

pub mod authorize;
mod client_auth;
mod client_name;
pub mod consent;
pub mod device;
pub mod documents;
mod error;
mod grant_type;
pub mod headless;
mod metadata;
mod post;
mod refresh_limit;
mod register;
mod revoke;
mod routes;
mod service;
mod slow_secrets;
mod token;

pub use routes::CLIENT_PATHS;
pub use service::OAuth;
