use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::address::is_public;
use super::{Document, DocumentUrl};

const ID: &str = "https://app.example/client.json";

#[test]
fn both_ends_of_each_special_range_are_refused() {
    let refused = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255
        169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.1 192.88.99.1 192.168.0.0
        192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.0 255.255.255.255
        :: ::1 64:ff9b::808:808 1fff:ffff:: 2001::1 2001:1ff:: 2001:db8::1 2002:808:808:: 3fff::1 3fff:fff:: 4000::
        fc00::1 fe80::1 ff02::1";
    for address in refused.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn the_neighbours_of_those_ranges_are_public() {
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255
        169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0
        223.255.255.255 2000:: 2001:200:: 2001:db9:: 2003:: 3fff:1000::";
    for address in public.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn no_wrapping_in_ipv6_makes_an_address_public() {
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..5000 {
        let inner = Ipv4Addr::from_bits(rng.random());
        let bits = u128::from(inner.to_bits());
        let (nat64, six_to_four, teredo) = (0x64_ff9b << 96 | bits, 0x2002 << 112 | bits << 80, 0x2001 << 112 | bits);
        for wrapped in [inner.to_ipv6_mapped().to_bits(), bits, nat64, six_to_four, teredo].map(Ipv6Addr::from_bits) {
            assert!(!is_public(IpAddr::V6(wrapped)), "{wrapped}");
        }
    }
}

#[test]
fn only_a_plain_https_url_with_a_path_names_a_document() {
    for id in [ID, "https://app.example:443/a", "https://app.example/.well-known/a..b?next=/../"] {
        assert_eq!(DocumentUrl::parse(id).unwrap().id(), id);
    }
    for id in [
        "http://app.example/a",
        "https://app.example",
        "https://app.example/?a",
        "https://app.example:8443/a",
        "https://user@app.example/a",
        "https://@app.example/a",
        "https://app.example/a#b",
        "https://app.example/a/../b",
        "https://app.example/a/%2E%2e/b",
        "https://app.example/a/.",
        "https://192.0.2.1/a",
        "https://0xc0000201/a",
        "https://[2001:db8::1]/a",
    ] {
        assert!(DocumentUrl::parse(id).is_err(), "{id}");
    }
}

#[test]
fn a_document_is_read_only_if_its_three_fields_are_right() {
    let url = DocumentUrl::parse(ID).unwrap();
    let uris = json!(["https://app.example/cb", "https://app.example/#cb", 7]);
    let values = [
        json!(ID),
        json!(format!("{ID}/")),
        json!(" \u{202e}\n"),
        uris.clone(),
        json!(vec!["https://app.example/cb"; 257]),
        json!({ "client_id": ID }),
        json!(true),
        Value::Null,
    ];
    let fields = ["client_id", "client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"];
    let (mut rng, mut read) = (StdRng::seed_from_u64(4), 0);
    for _ in 0..2000 {
        let mut json = json!({ "client_id": ID, "client_name": ID, "redirect_uris": uris, "client_secret": "s" });
        for _ in 0..2 {
            json[*fields.choose(&mut rng).unwrap()] = values.choose(&mut rng).unwrap().clone();
        }
        let is_named = values[..2].contains(&json["client_name"]);
        let document = Document::read(&url, &json).ok();
        assert_eq!(document.is_some(), json["client_id"] == ID && is_named && json["redirect_uris"] == uris, "{json}");
        if let Some(Document { client, lists_device_grant }) = document {
            assert_eq!(client.redirect_uris.to_string(), "https://app.example/cb");
            assert!(client.secret_hash.is_none() && !lists_device_grant);
            read += 1;
        }
    }
    assert!(read > 0);
    assert!(values.iter().all(|not_a_document| Document::read(&url, not_a_document).is_err()));
}
