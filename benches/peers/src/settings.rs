//! The environment variables through which the benchmark sets up a process.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// The value of a required variable.
pub fn variable(name: &str) -> Result<String> {
    std::env::var(name).with_context(|| format!("{name} must be set"))
}

/// Where to listen: loopback, at `PORT`.
pub fn address() -> Result<SocketAddr> {
    Ok((Ipv4Addr::LOCALHOST, variable("PORT")?.parse()?).into())
}

/// The tool definitions in `TOOLS_FILE`.
pub fn tools<T: DeserializeOwned>() -> Result<Vec<T>> {
    Ok(serde_json::from_slice(&std::fs::read(variable("TOOLS_FILE")?)?)?)
}
