//! HubID has few filters, so the connector pages through its lists and filters for the model.
//!
//! A [`Gatherer`] holds one call's allowance of requests, with which any number of [`Scan`]s read their lists. The
//! result's [`Coverage`] names every [`Gap`] that they left.

mod coverage;
mod gatherer;

pub use coverage::{Coverage, Gaps};
pub use gatherer::Gatherer;

pub use crate::scan::{Bound, Gap, Gathered, Scan, Window};
