//! How what was read is shown: every result within one budget, and every list paged in one way.

mod listing;
mod shorten;
mod shown;

pub use listing::Listing;
pub use shown::{Room, Shown};
