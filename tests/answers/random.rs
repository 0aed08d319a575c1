//! Seeded cursors, dates, addresses and texts. `SEED=n` tries others.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::busy::*;
use crate::support::setup;
use crate::tools::random::rng;
use crate::tools::seat::*;

fn jumble(rng: &mut StdRng, pieces: &[&str], most: usize) -> String {
    (0..rng.random_range(1..=most)).map(|_| *pieces.choose(rng).unwrap()).collect()
}

/// ASCII text with a stretch of it replaced.
fn damaged(rng: &mut StdRng, text: &str, pieces: &[&str]) -> String {
    let start = rng.random_range(0..text.len());
    let end = (start + rng.random_range(0..3)).min(text.len());
    [&text[..start], &jumble(rng, pieces, 2), &text[end..]].concat()
}

#[tokio::test]
async fn a_damaged_cursor_is_named_and_never_followed() {
    let seat = busy(1).await;
    let rng = &mut rng();
    let first = seat.ask("search_messages_and_posts", json!({ "query": "key" })).await;
    let cursor = first["cursor"].as_str().unwrap();
    let before = seat.count("*");

    for _ in 0..100 {
        let other = damaged(rng, cursor, &["", "A", "z", "-", "=", "é", "%", "/"]);
        if other != cursor {
            let arguments = json!({ "query": "key", "cursor": other });
            seat.ada.call("search_messages_and_posts", arguments).await.assert_error("cursor");
        }
    }
    assert_eq!(seat.count("*"), before);
}

#[tokio::test]
async fn a_damaged_date_is_named_or_else_filters_as_it_reads() {
    let seat = unhurried().await;
    let rng = &mut rng();
    seat.sandbox.fault("GET /v2/transactions", success(json!({ "total": 1, "items": [{ "id": 1, "from": ADA, "amount": 1, "timestamp": "2027-01-15T12:00:00Z" }] })).always());

    for _ in 0..150 {
        let sound =
            *["2027-01-15", "2027-01-15T08:00:00Z", "9999-12-31T23:59:59.5+01:00", "0000-01-01"].choose(rng).unwrap();
        let since = damaged(rng, sound, &["", "0", "2", "9", "-", "+", ":", "T", "Z", "é", "٣", "["]);
        let outcome = seat.ada.call("ven_list_transactions", json!({ "since": since })).await;
        match outcome.data() {
            None => outcome.assert_error("since"),
            Some(result) if since[..7] != *"2027-01" => {
                assert_eq!(result["total"] == 1, since.as_str() < "2027-01", "{since}")
            }
            Some(result) => assert_eq!(result["complete"], true),
        }
    }
}

#[tokio::test]
async fn any_period_has_the_total_that_the_ledger_gives() {
    let seat = busy(1).await;
    let rng = &mut rng();
    let ledger = seat.sandbox.transactions(ADA);

    for _ in 0..8 {
        let listing = *listings().choose(rng).unwrap();
        seat.sandbox.set_listing(listing);
        let start = rng.random_range(-760..5);
        let (since, until) = (seat.date(start), seat.date(start + rng.random_range(0..90)));
        let result = seat.ask("ven_list_transactions", json!({ "since": since, "until": until })).await;
        let count = ledger.iter().filter(|it| (&since..=&until).contains(&&date_of(it.time))).count();
        assert_eq!(
            (&result["total"], &result["complete"]),
            (&json!(count), &json!(true)),
            "{since} {until} {listing:?}"
        );
    }
}

#[tokio::test]
async fn cleaning_keeps_all_that_is_seen_and_nothing_that_hides_text() {
    let seat = unhurried().await;
    let rng = &mut rng();
    let hiding = ["\u{200b}", "\u{202e}", "\u{2066}", "\u{e0041}", "\u{e0101}", "\u{feff}", "\u{7}"];
    let seen = ["a", "é ", "\n", "👩", "🏴", "ی", "क्", "<", "&", "\"", "\\"];
    let shaping = ["\u{200c}", "\u{200d}", "\u{fe0f}"];
    let markup = [
        "<p>",
        "</p>",
        "<a href=/x>",
        "</a>",
        "<table>",
        "<td>",
        "<li>",
        "<pre>",
        "<style>",
        "}",
        "<!--",
        "&#x200b;",
        "<tr>",
        "<td colspan=0 rowspan=99999999999>",
        "<ol start=-9>",
        "<sup>",
        "<dl><dd>",
        "<h1>",
        "<svg>",
        "<br>",
        "</table>",
    ];
    let only_seen =
        |text: &str| hiding.iter().chain(&shaping).fold(text.to_owned(), |text, unseen| text.replace(unseen, ""));

    for _ in 0..100 {
        let typed = jumble(rng, &[&hiding[..], &seen, &shaping].concat(), 30);
        let message = seat.message_from(&typed).await;
        let description = seat.description_from(&jumble(rng, &[&hiding[..], &seen, &markup].concat(), 40)).await;

        assert_eq!(only_seen(&message), only_seen(&typed));
        assert!(
            !hiding.iter().any(|it| message.contains(it) || description.contains(it)),
            "{message:?} {description:?}"
        );
    }
}

#[tokio::test]
async fn a_damaged_address_is_named_or_else_stands_only_for_whoever_has_exactly_it() {
    let seat = Seat::of(setup().set("RATE_LIMIT_WRITE_PER_MINUTE", "1000")).await;
    let rng = &mut rng();
    let sound = &seat.bram.email;
    let pieces = ["", "", "A", "m", "@", ".", "+", " ", "\"", "<", "%", "&", "\n", "\u{430}", "\u{212a}", "\u{200b}"];

    for _ in 0..100 {
        let address = match rng.random_range(0..8) {
            0 => sound.to_uppercase(),
            _ => damaged(rng, sound, &pieces),
        };
        let before = seat.count("POST /friends");
        let outcome = seat.ada.call("hubid_send_friend_request", json!({ "email": address, "message": "Hello" })).await;
        if seat.count("POST /friends") == before {
            outcome.assert_error("email");
            continue;
        }
        let sent = seat.last("POST /friends").json;
        match address.eq_ignore_ascii_case(sound) {
            true => assert_eq!((&sent["id"], &sent["email"]), (&json!(BRAM), &Value::Null), "{address:?}"),
            false => assert_eq!((&sent["id"], &sent["email"]), (&Value::Null, &json!(address))),
        }
    }
}
