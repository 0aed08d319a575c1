use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

fn uri(text: &str) -> RedirectUri {
    text.parse().unwrap_or_else(|_| panic!("{text} is refused"))
}

fn rule(text: &str) -> RedirectRule {
    text.parse().unwrap()
}

#[test]
fn a_uri_keeps_its_spelling() {
    let spelled = uri("HTTPS://App.Example:443/a@b?c=d@e");
    assert_eq!(spelled.as_str(), "HTTPS://App.Example:443/a@b?c=d@e");
    assert_eq!(spelled.to_string(), spelled.as_str());
    assert_eq!((spelled.host(), spelled.url().as_str()), ("app.example", "https://app.example/a@b?c=d@e"));
    assert_eq!(uri("https://app.example?c=d@e").host(), "app.example");
    let list = RedirectUris(vec![uri("cursor://app/back"), uri("http://[::1]:7")]);
    assert_eq!(list.to_string(), "cursor://app/back http://[::1]:7");
}

#[test]
fn a_uri_that_could_mislead_is_refused() {
    for text in [
        "",
        "/callback",
        "javascript:alert(1)",
        "com.example.app:/callback",
        "file://localhost/callback",
        "https:app.example/callback",
        "https:///app.example/callback",
        "https://app.example:65536/",
        "https://user@app.example/",
        "https://user:1@app.example/",
        "https://@app.example/",
        "https://:@app.example/",
        "https://app.example/#",
        "https://app.example/#fragment",
        "https://app.example/a b",
        "https://app.example/a\u{1}b",
        "https://app.example/a\\b",
        "https://app.exam\nple/",
    ] {
        assert!(text.parse::<RedirectUri>().is_err(), "{text:?}");
    }
}

#[test]
fn a_uri_is_at_most_2048_bytes() {
    let fits = |bytes: usize| format!("{:a<bytes$}", "https://app.example/").parse::<RedirectUri>().is_ok();
    assert_eq!([2047, 2048, 2049, 3000].map(fits), [true, true, false, false]);
}

#[test]
fn the_match_is_exact_but_for_the_port_of_an_http_loopback_uri() {
    for (registered, asked, admitted) in [
        ("https://app.example/cb", "https://app.example/cb", true),
        ("https://app.example/cb", "https://app.example:443/cb", false),
        ("https://app.example/cb", "https://APP.example/cb", false),
        ("https://app.example/cb", "https://app.example/cb/", false),
        ("http://app.example/cb", "http://app.example:81/cb", false),
        ("https://localhost/cb", "https://localhost:81/cb", false),
        ("http://localhost/cb", "http://localhost:81/cb", true),
        ("http://localhost:82/cb?a=1", "http://localhost/cb?a=1", true),
        ("http://127.0.0.1/", "http://127.0.0.1:81", true),
        ("http://[::1]/cb", "http://[::1]:81/cb", true),
        ("http://127.0.0.1/cb", "http://127.0.0.2/cb", false),
        ("http://127.0.0.1/cb", "http://127.1:81/cb", false),
        ("http://127.0.0.1/cb", "http://localhost:81/cb", false),
        ("http://localhost/cb", "https://localhost:81/cb", false),
        ("http://localhost/cb", "http://localhost:81/cb?a=1", false),
        ("http://localhost/cb", "http://localhost:81//cb", false),
        ("http://localhost/cb", "http://localhost:81/x/../cb", false),
        ("http://localhost/cb", "http://localhost.evil.example:81/cb", false),
    ] {
        assert_eq!(uri(registered).admits(&uri(asked)), admitted, "{registered} and {asked}");
    }
}

#[test]
fn a_rule_allows_one_uri_or_one_host() {
    for (entry, asked, allowed) in [
        ("https://app.example/cb", "https://APP.example:443/cb", true),
        ("https://app.example/cb", "https://app.example/cb?a=1", false),
        ("https://app.example/cb", "https://app.example/cb/more", false),
        ("http://localhost:*", "http://localhost:81/any?a=1", true),
        ("http://localhost:*/", "http://localhost", true),
        ("cursor://app:*", "cursor://app/back", true),
        ("http://localhost:*", "https://localhost/", false),
        ("http://localhost:*", "http://localhost.evil.example/", false),
        ("https://app.example:*", "https://sub.app.example/", false),
    ] {
        assert_eq!(rule(entry).allows(&uri(asked)), allowed, "{entry} and {asked}");
    }
    for entry in ["*", "app.example", "https://*.example:*", "https://app.example/*", "https://a/b:*", "http://a:1:*"] {
        assert!(entry.parse::<RedirectRule>().is_err(), "{entry}");
    }
}

#[test]
fn loopback_is_localhost_and_the_loopback_addresses() {
    let loopback = |text: &str| is_loopback(&text.parse().unwrap());
    assert_eq!(["http://localhost", "http://127.8.9.1", "http://[::1]"].map(loopback), [true; 3]);
    assert_eq!(["http://a.localhost", "http://10.0.0.1", "http://[::2]", "data:,"].map(loopback), [false; 4]);
}

#[test]
fn however_a_uri_is_altered_a_code_goes_only_where_it_was_registered_to() {
    let pieces = [":", ":81", "1", "/", "//", "/..", "/.", "@", "\\", "#", "?", ".", "%2f", "\t", "evil.example", "。"];
    let (mut rng, mut other_ports) = (StdRng::seed_from_u64(1), 0);
    for text in ["http://localhost/cb", "http://127.0.0.1:8/", "http://[::1]/cb?a=1", "https://app.example/cb"] {
        let registered = uri(text);
        let host_rule = rule(&format!("{}:*", &registered.url[..Position::AfterHost]));
        for _ in 0..5000 {
            let mut altered = text.to_owned();
            for _ in 0..rng.random_range(1..=3) {
                let place = altered.floor_char_boundary(rng.random_range(0..=altered.len()));
                altered.insert_str(place, pieces.choose(&mut rng).unwrap());
            }
            let Ok(asked) = altered.parse::<RedirectUri>() else { continue };
            let mut url = asked.url().clone();
            assert!(url.username().is_empty() && url.password().is_none() && url.fragment().is_none(), "{altered}");
            assert!(!host_rule.allows(&asked) || asked.host() == registered.host(), "{altered}");
            if registered.admits(&asked) {
                url.set_port(registered.url.port()).unwrap();
                assert!(is_loopback(&url) && url == registered.url, "{text} admits {altered}");
                other_ports += 1;
            }
        }
    }
    assert!(other_ports > 0);
}
