//! The writes that finish a job: events, invitations and marking a thread read.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use crate::money::payer::with;
use crate::tools::seat::*;

const INVITE: &str = "POST /event/42/invite/{id}";

fn invitation() -> Value {
    json!({ "event_id": 42, "user_ids": [102, 103, 104, 102], "idempotency_key": "supper guests" })
}

fn event() -> Value {
    json!({
        "hub_id": 11, "title": "Knots", "description": "Bring rope.", "address": "The quay",
        "start_date": "2031-03-30", "start_time": "00:30", "end_date": "2031-03-30", "end_time": "12:00",
    })
}

#[tokio::test]
async fn a_partial_invitation_is_a_success_and_its_retry_invites_nobody_twice() {
    let seat = Seat::start().await;
    seat.sandbox.fault("POST /event/42/invite/103", Fault::error(422, "Blocked"));
    seat.sandbox.fault("POST /event/42/invite/104", Fault::drop_connection().after_effect());

    let first = seat.ada.call("hubs_invite_to_event", invitation()).await.assert_written();
    let again = seat.ada.call("hubs_invite_to_event", invitation()).await.assert_written();

    assert_eq!([&first["invited"], &first["failed"], &first["unknown"]], [&json!([102]), &json!([103]), &json!([104])]);
    assert!(first["reason"].as_str().unwrap().contains("Blocked"));
    let listed = seat.ada.call("actions_list", json!({})).await.assert_ok();
    assert_eq!(listed["items"][0]["reason"], "Invitations sent: 1. Failed: 1. Outcome unknown: 1.");
    assert_eq!((again, seat.count(INVITE)), (with(&first, json!({ "replayed": true })), 3));
}

#[tokio::test]
async fn an_invitation_with_no_clear_answer_for_anyone_is_listed_as_unknown() {
    let seat = Seat::start().await;
    seat.sandbox.fault(INVITE, Fault::drop_connection().after_effect().times(3));

    let first = seat.ada.call("hubs_invite_to_event", invitation()).await.assert_written();
    let again = seat.ada.call("hubs_invite_to_event", invitation()).await.assert_written();

    assert_eq!(first["unknown"], json!([102, 103, 104]));
    assert_eq!((again, seat.count(INVITE)), (with(&first, json!({ "replayed": true })), 3));
    assert_eq!(seat.ada.call("actions_list", json!({})).await.assert_ok()["items"][0]["status"], "unknown");
}

#[tokio::test]
async fn an_invitation_that_reached_nobody_frees_its_key() {
    let seat = Seat::start().await;
    seat.sandbox.fault(INVITE, Fault::error(429, "Slow down").times(3));

    seat.ada.call("hubs_invite_to_event", invitation()).await.assert_error("Rate limit");

    assert_eq!(
        seat.ada.call("hubs_invite_to_event", invitation()).await.assert_ok()["invited"],
        json!([102, 103, 104])
    );
}

#[tokio::test]
async fn an_invitation_is_accepted_only_when_the_call_says_so() {
    let seat = Seat::start().await;
    seat.sandbox.invite(43, ADA);

    let result = seat.ada.call("hubs_attend_event", json!({ "event_id": 43, "invited": true })).await.assert_written();

    assert_eq!(result, json!({ "event_id": 43, "accepted": true }));
    assert_eq!((seat.count("PUT /event/43/invite"), seat.count("POST /event/43/request")), (1, 0));
}

#[tokio::test]
async fn marking_a_thread_read_never_makes_it_unread() {
    let seat = Seat::start().await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    // It is past the first page of the unread.
    (0..60).for_each(|_| _ = seat.sandbox.start_thread(&[102, ADA], "More", "Hello"));
    let callers = [seat.ada.clone(), elsewhere, seat.connect("ada", "messages:send").await];

    for _ in 0..2 {
        let calls =
            callers.iter().cycle().take(6).map(|app| app.call("messages_mark_read", json!({ "thread_id": 71 })));
        join_all(calls).await.iter().for_each(|outcome| assert_eq!(outcome.assert_ok()["read"], true));
        assert!(!seat.sandbox.is_unread(71, ADA));
    }

    assert_eq!(seat.count("PUT /messages/tag/thread/71/updateUnread"), 1);
    seat.ada.call("messages_mark_read", json!({ "thread_id": 73 })).await.assert_error("messages_list gives valid ids");
}

#[tokio::test]
async fn a_date_time_or_zone_that_does_not_exist_is_named() {
    let seat = Seat::start().await;
    for (change, argument) in [
        (json!({ "start_date": "2031-02-29" }), "start_date"),
        (json!({ "end_time": "24:00" }), "end_time"),
        (json!({ "end_time": "00:29" }), "end_time"),
        (json!({ "end_date": "2031-03-29" }), "end_date"),
        (json!({ "timezone": "Europe/Atlantis" }), "timezone"),
        (json!({ "timezone": "Europe/Lisbon", "start_time": "01:30" }), "start_time"),
    ] {
        seat.ada.call("hubs_create_event", with(&event(), change)).await.assert_error(&format!("{argument}: "));
    }
    assert_eq!(seat.count("POST /events/new/v2"), 0);
}

#[tokio::test]
async fn an_event_takes_its_hubs_zone_unless_it_has_its_own() {
    let seat = Seat::start().await;
    for (given, sent) in [(Value::Null, "Asia/Tokyo"), (json!("europe/lisbon"), "Europe/Lisbon")] {
        seat.sandbox.fault("GET /group/id/11", success(json!({ "id": 11, "timezone": "Asia/Tokyo" })));
        seat.ada.call("hubs_create_event", with(&event(), json!({ "timezone": given }))).await.assert_ok();
        assert_eq!(seat.last("POST /events/new/v2").json["timezone"], sent);
    }
}
