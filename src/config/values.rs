//! Reads one kind of value each, as people write it.

use std::convert::Infallible;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::time::Duration;

use ipnet::IpNet;
use url::Url;

use crate::domain::{DAY, Scope, Scopes, is_loopback};
use crate::secrets::Secret;

type Parsed<T> = Result<T, String>;

pub fn text(value: &str) -> Result<String, Infallible> {
    Ok(value.into())
}

/// A secret that is sent in a header.
pub fn header_secret(value: &str) -> Parsed<Secret> {
    let fits = value.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ');
    fits.then(|| value.into()).ok_or("must be printable ASCII on one line".into())
}

pub fn flag(value: &str) -> Parsed<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("must be true or false".into()),
    }
}

pub fn number(range: RangeInclusive<u32>) -> impl Fn(&str) -> Parsed<u32> {
    move |value| {
        let number = value.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
    }
}

pub fn count(value: &str) -> Parsed<u32> {
    number(1..=u32::MAX)(value)
}

pub fn seconds(range: RangeInclusive<u32>) -> impl Fn(&str) -> Parsed<Duration> {
    let number = number(range);
    move |value| Ok(Duration::from_secs(number(value)?.into()))
}

pub fn days(value: &str) -> Parsed<Duration> {
    Ok(DAY * number(1..=36_500)(value)?)
}

fn entries(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty())
}

/// Only up to any `=`: where two lines have run together, what follows it may be a secret.
fn quoted(entry: &str) -> String {
    format!("{:?}", entry.split_inclusive('=').next().unwrap_or(entry))
}

pub fn list<T, E: Display>(parse: impl Fn(&str) -> Result<T, E>) -> impl Fn(&str) -> Parsed<Vec<T>> {
    move |value| entries(value).map(|entry| parse(entry).map_err(|rule| format!("{} {rule}", quoted(entry)))).collect()
}

/// As [`list`], but a bad entry is not quoted.
pub fn secret_list<T, E>(parse: impl Fn(&str) -> Result<T, E>) -> impl Fn(&str) -> Result<Vec<T>, E> {
    move |value| entries(value).map(&parse).collect()
}

pub fn scopes(value: &str) -> Parsed<Scopes> {
    let scope = |name: &str| name.parse::<Scope>().map_err(|_| format!("is not one of: {}", Scopes::all()));
    let scopes: Scopes = list(scope)(value)?.into_iter().collect();
    if scopes.is_empty() { Err("must name at least one scope".into()) } else { Ok(scopes) }
}

pub fn service_url(value: &str) -> Parsed<Url> {
    let plain = |url: &Url| url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@');
    let url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https") && plain(url));
    url.ok_or("must be an http or https URL, with no password or query".into())
}

/// A bare host and port is taken as http, as curl takes it.
pub fn proxy_url(value: &str) -> Parsed<Secret> {
    let url = Url::parse(&if value.contains("://") { value.into() } else { format!("http://{value}") });
    let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    let url = url.filter(|url| url.query().is_none() && url.fragment().is_none());
    url.map(|url| url.as_str().into())
        .ok_or("must be http://USER:PASSWORD@HOST:PORT or https://…, with odd characters percent-encoded".into())
}

pub fn public_url(value: &str) -> Parsed<Url> {
    let url = service_url(value)?;
    if url.scheme() == "http" && !is_loopback(&url) {
        return Err("must be https, unless its host is loopback".into());
    }
    if !url.path().trim_matches('/').is_empty() {
        return Err("must have no path: /mcp is added to it".into());
    }
    Ok(url)
}

pub fn database_url(value: &str) -> Parsed<Secret> {
    match Url::parse(value) {
        Ok(_) if value.contains(":memory:") || value.contains("mode=memory") => {
            Err("must be on disk, or a restart would forget the Ven ledger".into())
        }
        Ok(url) if matches!(url.scheme(), "sqlite" | "postgres" | "postgresql") => Ok(value.into()),
        _ => {
            Err("must be sqlite://FILE or postgres://USER:PASSWORD@HOST/NAME, with odd characters percent-encoded"
                .into())
        }
    }
}

/// As a browser spells it in the `Origin` header.
pub fn origin(value: &str) -> Parsed<String> {
    let url = Url::parse(value).ok().filter(|url| url.has_host() && matches!(url.path(), "" | "/"));
    let url = url.filter(|_| !value.contains(['*', '@'])).ok_or("is not an origin such as https://app.example")?;
    Ok(url[..url::Position::AfterPort].into())
}

/// A host name. A port is ignored, as it is in a request.
pub fn host(value: &str) -> Parsed<String> {
    let url = Url::parse(&format!("http://{value}")).ok().filter(|_| !value.contains(['*', '/', '@']));
    url.and_then(|url| url.host_str().map(String::from)).ok_or("is not an exact host name".into())
}

pub fn address_range(value: &str) -> Parsed<IpNet> {
    let range = value.parse().or_else(|_| value.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "is not an address, or a range such as 10.0.0.0/8".into())
}

pub fn address(value: &str) -> Parsed<IpAddr> {
    if value == "localhost" {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    value.trim_matches(['[', ']']).parse().map_err(|_| "must be an IP address".into())
}

pub fn listener(value: &str) -> Parsed<SocketAddr> {
    let socket = value.rsplit_once(':').and_then(|(host, port)| Some((address(host).ok()?, port.parse().ok()?)));
    socket.map(SocketAddr::from).ok_or("must be an address and a port, such as 127.0.0.1:9090".into())
}

/// A label may hold spaces, so only commas separate these entries.
pub fn client_names(value: &str) -> Parsed<Vec<(String, String)>> {
    let named = |entry: &str| {
        let (name, label) =
            entry.split_once('=').filter(|(_, label)| !label.trim().is_empty() && !label.contains('='))?;
        Some((host(name.trim()).ok()?, label.trim().into()))
    };
    let entries = value.split(',').filter(|entry| !entry.trim().is_empty());
    entries.map(|entry| named(entry).ok_or_else(|| format!("{} is not host=Label", quoted(entry)))).collect()
}
