//! The changes that only an operator makes.

pub mod clients;
pub mod grants;
pub mod keys;
pub mod members;
pub mod restore;
pub mod switches;
