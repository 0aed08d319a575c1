//! Bearer tokens: admitting them, and noting when their connections were last used.

mod cache;
mod last_use;

pub use cache::{Caller, Tokens};
