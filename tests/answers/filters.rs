//! The filters give exactly what the network holds, however HubID sorts and pages it.

use hub_mcp::sandbox::{Large, Listing, Order, Thread};
use serde_json::{Value, json};

use super::busy::*;
use crate::tools::seat::*;

fn last_date(thread: &Thread) -> String {
    date_of(thread.messages.last().unwrap().time)
}

#[tokio::test]
async fn unanswered_and_unread_threads_are_found_newest_first() {
    let seat = busy(1).await;
    let since = seat.date(-60);
    let threads = seat.sandbox.threads(ADA);
    let newest_first =
        |keep: &dyn Fn(&Thread) -> bool| threads.iter().rev().filter(|it| keep(it)).map(|it| it.id).collect::<Vec<_>>();
    let unanswered = newest_first(&|it| last_date(it) >= since && it.messages.last().unwrap().sender != ADA);
    let unread = newest_first(&|it| it.unread_by.contains(&ADA));

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        for (arguments, expected) in [
            (json!({ "unanswered": true, "since": since }), &unanswered),
            (json!({ "unread": true }), &unread),
            (json!({ "unread": true, "box": "all", "unanswered": false }), &unread),
        ] {
            let result = seat.ask("messages_list", arguments).await;
            assert_eq!(&each(&result["items"], "thread"), expected, "{listing:?}");
            assert_eq!((&result["total"], &result["complete"]), (&json!(expected.len()), &json!(true)));
            assert!(size(&result) < 25_000);
        }
    }
}

#[tokio::test]
async fn a_list_that_names_no_last_sender_has_its_threads_read() {
    let seat = Seat::start().await;
    seat.sandbox.say(72, ADA, "Thank you");
    seat.sandbox.fault(
        "GET /v2/messages/thread/inbox",
        success(json!({ "total": 2, "items": [{ "thread": 71 }, { "thread": 72 }] })),
    );

    let result = seat.ask("messages_list", json!({ "unanswered": true })).await;

    assert_eq!((each(&result["items"], "thread"), &result["complete"]), (vec![71], &json!(true)));
    assert_eq!(result["items"][0]["lastMessage"]["sender"]["id"], CLEO);
}

#[tokio::test]
async fn a_thread_gives_its_latest_messages_and_counts_offsets_from_the_oldest() {
    let seat = busy(1).await;
    let thread = seat.sandbox.threads(ADA).into_iter().find(|it| it.id == Large::LONG_THREAD).unwrap();
    let ids: Vec<_> = thread.messages.iter().map(|message| message.id).collect();

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        for (mut arguments, expected, total, offset) in [
            (json!({}), 110..120, 120, 110),
            (json!({ "limit": 50 }), 70..120, 120, 70),
            (json!({ "offset": 0, "limit": 3 }), 0..3, 120, 0),
            (json!({ "offset": 45, "limit": 50 }), 45..95, 120, 45),
            (json!({ "offset": 115 }), 115..120, 120, 115),
            (json!({ "offset": 500 }), 0..0, 120, 500),
            (json!({ "since": "2000-01-01" }), 0..120, 120, 0),
            (
                json!({ "since": thread.messages[100].time.to_string()[..19].to_owned() + "Z", "limit": 5 }),
                115..120,
                20,
                15,
            ),
        ] {
            arguments["thread_id"] = thread.id.into();
            let result = seat.ask("messages_get_thread", arguments.clone()).await;
            assert_eq!(each(&result["items"], "id"), ids[expected], "{arguments} {listing:?}");
            assert_eq!([&result["total"], &result["offset"]], [total, offset], "{arguments} {listing:?}");
            assert_eq!(result["participants"].as_array().unwrap().len(), 12);
            assert!(result["complete"] == true && size(&result) < 25_000);
        }
    }
}

#[tokio::test]
async fn events_are_chosen_by_their_own_date_and_come_soonest_first() {
    let seat = busy(1).await;
    let (since, until) = (seat.date(2), seat.date(8));
    let starts = |events: &[Value], pointer| -> Vec<String> {
        events.iter().map(|event| event.pointer(pointer).unwrap().as_str().unwrap().into()).collect()
    };
    let mut expected = starts(&seat.sandbox.events(ADA), "/dates/start/dateTimeString");
    expected.retain(|start| (&since[..]..=&until[..]).contains(&&start[..10]));
    expected.sort();

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        let result =
            seat.ask("hubs_list_events", json!({ "since": format!("{since}T23:30:00-08:00"), "until": until })).await;
        assert_eq!(starts(result["items"].as_array().unwrap(), "/start"), expected, "{listing:?}");
        assert!(result["complete"] == true && size(&result) < 8000);
    }
}

#[tokio::test]
async fn a_hub_gives_its_posts_or_its_news_since_a_date() {
    let seat = busy(1).await;
    let since = seat.clock.now().seconds() - 45 * 24 * 3600;
    let recent = |all: Vec<Value>| {
        each(&all.into_iter().rev().filter(|it| it["timestamp"].as_i64() >= Some(since)).collect(), "id")
    };
    let since = hub_mcp::testing::Time::from_seconds(since).to_string();

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        let both = seat.ask("hubs_read_discussions", json!({ "hub_id": 11, "since": since })).await;
        assert_eq!(each(&both["discussions"]["items"], "id"), recent(seat.sandbox.posts(11)));
        assert_eq!(each(&both["news"]["items"], "id"), recent(seat.sandbox.news(11)));
    }
    let (news, requests) = seat.ask_counting("hubs_read_discussions", json!({ "hub_id": 11, "only": "news" })).await;
    assert_eq!((news.get("discussions"), requests), (None, 1));
}

#[tokio::test]
async fn a_sorted_list_is_read_only_as_far_as_the_dates_need() {
    let seat = busy(10).await;
    let week = |from| json!({ "since": seat.date(from), "until": seat.date(from + 7) });
    for order in [Order::NewestFirst, Order::OldestFirst] {
        seat.sandbox.set_listing(Listing { order: Some(order), heeds_start_time: false, ..Listing::default() });
        for (tool, arguments, most) in [
            ("ven_list_transactions", json!({ "since": seat.date(-1) }), 3),
            ("ven_list_transactions", week(-400), 20),
            ("hubs_list_events", week(1), 20),
        ] {
            let (result, requests) = seat.ask_counting(tool, arguments).await;
            assert!(result["complete"] == true && requests <= most, "{tool} took {requests} requests, {order:?}");
        }
    }
}

#[tokio::test]
async fn a_date_that_is_none_is_named_and_nothing_is_asked() {
    let seat = Seat::start().await;
    let before = seat.count("*");
    for since in
        ["Tuesday", "2027-02-30", "2027-1-5", "2027-01-15T08:00:00", "20270115", "2027-01-15T25:00:00Z", "1800000000"]
    {
        seat.ada.call("catch_up", json!({ "since": since })).await.assert_error("since: must be a date");
    }
    let backwards = json!({ "since": "2027-01-15", "until": "2027-01-14" });
    seat.ada.call("ven_list_transactions", backwards).await.assert_error("until: must not be before since");
    assert_eq!(seat.count("*"), before);

    let for_ever = json!({ "since": "0000-01-01", "until": "9999-12-31T23:59:59Z" });
    assert_eq!(seat.ask("ven_list_transactions", for_ever).await["total"], seat.sandbox.transactions(ADA).len());
}
