//! The changes that only an operator makes.

pub mod clients;
pub mod keys;
pub mod switches;
