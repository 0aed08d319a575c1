//! Reads HubID's lists, which have few filters and no known order, in as few pages as the dates allow.
//!
//! A [`Scan`] fetches the pages that `outline` finds necessary. Whatever could not be read is a [`Gap`].

mod gap;
mod gathered;
mod outline;
mod pages;
mod reader;
mod window;

pub use gap::Gap;
pub use gathered::Gathered;
pub use pages::{PAGE_SIZE, Scan};
pub use reader::{MAX_AT_ONCE, Reader};
pub use window::{Bound, Window};
