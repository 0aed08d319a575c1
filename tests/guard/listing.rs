//! `actions_list` and `actions_cancel`, and what each connection may learn through them.

use serde_json::{Value, json};

use super::fixture::{BRAM, guarded, message};
use crate::money::payer::payment;
use crate::support::{Connection, DAY};

async fn list(connection: &Connection, arguments: Value) -> Value {
    connection.call("actions_list", arguments).await.assert_ok()
}

async fn statuses(connection: &Connection, arguments: Value) -> Vec<String> {
    let page = list(connection, arguments).await;
    page["items"].as_array().unwrap().iter().map(|item| item["status"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn it_lists_a_connections_own_actions_newest_first_by_status_and_by_page() {
    let (_world, ada) = guarded().await;
    let app = &ada.connection;
    ada.allows("ven_send", payment(5, "tea")).await;
    app.goes("messages_send", message(&[BRAM], "Paid")).await;
    ada.send(&payment(101, "boat")).await.assert_error("Over the cap");
    let held = app.is_held("hubid_set_status", json!({ "message": "Out" })).await;

    assert_eq!(statuses(app, json!({})).await, ["awaiting_member", "refused", "done", "sent"]);
    assert_eq!(statuses(app, json!({ "offset": 1, "limit": 2 })).await, ["refused", "done"]);
    for status in ["awaiting_member", "refused", "done", "sent"] {
        assert_eq!(statuses(app, json!({ "status": status })).await, [status]);
    }
    let page = list(app, json!({})).await;
    let [waiting, refused, _, sent] = &page["items"].as_array().unwrap()[..] else { panic!("{page}") };
    assert_eq!((&page["total"], &waiting["approval_url"]), (&json!(4), &held["approval_url"]));
    assert!(refused["amount"] == 101 && refused["reason"].as_str().unwrap().starts_with("Over the cap of 100 Ven"));
    assert_eq!(
        (&sent["summary"], &sent["result"]["to"]),
        (&json!("Send 5 Ven to Bram Tinderwick (HubID 102)"), &json!(BRAM))
    );
}

#[tokio::test]
async fn a_new_connection_learns_of_earlier_sends_only_with_ven_read_and_of_nothing_else() {
    let (world, ada) = guarded().await;
    let send = ada.connection.is_held("ven_send", payment(5, "tea")).await;
    let note = ada.connection.is_held("messages_send", message(&[BRAM], "Hello")).await;
    let reader = world.connect(&world.ada, &[("scope", "ven:read messages:send")]).await.connection;
    let writer = world.connect(&world.ada, &[("scope", "ven:send messages:send")]).await.connection;
    let bram = world.connect(&world.bram, &[]).await.connection;

    assert_eq!(statuses(&reader, json!({})).await, ["awaiting_member"]);
    for (connection, action) in
        [(&reader, &note), (&writer, &send), (&bram, &send), (&bram, &json!({ "action_id": "7" }))]
    {
        for tool in ["actions_list", "actions_cancel"] {
            connection.call(tool, json!({ "action_id": action["action_id"] })).await.assert_error("Not found");
        }
    }
    reader.call("actions_cancel", json!({ "action_id": send["action_id"] })).await.assert_error("Another connection");
    assert_eq!(list(&writer, json!({})).await["total"], 0);
}

#[tokio::test]
async fn a_connection_that_only_writes_learns_no_name_and_no_balance() {
    let (world, ada) = guarded().await;
    let writer = world.connect(&world.ada, &[("scope", "ven:send messages:send hubs:write")]).await.connection;
    let mut told = Vec::new();
    for (tool, arguments) in [
        ("ven_send", payment(5, "tea")),
        ("messages_reply", json!({ "thread_id": 71, "content": "Yes" })),
        ("hubs_post_discussion", json!({ "hub_id": 13, "message": "Yes" })),
        ("hubs_delete_event", json!({ "event_id": 42 })),
    ] {
        let held = writer.is_held(tool, arguments).await;
        ada.answers(&held, "approve").await;
        told.push(held);
    }
    told.push(writer.call("ven_send", payment(5, "tea")).await.assert_ok());
    told.push(list(&writer, json!({})).await);

    let told = Value::from(told).to_string();
    for word in ["Bram", "Cleo", "HubID 103", "Lighthouse", "Lantern", "balance_after"] {
        assert!(!told.contains(word), "{word} in {told}");
    }
    assert_eq!(ada.pays(&payment(5, "tea")).await["balance_after"], 1245);
}

#[tokio::test]
async fn cancelling_frees_the_amount_is_final_and_applies_only_to_what_waits() {
    let (world, ada) = guarded().await;
    let app = &ada.connection;
    let cancel = async |result: &Value| app.call("actions_cancel", json!({ "action_id": result["action_id"] })).await;
    let held = app.is_held("ven_send", payment(5, "tea")).await;

    for _ in 0..2 {
        assert_eq!(cancel(&held).await.assert_ok()["status"], "cancelled");
    }

    ada.send(&payment(5, "tea")).await.assert_error("The app withdrew it");
    assert_eq!(
        (ada.remaining().await, world.audited().await),
        (json!(500), ["awaiting_member", "cancelled", "replayed"].map(String::from).into())
    );
    cancel(&app.goes("hubs_attend_event", json!({ "event_id": 43 })).await).await.assert_error("it is done");
}

#[tokio::test]
async fn an_action_is_listed_as_expired_before_any_job_has_found_that() {
    let (world, ada) = guarded().await;
    ada.connection.is_held("messages_send", message(&[BRAM], "Noon?")).await;

    world.clock.advance(DAY);

    assert_eq!(statuses(&ada.connection, json!({ "status": "expired" })).await, ["expired"]);
}
