//! The token endpoint, with a file for each grant type. Each grant is one transaction, and calls no other service.

mod code;
mod denial;
mod device_code;
mod endpoint;
mod issue;
mod refresh;
mod span;

pub use endpoint::exchange;
