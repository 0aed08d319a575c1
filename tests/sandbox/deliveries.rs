use hub_mcp::sandbox::Recipient::{Address, Hub, Person, Public};
use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::{Value, json};

use super::caller::Caller;
use crate::support::World;

#[tokio::test]
async fn each_write_route_notes_who_received_what() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;
    let event = |private: bool, share: bool| {
        json!({
            "group": 13, "title": "Knots", "description": "Rope", "address": "secret", "private": private, "share": share,
            "startDate": "2031-05-01", "startTime": "10:00", "endDate": "2031-05-01", "endTime": "12:00",
        })
    };
    let message = json!({ "recipients": [102, 104], "subject": "secret", "content": "Hi" });
    let invitation = json!({ "email": "new@example.com", "message": "secret" });

    for (route, body, recipients, text) in [
        ("POST /messages/thread", message, vec![Person(102), Person(104)], "secret"),
        ("PUT /messages/thread/71", json!({ "content": "secret" }), vec![Person(102), Person(103)], "secret"),
        ("POST /friends", json!({ "id": 106, "message": "secret" }), vec![Person(106)], "secret"),
        ("POST /friends", invitation, vec![Address("new@example.com".into())], "secret"),
        ("PUT /friend/request/104", Value::Null, vec![Person(104)], ""),
        ("PUT /user/status-message", json!({ "message": "secret" }), vec![Public], "secret"),
        ("POST /wall/group/11/add", json!({ "message": "secret" }), vec![Hub(11)], "secret"),
        ("POST /events/new/v2", event(true, false), vec![Hub(13)], "secret"),
        ("POST /events/new/v2", event(true, true), vec![Public], "secret"),
        ("POST /events/new/v2", event(false, false), vec![Public], "secret"),
        ("POST /event/42/invite/106", Value::Null, vec![Person(106)], "Lantern supper"),
        ("DELETE /event/42", Value::Null, vec![Hub(11)], ""),
        ("POST /transactions", json!({ "to": 105, "amount": 1, "message": "secret" }), vec![Person(105)], "secret"),
        (
            "POST /v2/transactions/request",
            json!({ "user": 105, "amount": 1, "message": "secret" }),
            vec![Person(105)],
            "secret",
        ),
    ] {
        let earlier = world.sandbox.deliveries().len();
        ada.call(route, body).await.unwrap();

        let new = world.sandbox.deliveries().split_off(earlier);
        assert_eq!(new.iter().map(|delivery| delivery.to.clone()).collect::<Vec<_>>(), recipients, "{route}");
        assert!(new.iter().all(|delivery| delivery.from == world.ada.id && delivery.text.contains(text)), "{new:?}");
    }
    assert_eq!(world.sandbox.deliveries().iter().map(|delivery| delivery.hundredths).sum::<i64>(), 100);
}

#[tokio::test]
async fn a_delivery_stands_though_its_reply_is_lost_and_a_refusal_delivers_nothing() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;
    let send = |amount: u32| json!({ "to": 102, "amount": amount, "message": "Tea" });

    assert_eq!(ada.call("POST /transactions", send(1_000_000)).await, Err(400));
    world.sandbox.fault("*", Fault::drop_connection().after_effect());
    ada.send("POST /transactions", send(2)).await.unwrap_err();

    let deliveries = world.sandbox.deliveries();
    assert_eq!(
        deliveries.iter().map(|it| (it.route, it.hundredths)).collect::<Vec<_>>(),
        [("POST /transactions", 200)]
    );
}

#[tokio::test]
async fn someone_added_to_a_thread_lists_it_and_receives_its_replies() {
    let world = World::start().await;
    let ada = Caller::sign_in(&world, world.ada.id).await;
    let silas = Caller::sign_in(&world, Sandbox::STRANGER).await;
    let thread = world.sandbox.start_thread(&[world.bram.id, world.ada.id], "Keys", "Where are they?");

    world.sandbox.add_to_thread(thread, Sandbox::STRANGER);
    ada.call(&format!("PUT /messages/thread/{thread}"), json!({ "content": "Under the mat" })).await.unwrap();

    assert_eq!(silas.each("/v2/messages/thread/inbox", "thread").await, [thread]);
    assert_eq!(world.sandbox.deliveries().pop().unwrap().to, Person(Sandbox::STRANGER));
}
