//! Logs and metrics.

mod json;
pub mod logs;
pub mod metrics;
mod request_id;

pub use request_id::RequestId;
