//! HubID's API. Each file below has one domain's routes and shapes; a route is a [`Request`], which the client sends.

mod client;
pub mod hubs;
pub mod lookups;
pub mod messages;
pub mod people;
mod request;
pub mod signin;
pub mod transfers;
pub mod wallet;

pub use client::{Client, Jwt};
pub use request::{Paging, Request};
