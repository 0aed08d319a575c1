//! The command line and the settings, through the real binary.

pub mod process;

mod access;
mod actions;
mod copy;
mod database;
mod members;
mod restore;

mod demo;
mod doctor;
mod documents;
mod keys;
mod ledger;
mod observing;
#[cfg(unix)]
mod postgres;
mod proxy;
mod settings;
mod usage;

// Cargo builds an example, but does not run its tests.
#[allow(dead_code)]
#[path = "../../examples/notebook.rs"]
mod notebook_example;
