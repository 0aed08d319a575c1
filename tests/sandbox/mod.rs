//! The stand-ins themselves, called as the connector calls them. Other tests trust what they report.

mod caller;
mod deliveries;
mod large;
mod routes;
