//! A gathered result is exact, or says that it is not.

use std::ops::Range;

use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use super::busy::*;
use crate::tools::seat::*;

const TRANSACTIONS: &str = "GET /v2/transactions";

/// Sends of 1 Ven.
fn sends(ids: Range<u64>) -> Value {
    ids.map(|id| json!({ "id": id, "from": ADA, "to": BRAM, "amount": 1 })).collect()
}

fn page(total: u64, ids: Range<u64>) -> Fault {
    success(json!({ "total": total, "items": sends(ids) }))
}

/// What Ada is told that she sent, when HubID gives these replies in turn.
async fn sent(seat: &Seat, replies: Vec<Fault>) -> Value {
    for reply in replies {
        seat.sandbox.fault(TRANSACTIONS, reply);
    }
    let result = seat.ask("ven_list_transactions", json!({ "direction": "sent" })).await;
    seat.sandbox.clear_faults();
    result
}

#[tokio::test]
async fn a_bare_array_is_read_until_it_ends_or_repeats() {
    let seat = Seat::start().await;
    let bare = |ids| success(sends(ids));
    for (replies, count) in [
        (vec![bare(0..20), bare(20..27)], 27),
        (vec![bare(0..50), bare(0..0)], 50),
        (vec![bare(0..7).always()], 7),
        (vec![bare(0..300)], 300),
        (vec![success(json!(null))], 0),
    ] {
        let result = sent(&seat, replies).await;
        assert_eq!((&result["totals"]["sent"], &result["complete"]), (&json!(count), &json!(true)));
    }
}

#[tokio::test]
async fn a_bare_array_that_ignores_its_paging_is_paged_here() {
    let seat = Seat::start().await;

    let result =
        seat.call_with(success(sends(0..30)), "ven_list_transactions", json!({ "offset": 12 })).await.assert_ok();

    assert_eq!((each(&result["items"], "id"), &result["next_offset"]), ((12..22).collect(), &json!(22)));
}

#[tokio::test]
async fn pages_that_fail_overlap_or_do_not_add_up_make_a_total_partial() {
    let seat = Seat::start().await;
    let unreadable = json!({ "total": 2, "items": [sends(0..1)[0], { "sum": 5 }] });
    for (replies, count, why) in [
        (vec![page(60, 0..50), Fault::unavailable().always()], 50, "did not answer"),
        (vec![page(60, 0..50), page(61, 49..60)], 60, "changed"),
        (vec![page(60, 0..50), page(60, 49..59)], 59, "changed"),
        (vec![page(60, 0..50), success(json!(null))], 50, "did not add up"),
        (vec![page(900, 0..50).always()], 50, "did not add up"),
        (vec![success(sends(0..50)).always()], 50, "did not add up"),
        (vec![success(unreadable)], 1, "could not be read"),
    ] {
        let result = sent(&seat, replies).await;
        assert_eq!(result["totals"]["sent"], count);
        assert_partial(&result, why);
    }
}

#[tokio::test]
async fn an_item_with_no_time_is_neither_counted_in_a_period_nor_dropped_in_silence() {
    let seat = Seat::start().await;

    let result =
        seat.call_with(page(1, 0..1), "ven_list_transactions", json!({ "since": "2020-01-01" })).await.assert_ok();

    assert_eq!(result["totals"]["count"], 0);
    assert_partial(&result, "could not be read");
}

#[tokio::test]
async fn ten_times_the_data_takes_80_requests_at_most_and_is_said_to_be_partial() {
    let seat = busy(10).await;
    for (tool, arguments) in [
        ("ven_list_transactions", json!({ "user_id": CLEO })),
        ("catch_up", json!({})),
        ("search_messages_and_posts", json!({ "query": "key" })),
    ] {
        let (result, requests) = seat.ask_counting(tool, arguments).await;
        assert_partial(&result, "more than one call can read");
        assert!(requests <= 80 && size(&result) <= 40_000, "{tool}: {requests} requests");
    }
}

#[tokio::test]
async fn no_more_than_eight_requests_are_open_at_once() {
    let seat = busy(1).await;
    let before = seat.count(TRANSACTIONS);
    seat.sandbox.fault(TRANSACTIONS, page(2000, 0..50));
    let held = seat.sandbox.fault(TRANSACTIONS, Fault::hold().always());
    let watch = async {
        eventually(async || seat.count(TRANSACTIONS) - before > 8).await;
        assert!(seat.ada.is_live().await);
        let open = seat.count(TRANSACTIONS) - before - 1;
        held.release();
        open
    };

    let (_, open) = tokio::join!(seat.ask("ven_list_transactions", json!({ "direction": "sent" })), watch);

    assert_eq!(open, 8);
}

#[tokio::test]
async fn a_thread_whose_start_does_not_fit_says_so_and_can_be_read_from_there() {
    let seat = Seat::start().await;
    let thread = seat.sandbox.start_thread(&[BRAM, ADA], "Long", "First");
    (0..200).for_each(|_| seat.sandbox.say(thread, BRAM, &"word ".repeat(40)));

    let latest = seat.ask("messages_get_thread", json!({ "thread_id": thread, "since": "2000-01-01" })).await;
    let start =
        seat.ask("messages_get_thread", json!({ "thread_id": thread, "since": "2000-01-01", "offset": 0 })).await;

    assert_partial(&latest, "earlier messages");
    assert!(start["items"][0]["content"] == "First" && start["next_offset"].is_u64());
}

#[tokio::test]
async fn items_that_lack_what_they_are_chosen_by_are_not_guessed_at() {
    let seat = Seat::start().await;
    let bare = || success(json!([{ "thread": 1, "content": "One" }, { "thread": 2, "content": "Two" }]));
    for (tool, arguments) in [
        ("messages_get_thread", json!({ "thread_id": 71, "limit": 1 })),
        ("messages_list", json!({ "box": "all", "unread": true })),
    ] {
        let fault = seat.sandbox.fault("*", bare().always());
        assert_partial(&seat.ask(tool, arguments).await, "could not be read");
        fault.release();
    }
}
