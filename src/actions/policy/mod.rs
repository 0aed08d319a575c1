//! The rules. They are pure: the caller reads what they need under the HubID's lock, and passes it in.

pub mod evidence;
pub mod guard;
pub mod links;
pub mod mandate;
#[cfg(test)]
mod tests;
