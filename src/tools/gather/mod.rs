//! HubID has few filters, so the connector pages through its lists and filters for the model.
//!
//! A [`Gatherer`] holds one call's allowance of requests. A [`Scan`] reads one list with it, fetching the pages that
//! `outline` finds necessary. Whatever could not be read is a [`Gap`], and the result's [`Coverage`] names them all.

mod coverage;
mod gap;
mod gathered;
mod gatherer;
mod outline;
mod scan;
mod window;

pub use coverage::{Coverage, Gaps};
pub use gap::Gap;
pub use gathered::Gathered;
pub use gatherer::Gatherer;
pub use scan::Scan;
pub use window::{Bound, Window};
