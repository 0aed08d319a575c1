//! Searching messages and posts, and going on with a cursor.

use hub_mcp::sandbox::{Large, Listing};
use serde_json::{Value, json};

use super::busy::*;
use crate::support::{DAY, setup};
use crate::tools::seat::*;

const SEARCH: &str = "search_messages_and_posts";

/// The ids of all hits, with the cursor followed to the end.
async fn search_all(seat: &Seat, mut arguments: Value) -> Vec<u64> {
    let mut ids = Vec::new();
    for _ in 0..40 {
        let (result, requests) = seat.ask_counting(SEARCH, arguments.clone()).await;
        ids.extend(each(&result["items"], "id"));
        assert!(requests <= 80 && (result["complete"] == true) == result["cursor"].is_null(), "{}", result["left_out"]);
        if result["complete"] == true {
            return sorted(ids);
        }
        arguments["cursor"] = result["cursor"].clone();
    }
    panic!("the search does not end");
}

#[tokio::test]
async fn what_one_friend_said_is_found_in_one_call() {
    let seat = busy(1).await;

    let result = seat.ask(SEARCH, json!({ "query": "key", "from_user_id": BRAM })).await;

    let [post, message] = &result["items"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!([&post["hub_id"], &post["id"], &message["thread"]], [13, 25, Large::KEY_THREAD]);
    assert_eq!(message["sender"], json!({ "id": BRAM, "name": "Bram Tinderwick" }));
    assert!(result["complete"] == true && size(&result) < 1500);
}

#[tokio::test]
async fn older_matches_are_reached_with_until_whatever_punctuation_is_around_the_word() {
    let seat = Seat::start().await;
    let thread = seat.sandbox.start_thread(&[BRAM, ADA], "Sails", "The jib is torn");
    seat.wait(2 * DAY);
    seat.sandbox.say(thread, BRAM, "The jib is patched");

    let result = seat.ask(SEARCH, json!({ "query": "(jib)!", "until": seat.date(-1) })).await;

    let [hit] = &result["items"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(hit["excerpt"], "The jib is torn");
}

#[tokio::test]
async fn following_the_cursor_finds_each_match_once() {
    let seat = busy(1).await;
    let messages = seat.sandbox.threads(ADA).into_iter().flat_map(|thread| thread.messages);
    let mut written: Vec<_> = messages.map(|it| (it.id, it.content, it.time.seconds())).collect();
    for hub in each(&seat.ask("hubs_list", json!({})).await["items"], "id") {
        let parts = |it: Value| {
            (it["id"].as_u64().unwrap(), it["message"].as_str().unwrap().into(), it["timestamp"].as_i64().unwrap())
        };
        written.extend(seat.sandbox.posts(hub).into_iter().map(parts));
    }
    let since = seat.clock.now().seconds() - 90 * 24 * 3600;
    written.retain(|(_, text, time)| text.contains("café") && *time >= since);
    let expected = sorted(written.iter().map(|(id, ..)| *id).collect());
    assert!(expected.len() > 5);

    for listing in listings() {
        seat.sandbox.set_listing(listing);
        let arguments = json!({ "query": "CAFE", "since": hub_mcp::testing::Time::from_seconds(since) });
        assert_eq!(search_all(&seat, arguments).await, expected, "{listing:?}");
    }
}

#[tokio::test]
async fn a_thread_longer_than_one_call_can_read_is_searched_to_its_end() {
    let seat = Seat::start().await;
    for number in 0..400 {
        seat.sandbox.say(71, BRAM, if number % 100 == 99 { "A needle" } else { "Hay" });
    }
    seat.sandbox.set_listing(Listing { max_page: 3, ..Listing::default() });

    assert_eq!(search_all(&seat, json!({ "query": "needle", "from_user_id": BRAM })).await.len(), 4);
}

#[tokio::test]
async fn every_word_must_occur_in_any_case_and_with_or_without_accents() {
    let seat = Seat::start().await;
    let padding = "Some words before and after. ".repeat(40);
    for text in
        ["Søren’s STRASSE, Łódź", "明日は東京で会議", &format!("{padding}The Cre\u{300}me bru\u{200b}lée. {padding}")]
    {
        seat.sandbox.say(71, BRAM, text);
    }
    for (query, excerpt) in [
        ("lodz straße soren's", "Søren’s"),
        ("東京", "明日は"),
        ("\"brulee\" crème", "after. The Cre\u{300}me brulée. Some"),
    ] {
        let result = seat.ask(SEARCH, json!({ "query": query })).await;
        let [hit] = &result["items"].as_array().unwrap()[..] else { panic!("{query}: {result}") };
        assert!(hit["excerpt"].as_str().is_some_and(|text| text.contains(excerpt) && text.len() < 400), "{hit}");
    }
    assert_eq!(each(&seat.ask(SEARCH, json!({ "query": "*", "from_user_id": CLEO })).await["items"], "id").len(), 2);
    assert_eq!(seat.ask(SEARCH, json!({ "query": "lodz tokyo" })).await["items"], json!([]));
    seat.ada.call(SEARCH, json!({ "query": "\u{200b}?" })).await.assert_error("query");
}

#[tokio::test]
async fn a_cursor_works_only_for_its_connection_and_its_query() {
    let seat = busy(1).await;
    let cursor = seat.ask(SEARCH, json!({ "query": "key" })).await["cursor"].take();
    let same = json!({ "query": "key", "cursor": cursor });

    seat.connect("ada", "").await.call(SEARCH, same.clone()).await.assert_error("cursor: is not one");
    for (argument, value) in [("query", json!("lock")), ("from_user_id", json!(BRAM)), ("since", json!("2020-01-01"))] {
        let mut other = same.clone();
        other[argument] = value;
        seat.ada.call(SEARCH, other).await.assert_error("cursor: is not one");
    }
    let (_replica, elsewhere) = seat.replica(&[]).await;
    elsewhere.call(SEARCH, same).await.assert_ok();
}

#[tokio::test]
async fn a_thread_that_moves_past_the_cursor_is_not_missed_in_silence() {
    let seat = busy(1).await;
    let cursor = seat.ask(SEARCH, json!({ "query": "flowerpot" })).await["cursor"].take();
    seat.sandbox.say(Large::KEY_THREAD, BRAM, "Is it still there?");

    assert_partial(&seat.ask(SEARCH, json!({ "query": "flowerpot", "cursor": cursor })).await, "changed");
}

#[tokio::test]
async fn ten_requests_count_as_one_read_and_the_limit_only_pauses_a_search() {
    let seat = Seat::of(setup().set("RATE_LIMIT_READ_PER_MINUTE", 3)).await;
    seat.sandbox.grow(Large::default());
    seat.next_minute();

    let (result, requests) = seat.ask_counting(SEARCH, json!({ "query": "key" })).await;

    assert_partial(&result, "rate limit");
    assert!(requests == 30 && result["cursor"].is_string(), "{requests}");
    seat.ada.call("hubs_list", json!({})).await.assert_error("Rate limit");
}
