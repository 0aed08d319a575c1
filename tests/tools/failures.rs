//! What the model is told when a service fails.

use hub_mcp::sandbox::{Fault, Service};
use serde_json::{Value, json};

use crate::support::{Outcome, setup};
use crate::tools::seat::*;

const OUTAGE: &str = "Nothing was done; try again";
const UNKNOWN: &str = "may have gone through. messages_list, with box sent, shows";

async fn read_and_write(seat: &Seat, fault: impl Fn() -> Fault) -> [Outcome; 2] {
    let made = || seat.count("GET /v2/messages/thread/71") + seat.count("POST /messages/thread");
    let before = made();
    let read = seat.call_with(fault(), "messages_get_thread", json!({ "thread_id": 71 })).await;
    let write = seat.call_with(fault(), "messages_send", json!({ "recipients": [102], "content": "Hi" })).await;
    assert_eq!(made(), before + 2, "a request was repeated");
    [read, write]
}

#[tokio::test]
async fn a_refusal_gives_the_services_reason_in_any_of_its_spellings() {
    let seat = Seat::start().await;
    let rows = json!([
        [403, { "status": "error", "errors": ["Members only"], "data": null }, "Members only"],
        [400, { "status": "error", "errors": "Closed" }, "is refused for as long as that holds"],
        [422, { "status": "error", "errors": { "content": ["Too short"] } }, "content: Too short"],
        [409, { "message": "Locked" }, "Locked"],
        [200, { "status": "error", "errors": ["Gone"], "code": 404 }, "gives valid ids"],
        [429, {}, "Wait 17 seconds"],
        [401, { "status": "error", "errors": ["Wrong private api key"] }, "operator must fix"],
        [500, "Wrong private api key", "operator must fix"],
    ]);

    for (status, body, words) in serde_json::from_value::<Vec<(u16, Value, String)>>(rows).unwrap() {
        let outcomes = read_and_write(&seat, || Fault::reply(status, &body).header("retry-after", "17")).await;
        outcomes.iter().for_each(|outcome| outcome.assert_error(&words));
    }
    assert!(seat.ada.is_live().await);
}

#[tokio::test]
async fn an_error_with_no_status_of_its_own_fails_a_read_and_leaves_a_write_unknown() {
    let seat = Seat::start().await;
    for body in [json!({ "error": "Locked" }), json!({ "status": "error", "errors": ["Locked"], "code": 200 })] {
        let [read, write] = read_and_write(&seat, || Fault::reply(200, &body)).await;
        read.assert_error("Locked");
        write.assert_error(UNKNOWN);
    }
}

#[tokio::test]
async fn a_reason_is_cut_short_and_holds_no_secret_and_nothing_else_of_the_body() {
    let seat = Seat::start().await;
    let jwt = seat.last("GET /user").headers["authorization"].clone();
    let reason = format!("{jwt} {} {}", seat.server.setup.settings["HUBID_PRIVATE_KEY"], "é".repeat(999));
    let body = json!({ "status": "error", "errors": [reason], "data": { "trace": "index.php" } });

    for outcome in read_and_write(&seat, || Fault::reply(400, &body)).await {
        let text = outcome.error().unwrap();
        seat.assert_no_leak(text);
        assert!((200..=300).contains(&text.matches('é').count()) && !text.contains("index.php"), "{text}");
    }
}

#[tokio::test]
async fn anything_else_is_an_outage_for_a_read_and_unknown_for_a_write() {
    let seat = Seat::start().await;
    let faults: [fn() -> Fault; 9] = [
        Fault::drop_connection,
        Fault::unavailable,
        Fault::rubbish,
        Fault::endless,
        || Fault::error(500, "SQLSTATE 42"),
        || Fault::error(408, "SQLSTATE 42"),
        || Fault::reply(404, "<html>SQLSTATE 42</html>"),
        || Fault::reply(200, "<html>SQLSTATE 42</html>"),
        || Fault::reply(307, "").header("location", "/user"),
    ];

    for fault in faults {
        let [read, write] = read_and_write(&seat, fault).await;
        read.assert_error(OUTAGE);
        write.assert_error(UNKNOWN);
        assert!(!read.0.text.contains("SQLSTATE") && !write.0.text.contains("SQLSTATE"));
        // Else the failures would add up to an outage, in which no write leaves.
        seat.ada.call("hubs_list", json!({})).await.assert_ok();
    }
    assert!(seat.ada.is_live().await);
}

#[tokio::test]
async fn a_reply_that_never_comes_or_never_ends_is_given_up() {
    let seat = Seat::start().await;
    let (_replica, impatient) = seat.replica(&[("UPSTREAM_TIMEOUT_SECONDS", "1")]).await;
    for fault in [Fault::hang(), Fault::reply(200, "[").stalled()] {
        seat.sandbox.fault("GET /user/hubs", fault);
        impatient.call("hubs_list", json!({})).await.assert_error(OUTAGE);
    }
}

#[tokio::test]
async fn a_service_that_is_not_there_is_an_outage_even_for_a_write() {
    let seat = Seat::start().await;
    let order = json!({ "ven_amount": 200, "currency": "USD" });
    for (service, tool, arguments) in [
        (Service::Rates, "ven_get_price", json!({})),
        (Service::Payments, "ven_create_purchase_order", order),
        (Service::Zeke, "ask_zeke", json!({ "message": "Hello" })),
    ] {
        seat.sandbox.close(service);
        seat.ada.call(tool, arguments).await.assert_error(OUTAGE);
    }
}

#[tokio::test]
async fn a_reply_may_have_16_mib_and_no_more() {
    let seat = Seat::start().await;
    let padded = |bytes: usize| Fault::reply(200, format!("[]{}", " ".repeat(bytes - 2)));

    seat.call_with(padded(16 << 20), "hubs_list", json!({})).await.assert_ok();
    seat.call_with(padded((16 << 20) + 1), "hubs_list", json!({})).await.assert_error(OUTAGE);

    seat.call_with(Fault::endless(), "hubs_list", json!({})).await.assert_error(OUTAGE);
    eventually(async || seat.last("*").hung_up).await;
}

#[tokio::test]
async fn a_result_over_the_limit_is_an_error_that_says_whether_anything_was_done() {
    let seat = Seat::of(setup().set("MAX_RESULT_BYTES", 200)).await;

    seat.ada.call("hubs_list", json!({})).await.assert_error("Ask for less");
    seat.ada.call("hubid_set_status", json!({ "message": "a".repeat(200) })).await.assert_error("was done");
}

#[tokio::test]
async fn of_two_requests_one_may_fail_but_not_the_exchange_rates() {
    let seat = Seat::start().await;
    let failing = async |route, tool, arguments| {
        seat.sandbox.fault(route, Fault::unavailable());
        seat.ada.call(tool, arguments).await
    };

    let price = failing("GET /api/ven/baskets", "ven_get_price", json!({})).await.assert_ok();
    assert!(price["exchange"].is_array() && price.get("basket").is_none());
    failing("GET /api/ven/exchange", "ven_get_price", json!({})).await.assert_error(OUTAGE);
    for route in ["GET /wall/group/11/list", "GET /articles/group/12/news"] {
        let hub = route.split('/').nth(3).unwrap();
        let result = failing(route, "hubs_read_discussions", json!({ "hub_id": hub })).await.assert_ok();
        assert_eq!(result["complete"], false);
    }
}

#[tokio::test]
async fn the_payments_service_fails_in_its_own_ways() {
    let seat = Seat::start().await;
    let purchase = json!({ "ven_amount": 200, "currency": "USD" });
    for (fault, words) in [
        (Fault::reply(401, json!({ "error": "bad signature" })), "operator must fix"),
        (Fault::reply(400, "No such currency"), "No such currency"),
        (Fault::unavailable(), OUTAGE),
    ] {
        seat.call_with(fault, "ven_purchase_quote", purchase.clone()).await.assert_error(words);
    }

    seat.call_with(Fault::unavailable(), "ven_create_purchase_order", purchase).await.assert_error(OUTAGE);
    assert_eq!(seat.count("POST /v1/orders"), 0, "there is no order without its buyer");
}
