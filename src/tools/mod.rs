//! The tools, and the pipeline that every call of one goes through:
//!
//! `scope and availability → rate limit → arguments → (writes: plan, claim) → run → typed result → (writes: record)`

mod arguments;
mod audiences;
mod call;
mod catalog;
mod gather;
mod handler;
mod manual;
mod permit;
mod pipeline;
mod portable;
mod registry;
mod results;
mod rule;
mod schema;
mod spec;
mod tool;

use call::Access;
pub use call::Call;
pub use catalog::INSTRUCTIONS;
use permit::Permit;
pub use pipeline::Gateway;
pub use registry::{RegisteredTool, Registry};
pub use spec::{About, Kind};
pub(crate) use spec::{Card, Trial};
pub use tool::Tool;
use tool::WriteTool;
