//! The tools, and the pipeline that every call of one goes through:
//!
//! `scope and availability → rate limit → arguments → (writes: claim) → run → typed result → (writes: audit)`

mod arguments;
mod call;
mod catalog;
mod manual;
mod pipeline;
mod registry;
mod rule;
mod schema;
mod spec;
mod tool;

pub use call::Call;
pub use catalog::INSTRUCTIONS;
pub use pipeline::Gateway;
pub use registry::{RegisteredTool, Registry};
pub use spec::{About, Kind};
pub(crate) use spec::{Card, Trial};
pub use tool::Tool;
