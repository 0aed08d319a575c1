//! A result holds only what the consent page said.

use serde_json::json;

use super::busy::assert_partial;
use crate::support::setup;
use crate::tools::catalog::examples;
use crate::tools::schemas::definitions;
use crate::tools::seat::*;

/// Each scope that reads something private, with values and fields that only it may show.
const PRIVATE: [(&str, &[&str]); 4] = [
    ("profile:read", &["ada.quillwhistle@", "Approved Member", "friend_requests", "\"friend\""]),
    ("hubs:read", &["The spare key", "Harbour Makers", "pavilion reopens", "Paper boat regatta"]),
    ("messages:read", &["I can bring twelve", "Errands", "ven_received"]),
    ("ven:read", &["\"balance", "balance\":", "Chart for the regatta", "Allowance for errands"]),
];

const SCOPES: &str = "profile:read hubid:write hubs:read hubs:write messages:read messages:send ven:read ven:request ven:send ven:purchase zeke:ask";

/// All that a connection's tools tell it.
async fn everything_told(scopes: &str) -> String {
    let seat = Seat::start().await;
    let ada = seat.connect("ada", scopes).await;
    let tools = definitions(&ada).await;
    let searches = ["spare", "twelve"].map(|query| ("search_messages_and_posts".into(), json!({ "query": query })));
    let calls = examples().into_iter().map(|(name, arguments, ..)| (name, arguments)).chain(searches);
    let mut told = String::new();
    for (name, arguments) in calls.filter(|(name, _)| tools.iter().any(|tool| tool["name"] == *name)) {
        let outcome = ada.call(&name, arguments).await;
        told += &outcome.data().map_or(outcome.0.text.clone(), ToString::to_string);
    }
    seat.assert_no_leak(&told);
    told
}

#[tokio::test]
async fn what_belongs_to_a_scope_is_told_with_it_and_never_without() {
    for (scope, marks) in PRIVATE {
        let others: Vec<_> = SCOPES.split(' ').filter(|other| *other != scope).collect();
        let with = everything_told(scope).await;
        let without = everything_told(&others.join(" ")).await;
        for mark in marks {
            assert!(with.contains(mark), "{scope} does not show {mark}");
            assert!(!without.contains(mark), "{mark} is shown without {scope}");
        }
    }
}

#[tokio::test]
async fn catching_up_shows_what_waits_only_to_a_connection_that_can_write() {
    let seat = Seat::of(setup().set("ASK_FIRST", "new")).await;
    let held = seat.ask("hubid_set_status", json!({ "message": "Out" })).await;

    assert_eq!(seat.ask("catch_up", json!({})).await["waiting"][0]["action_id"], held["action_id"]);
    let reader = seat.connect("ada", "profile:read ven:read").await;
    assert_eq!(reader.call("catch_up", json!({})).await.assert_ok().get("waiting"), None);
}

#[tokio::test]
async fn catching_up_has_just_the_sections_of_the_scopes_held() {
    let seat = Seat::start().await;
    let all = ["messages", "alerts", "friend_requests", "posts", "news", "events", "transactions"];
    for (scope, sections) in
        [("messages:read", &all[..2]), ("profile:read", &all[2..3]), ("hubs:read", &all[3..6]), ("ven:read", &all[6..])]
    {
        let result = seat.connect("ada", scope).await.call("catch_up", json!({})).await.assert_ok();
        assert_eq!(all.into_iter().filter(|section| result.get(section).is_some()).collect::<Vec<_>>(), sections);
    }
}

#[tokio::test]
async fn gathering_does_not_go_round_a_tool_that_is_switched_off() {
    let seat = Seat::start().await;
    let (_replica, ada) = seat.replica(&[("DISABLED_TOOLS", "messages_list,messages_get_thread")]).await;

    let news = ada.call("catch_up", json!({})).await.assert_ok();
    let hits = ada.call("search_messages_and_posts", json!({ "query": "twelve" })).await.assert_ok();

    assert_eq!((news.get("messages"), news["alerts"].is_array(), &hits["items"]), (None, true, &json!([])));
    assert_partial(&hits, "switched this off");
    assert_partial(&news, "messages: the connector's operator has switched this off");
}
