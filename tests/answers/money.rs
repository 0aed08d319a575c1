//! Paying the right person the right sum: totals, friends first, and conversions.

use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::{Value, json};

use super::busy::*;
use crate::tools::seat::*;

const EXCHANGE: &str = "GET /api/ven/exchange";

#[tokio::test]
async fn totals_are_exact_over_all_that_match_and_not_only_the_page() {
    let seat = busy(1).await;
    let (since, until) = (seat.date(-500), seat.date(-135));
    let mut all = seat.sandbox.transactions(ADA);
    all.retain(|it| (&since..=&until).contains(&&date_of(it.time)) && [it.from, it.to].contains(&CLEO));
    let sum = |from| all.iter().filter(|it| it.from == from).map(|it| it.hundredths).sum::<i64>() as f64 / 100.0;
    let count = |from| all.iter().filter(|it| it.from == from).count();

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        for (direction, sent, received, count) in [
            (json!(null), sum(ADA), sum(CLEO), all.len()),
            (json!("sent"), sum(ADA), 0.0, count(ADA)),
            (json!("received"), 0.0, sum(CLEO), count(CLEO)),
        ] {
            let filter = json!({ "since": since, "until": until, "user_id": CLEO, "direction": direction, "limit": 2 });
            let result = seat.ask("ven_list_transactions", filter).await;
            let totals = &result["totals"];
            assert_eq!(
                [totals["sent"].as_f64(), totals["received"].as_f64()],
                [Some(sent), Some(received)],
                "{listing:?}"
            );
            assert_eq!([&totals["count"], &result["total"], &result["next_offset"]], [count, count, 2]);
            assert_eq!(result["complete"], true);
        }
    }
}

#[tokio::test]
async fn a_total_is_added_in_decimals_and_says_so_if_an_amount_is_missing() {
    let seat = Seat::start().await;
    let page = |amounts: &[Value]| {
        let row = |(id, amount)| json!({ "id": id, "from": ADA, "to": BRAM, "amount": amount });
        success(json!({ "total": amounts.len(), "items": amounts.iter().enumerate().map(row).collect::<Value>() }))
    };
    let sent = || json!({ "direction": "sent" });

    let exact = seat.call_with(page(&[json!(0.1), json!("0.20")]), "ven_list_transactions", sent()).await;
    let partial = seat.call_with(page(&[json!(0.1), json!("lots")]), "ven_list_transactions", sent()).await;

    assert!(exact.0.text.contains(r#""totals":{"sent":0.3,"received":0,"count":2}"#), "{exact:?}");
    assert_partial(&partial.assert_ok(), "totals");
}

#[tokio::test]
async fn a_friend_comes_before_a_namesake_even_if_the_search_itself_misses_them() {
    let seat = Seat::start().await;
    let marks = |result: Value| -> Vec<_> {
        result["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| (it["id"].as_u64().unwrap(), it["friend"] == true))
            .collect()
    };
    let expected = [(CLEO, true), (Sandbox::NAMESAKE, false)];

    assert_eq!(marks(seat.ask("hubid_search", json!({ "search": "Cleo Fennelgate" })).await), expected);
    seat.sandbox.fault("GET /users/search", success(json!([{ "id": Sandbox::NAMESAKE }])));
    assert_eq!(marks(seat.ask("hubid_search", json!({ "search": "fennelgate cléo" })).await), expected);
    assert_eq!(marks(seat.ask("hubid_search", json!({ "search": seat.bram.email })).await), [(BRAM, true)]);

    seat.sandbox.fault("GET /friends", Fault::unavailable().always());
    assert_partial(&seat.ask("hubid_search", json!({ "search": "Cleo" })).await, "friends");
}

#[tokio::test]
async fn a_conversion_goes_the_right_way_and_rounds_ven_to_hundredths() {
    let seat = Seat::start().await;
    seat.sandbox
        .fault(EXCHANGE, Fault::reply(200, r#"[{"secondary_currency":"usd","current_amount":"0.0800"}]"#).always());
    for (amount, from, to, result) in
        [(12.5, "VEN", "USD", json!(1)), (10.0, "usd", "ven", json!(125)), (0.0804, "USD", "VEN", json!(1.01))]
    {
        let converted = seat.ask("ven_convert", json!({ "amount": amount, "from": from, "to": to })).await;
        assert_eq!((&converted["result"], &converted["rate"]), (&result, &json!("1 VEN = 0.08 USD")));
    }
}

#[tokio::test]
async fn a_currency_with_no_rate_is_named_and_a_doubtful_rate_is_never_used() {
    let seat = Seat::start().await;
    let convert = async |from, to| seat.ada.call("ven_convert", json!({ "amount": 5, "from": from, "to": to })).await;
    convert("XYZ", "VEN").await.assert_error("from: XYZ has no rate; these have: USD, EUR");
    convert("USD", "EUR").await.assert_error("must be VEN");

    let row = |amount: Value| json!({ "secondary_currency": "USD", "current_amount": amount });
    for rates in [
        json!([row(json!(0))]),
        json!([row(json!("n/a"))]),
        json!([row(json!(1)), row(json!(2))]),
        json!({ "USD": 0.1 }),
        json!([]),
    ] {
        seat.sandbox.fault(EXCHANGE, Fault::reply(200, rates));
        convert("USD", "VEN").await.assert_error("cannot read");
    }
}
