//! The HTTP server, and the helpers with which its endpoints read a request.

mod chunked;
mod health;
mod jobs;
mod origin;
pub mod request;
mod routes;
pub mod server;
mod services;
