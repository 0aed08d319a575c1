//! The guard, judged by what the sandbox delivered.

mod agents;
mod attacker;
mod audiences;
mod fixture;
mod holds;
mod listing;
mod pages;
mod races;
