//! `/allowed`: whom a HubID's apps may reach without asking.

mod change;
mod form;
mod show;

pub use change::change;
pub use show::show;
