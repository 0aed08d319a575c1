use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context as _, ensure};

use super::Invocation;
use crate::upstream::Http;

pub async fn run(invocation: &Invocation) -> anyhow::Result<()> {
    let mut address = invocation.settings()?.listen;
    match address {
        _ if !address.ip().is_unspecified() => {}
        SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    let client = Http::direct(Http::system_tls()?).timeout(Duration::from_secs(4)).build()?;
    let response = client.get(format!("http://{address}/readyz")).send().await.context("the server does not answer")?;
    ensure!(response.status().is_success(), "the server is not ready: {}", response.text().await?.trim());
    Ok(())
}
