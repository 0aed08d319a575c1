//! The authorization server and its pages, as clients and browsers meet them.

mod steps;

mod anonymous_limits;
mod ask_first;
mod authorize;
mod bearer;
mod callback;
mod codes;
mod connections;
mod consent;
mod device_flow;
mod discovery;
mod documents;
mod hosts;
mod known_clients;
mod lifetimes;
mod operator_clients;
mod refresh;
mod registration;
mod revocation;
mod second_thoughts;
mod sign_in;
mod templates;
