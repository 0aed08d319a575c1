//! Which addresses a document may be fetched from.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;

/// From IANA's registries of special-purpose addresses.
const NOT_PUBLIC: [&str; 18] = [
    "0.0.0.0/8",       // this network
    "10.0.0.0/8",      // private
    "100.64.0.0/10",   // carrier-grade NAT
    "127.0.0.0/8",     // loopback
    "169.254.0.0/16",  // link-local, where clouds serve their metadata
    "172.16.0.0/12",   // private
    "192.0.0.0/24",    // protocol assignments
    "192.0.2.0/24",    // documentation
    "192.88.99.0/24",  // 6to4 relays
    "192.168.0.0/16",  // private
    "198.18.0.0/15",   // benchmarking
    "198.51.100.0/24", // documentation
    "203.0.113.0/24",  // documentation
    "224.0.0.0/3",     // multicast, reserved and broadcast
    "2001::/23",       // protocol assignments, Teredo among them
    "2001:db8::/32",   // documentation
    "2002::/16",       // 6to4
    "3fff::/20",       // documentation
];

static RANGES: LazyLock<[IpNet; 18]> = LazyLock::new(|| NOT_PUBLIC.map(|range| range.parse().expect("a valid range")));

/// IPv6 has too many ways to wrap an IPv4 address to list, so only global unicast (2000::/3) is let through.
pub fn is_public(address: IpAddr) -> bool {
    let global = match address {
        IpAddr::V4(_) => true,
        IpAddr::V6(address) => address.segments()[0] >> 13 == 1,
    };
    global && !RANGES.iter().any(|range| range.contains(&address))
}
