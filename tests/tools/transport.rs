//! How requests reach the services and replies come back: connections, outages, packing, memory and hang-ups.

use futures_util::future::join_all;
use hub_mcp::sandbox::{Fault, Service};
use serde_json::{Value, json};

use crate::money::payer::TRANSACTIONS;
use crate::support::Outcome;
use crate::tools::seat::*;

const SEND: &str = "POST /transactions";
const HUBS: &str = "GET /user/hubs";
const OUTAGE: &str = "Nothing was done; try again";
const UNKNOWN: &str = "may have gone through";

async fn send(seat: &Seat, amount: usize) -> Outcome {
    let key = format!("payment-{amount}");
    seat.ada
        .call("ven_send", json!({ "to_user_id": 102, "amount": amount, "purpose": key, "idempotency_key": key }))
        .await
}

async fn read(seat: &Seat) -> Outcome {
    seat.ada.call("hubs_list", json!({})).await
}

fn padded(json: &str, bytes: usize) -> Fault {
    Fault::reply(200, format!("{json}{}", " ".repeat(bytes - json.len())))
}

#[tokio::test]
async fn a_send_whose_reply_contradicts_itself_is_unknown_and_never_made_again() {
    let seat = Seat::start().await;
    seat.sandbox.fault(TRANSACTIONS, Fault::error(403, "No evidence").always());
    let contradictions = [
        (200, json!({ "error": "receipt email failed" })),
        (200, json!({ "error": "token_expired" })),
        (401, json!({})),
        (429, json!({})),
        (400, json!({ "status": "error", "errors": ["Mail failed"], "code": 400 })),
    ];
    for (amount, (status, stray)) in (1..).zip(contradictions) {
        seat.sandbox.fault(SEND, Fault::contradiction(status, stray));
        for _ in 0..2 {
            send(&seat, amount).await.assert_error(UNKNOWN);
        }
        assert_eq!((seat.count(SEND), seat.sandbox.transfers().len()), (amount, amount));
    }
}

#[tokio::test]
async fn a_send_whose_data_is_a_failure_is_unknown_though_its_envelope_says_success() {
    let seat = Seat::start().await;
    let failures =
        [json!(false), json!({ "error": "No funds" }), json!({ "success": false }), json!({ "status": false })];
    for (amount, data) in (1..).zip(failures) {
        seat.sandbox.fault(SEND, success(data));
        send(&seat, amount).await.assert_error(UNKNOWN);
    }
}

#[tokio::test]
async fn a_write_and_a_renewal_never_meet_the_closing_of_an_idle_connection() {
    let seat = Seat::start().await;
    let routes = [SEND, "PUT /token", "POST /v1/orders"];
    let closings = routes.map(|route| seat.sandbox.fault(route, Fault::short_keep_alive()));

    for amount in 1..=4 {
        read(&seat).await.assert_ok();
        seat.sandbox.expire_jwts(ADA);
        send(&seat, amount).await.assert_ok();
        let order = json!({ "ven_amount": 200 + amount, "currency": "USD" });
        seat.ada.call("ven_create_purchase_order", order).await.assert_ok();
    }

    assert_eq!((closings.map(|closing| closing.arrivals()), seat.count("PUT /token")), ([0; 3], 4));
    let closing = seat.sandbox.fault(HUBS, Fault::short_keep_alive());
    eventually(async || read(&seat).await.error().is_some() && closing.arrivals() > 0).await;
}

#[tokio::test]
async fn after_five_failures_in_a_row_a_send_leaves_only_if_a_read_works() {
    let outages: [fn() -> Fault; 3] = [Fault::unavailable, Fault::drop_connection, || Fault::reply(200, "")];
    let seat = Seat::start().await;
    for (amount, outage) in (1..).zip(outages) {
        let outage = seat.sandbox.fault("*", outage().always());
        for _ in 0..5 {
            assert!(read(&seat).await.error().is_some());
        }

        send(&seat, amount).await.assert_error(OUTAGE);
        assert_eq!(seat.count(SEND), amount - 1);

        outage.release();
        send(&seat, amount).await.assert_ok();
    }
}

#[tokio::test]
async fn a_refusal_ends_a_run_of_failures() {
    let seat = Seat::start().await;
    seat.sandbox.fault(HUBS, Fault::unavailable().times(4));
    seat.sandbox.fault(HUBS, Fault::error(403, "Members only"));
    seat.sandbox.fault(HUBS, Fault::unavailable().times(4));
    for _ in 0..9 {
        assert!(read(&seat).await.error().is_some());
    }
    seat.sandbox.fault("GET /user", Fault::unavailable().always());

    seat.ada.call("hubid_set_status", json!({ "message": "Here" })).await.assert_ok();
}

#[tokio::test]
async fn no_order_leaves_while_payments_keeps_failing() {
    let seat = Seat::start().await;
    let purchase = json!({ "ven_amount": 200, "currency": "USD" });
    seat.sandbox.fault("POST /v1/quote", Fault::unavailable().times(5));
    seat.sandbox.fault("GET /v1/orders", Fault::unavailable());
    for _ in 0..5 {
        seat.ada.call("ven_purchase_quote", purchase.clone()).await.assert_error(OUTAGE);
    }

    seat.ada.call("ven_create_purchase_order", purchase.clone()).await.assert_error(OUTAGE);
    assert_eq!(seat.count("POST /v1/orders"), 0);

    seat.ada.call("ven_create_purchase_order", purchase).await.assert_ok();
}

#[tokio::test]
async fn a_reply_may_be_packed_and_its_limit_is_on_what_it_unpacks_to() {
    let seat = Seat::start().await;
    let plain = read(&seat).await.assert_ok();
    assert_eq!(seat.last(HUBS).headers["accept-encoding"], "gzip");

    assert_eq!(seat.call_with(Fault::gzip(), "hubs_list", json!({})).await.assert_ok(), plain);
    seat.call_with(padded("[]", 1 << 20).gzipped(), "hubs_list", json!({})).await.assert_ok();
    seat.call_with(padded("[]", (16 << 20) + 1).gzipped(), "hubs_list", json!({})).await.assert_error(OUTAGE);
}

#[tokio::test]
async fn a_path_in_a_services_url_comes_before_the_route_and_its_query() {
    let seat = Seat::start().await;
    let (_replica, ada) = seat.replica(&[("HUBID_URL", &format!("{}/api/", seat.sandbox.url(Service::HubId)))]).await;

    ada.call("hubid_search", json!({ "search": "a/b?c#d" })).await;

    assert_eq!(seat.last("GET /api/users/search").query["search"], "a/b?c#d");
}

#[tokio::test]
async fn half_an_emoji_costs_one_character() {
    let seat = Seat::start().await;
    let person = Fault::reply(200, r#"{"status":"success","data":{"id":102,"name":"\ud83d\ude00 \ud83d"}}"#);
    let refusal = Fault::reply(403, r#"{"status":"error","errors":["No \ud83d"]}"#);

    let profile = seat.call_with(person, "hubid_get_profile", json!({ "user_id": 102 })).await.assert_ok();

    assert_eq!(profile["name"], "😀 \u{fffd}");
    seat.call_with(refusal, "hubid_set_status", json!({ "message": "Hi" })).await.assert_error("No \u{fffd}");
}

#[tokio::test]
async fn parallel_reads_of_a_public_feed_share_a_request_and_nothing_is_kept() {
    const FEED: &str = "GET /zeke/news/all";
    let seat = Seat::start().await;
    let news = async || seat.ada.call("zeke_list_knowledge", json!({ "feed": "news" })).await.assert_ok();
    let held = seat.sandbox.fault(FEED, Fault::hold().always());

    let (feeds, ()) = tokio::join!(join_all((0..12).map(|_| news())), async {
        held.arrived(1).await;
        seat.ada.call("zeke_list_knowledge", json!({ "feed": "events" })).await.assert_ok();
        assert_eq!(held.arrivals(), 1);
        held.release();
    });

    let requests = seat.count(FEED);
    assert_eq!(feeds, vec![news().await; 12]);
    assert_eq!(seat.count(FEED), requests + 1);
}

#[tokio::test]
async fn large_replies_that_fill_the_budget_hold_up_no_small_reply_and_no_write() {
    const LARGE: usize = 1 << 20;
    let seat = Seat::start().await;
    let stalled = seat.sandbox.fault(HUBS, padded("[", LARGE).stalled().times(8));

    tokio::select! {
        _ = join_all((0..8).map(|_| read(&seat))) => panic!("the stalled replies ended"),
        () = async {
            stalled.arrived(8).await;
            read(&seat).await.assert_ok();
            seat.sandbox.fault(SEND, padded(r#"{"transaction_id":88}"#, LARGE).after_effect());
            seat.sandbox.expire_jwts(ADA);
            send(&seat, 5).await.assert_ok();
        } => {}
    }

    // Their callers have hung up, which gives the room back.
    seat.call_with(padded("[]", LARGE), "hubs_list", json!({})).await.assert_ok();
}

#[tokio::test]
async fn a_read_is_dropped_when_its_client_hangs_up() {
    let seat = Seat::start().await;
    let reads: [(_, _, Value); 3] = [
        ("POST /chat", "ask_zeke", json!({ "message": "Hello" })),
        (HUBS, "hubs_list", json!({})),
        ("GET /zeke/news/all", "zeke_list_knowledge", json!({ "feed": "news" })),
    ];
    // So that only the hang-up can end a request.
    let (_replica, ada) = seat.replica(&[("UPSTREAM_TIMEOUT_SECONDS", "600")]).await;
    for (route, tool, arguments) in reads {
        let hanging = seat.sandbox.fault(route, Fault::hang());
        tokio::select! {
            outcome = ada.call(tool, arguments) => panic!("{outcome:?}"),
            () = hanging.arrived(1) => {}
        }
        eventually(async || seat.last(route).hung_up).await;
    }
}

#[tokio::test]
async fn a_write_goes_on_when_its_client_hangs_up() {
    let seat = Seat::start().await;
    let held = seat.sandbox.fault(SEND, Fault::hold());
    tokio::select! {
        outcome = send(&seat, 5) => panic!("{outcome:?}"),
        () = held.arrived(1) => {}
    }
    read(&seat).await.assert_ok();
    held.release();

    assert_eq!(send(&seat, 5).await.assert_ok()["status"], "sent");
    assert_eq!((seat.count(SEND), seat.last(SEND).hung_up), (1, false));
}
