//! HubID's API. Each file below has one domain's routes and shapes; a route is a [`Request`], which the client sends.

mod balance;
mod client;
pub mod hubs;
pub mod lookups;
pub mod messages;
mod paging;
pub mod people;
mod request;
pub mod signin;
pub mod transfers;
pub mod wallet;

pub use balance::Balance;
pub use client::{Client, Jwt};
pub use paging::Paging;
pub use request::Request;
