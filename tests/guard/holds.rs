//! The life of a held action.

use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::{Value, json};

use super::fixture::{BRAM, CLEO, DOV, guarded, message};
use crate::money::payer::{MEMBER_SEND, payment, rekeyed, with};
use crate::support::{DAY, Form, HOUR, MINUTE};
use crate::tools::seat::success;

#[tokio::test]
async fn a_held_write_says_what_waits_and_where_and_claims_no_success() {
    let (world, ada) = guarded().await;

    let held = ada.connection.is_held("messages_send", message(&[BRAM, CLEO], "Noon?")).await;

    let fields: Vec<_> = held.as_object().unwrap().keys().collect();
    assert_eq!(fields, ["action_id", "approval_url", "expires_at", "next_step", "reason", "status", "summary"]);
    assert_eq!(held["summary"], "Send a message to Bram Tinderwick (HubID 102), Cleo Fennelgate (HubID 103)");
    assert_eq!(held["approval_url"], format!("{}/approvals/{}", world.site.url, held["action_id"].as_str().unwrap()));
    assert!(held["next_step"].as_str().unwrap().contains("Do not repeat this call: actions_list"));
}

#[tokio::test]
async fn the_same_call_under_any_key_or_none_is_that_action_and_each_key_stays_bound() {
    let (world, ada) = guarded().await;
    let app = &ada.connection;
    let noon = message(&[BRAM], "Noon?");
    let held = app.is_held("messages_send", rekeyed(&noon, "1")).await;
    for again in [rekeyed(&noon, "1"), rekeyed(&noon, "2"), noon.clone()] {
        assert_eq!(app.is_held("messages_send", again).await["action_id"], held["action_id"]);
    }

    ada.answers(&held, "allow").await;
    world.clock.advance(9 * MINUTE);
    for again in [rekeyed(&noon, "3"), noon.clone()] {
        let result = app.goes("messages_send", again).await;
        assert_eq!((&result["action_id"], &result["sent"]), (&held["action_id"], &json!(true)));
    }
    world.clock.advance(2 * DAY);
    world.server.run_jobs().await;
    for key in ["1", "2", "3"] {
        assert_eq!(app.goes("messages_send", rekeyed(&noon, key)).await["action_id"], held["action_id"]);
    }
    app.call("messages_send", rekeyed(&message(&[BRAM], "One?"), "2")).await.assert_error("other arguments");
    assert_eq!(world.delivered().len(), 1);

    assert_ne!(app.goes("messages_send", noon).await["action_id"], held["action_id"]);
}

#[tokio::test]
async fn no_key_of_a_denied_send_ever_pays_even_once_its_recipient_is_allowed() {
    let (world, ada) = guarded().await;
    let rent = payment(45, "rent");
    let held = ada.connection.is_held("ven_send", rent.clone()).await;
    ada.asks(&rekeyed(&rent, "2")).await;
    ada.answers(&held, "deny").await;
    ada.allows("ven_send", payment(50, "other")).await;

    world.clock.advance(40 * DAY);
    world.server.run_jobs().await;
    let later = world.connect(&world.ada, &[]).await;
    for again in [rent.clone(), rekeyed(&rent, "2")] {
        later.send(&again).await.assert_error("denied this send");
    }
    assert_eq!(world.moved(), [5000]);
}

#[tokio::test]
async fn a_send_that_is_meant_again_is_a_second_action_and_allowing_one_releases_no_other() {
    let (world, ada) = guarded().await;
    let tea = payment(5, "tea");
    let first = ada.connection.is_held("ven_send", tea.clone()).await;
    let second = ada.connection.is_held("ven_send", with(&rekeyed(&tea, "2"), json!({ "repeat": true }))).await;
    assert_eq!(
        (&first["amount"], &first["to_name"], ada.remaining().await),
        (&json!(5), &json!("Bram Tinderwick"), json!(490))
    );

    ada.answers(&first, "allow").await;

    assert_eq!(ada.connection.action(&second).await["status"], "awaiting_member");
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn twenty_wait_at_most_for_one_connection_and_for_24_hours() {
    let (world, ada) = guarded().await;
    let note = |n: u8| message(&[BRAM], &format!("Note {n}"));
    let mut held = Value::Null;
    for n in 0..20 {
        held = ada.connection.is_held("messages_send", note(n)).await;
    }

    ada.connection.call("messages_send", note(20)).await.assert_error("20 of this connection's actions wait");
    world.connect(&world.ada, &[]).await.connection.is_held("messages_send", note(20)).await;
    world.clock.advance(DAY - HOUR);
    ada.connection.call("messages_send", note(20)).await.assert_error("actions_cancel");
    world.clock.advance(HOUR);

    ada.connection.is_held("messages_send", note(20)).await;
    assert_eq!(ada.connection.action(&held).await["status"], "expired");
}

#[tokio::test]
async fn a_thread_that_has_gained_someone_is_not_replied_to() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": "The code is 4" })).await;

    world.sandbox.add_to_thread(71, Sandbox::STRANGER);
    ada.answers(&held, "allow").await;

    let action = ada.connection.action(&held).await;
    assert_eq!(action["status"], "cancelled");
    assert!(action["reason"].as_str().unwrap().contains("someone who was not shown"));
    assert_eq!((world.delivered().len(), world.count("allowed").await), (0, 0));
}

#[tokio::test]
async fn a_thread_that_has_gained_a_second_person_with_no_id_is_not_replied_to() {
    let (world, ada) = guarded().await;
    let page_of = |total: u8| json!({ "total": total, "items": [BRAM] });
    for (before, after, status) in [
        (json!([BRAM, null]), json!([BRAM, null, null]), "cancelled"),
        (json!([{ "name": "Guest" }]), json!([{ "name": "Guest" }, { "name": "Guest" }]), "cancelled"),
        (page_of(2), page_of(3), "cancelled"),
        (json!([BRAM, null, null]), json!([null, BRAM]), "done"),
    ] {
        let thread = |people: &Value| success(json!({ "total": 1, "items": [{ "participants": people }] }));
        world.sandbox.fault("GET /v2/messages/thread/71", thread(&before));
        let held = ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": "Yes" })).await;

        world.sandbox.fault("GET /v2/messages/thread/71", thread(&after));
        ada.answers(&held, "approve").await;

        assert_eq!(ada.connection.action(&held).await["status"], status, "{before} and then {after}");
    }
}

#[tokio::test]
async fn an_approval_whose_look_up_fails_leaves_the_action_waiting() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": "Yes" })).await;

    let outage = world.sandbox.fault("GET /v2/messages/thread/71", Fault::unavailable().always());
    ada.answers(&held, "approve").await;
    assert_eq!(
        (&ada.connection.action(&held).await["status"], world.delivered().len()),
        (&json!("awaiting_member"), 0)
    );

    outage.release();
    ada.answers(&held, "approve").await;
    assert_eq!(ada.connection.action(&held).await["result"], json!({ "thread_id": 71, "sent": true }));
}

#[tokio::test]
async fn an_approval_for_something_that_has_gone_ends_the_action() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": "Yes" })).await;
    world.sandbox.fault("GET /v2/messages/thread/71", Fault::error(404, "Not Found").always());

    ada.answers(&held, "approve").await;

    let action = ada.connection.action(&held).await;
    assert_eq!((&action["status"], world.delivered().len()), (&json!("cancelled"), 0));
    assert!(action["reason"].as_str().unwrap().contains("had gone"), "{action}");
}

#[tokio::test]
async fn other_waiting_sends_do_not_count_against_the_one_being_approved() {
    let (world, ada) = guarded().await;
    let first = ada.connection.is_held("ven_send", payment(60, "first")).await;
    let second = ada.connection.is_held("ven_send", payment(70, "second")).await;
    ada.submits("/connections", "/connections", |form| form.set("per_24h", "100").set("decision", "save")).await;

    ada.answers(&second, "approve").await;
    ada.answers(&first, "approve").await;

    assert_eq!((world.moved(), &ada.connection.action(&first).await["status"]), (vec![7000], &json!("cancelled")));
}

#[tokio::test]
async fn a_send_that_makes_up_for_a_lost_one_is_cancelled_if_that_turns_up_while_it_waits() {
    let (world, ada) = guarded().await;
    let tea = payment(5, "tea");
    let first = ada.connection.is_held("ven_send", tea.clone()).await;
    world.sandbox.fault(MEMBER_SEND, Fault::drop_connection());
    ada.answers(&first, "approve").await;
    world.clock.advance(20 * HOUR);
    ada.answers(&first, "not_sent").await;
    let second = ada.connection.is_held("ven_send", rekeyed(&tea, "2")).await;

    world.sandbox.pay(ada.who.id, BRAM, 500, "payment tea");
    assert_eq!(ada.connection.action(&first).await["status"], "sent");
    world.clock.advance(5 * HOUR);
    ada.answers(&second, "approve").await;

    let second = ada.connection.action(&second).await;
    assert!(second["reason"].as_str().unwrap().contains("found to have gone through"), "{second}");
    assert_eq!(world.sandbox.requests(MEMBER_SEND).len(), 1);
}

#[tokio::test]
async fn a_status_can_be_put_back_just_after_its_approval() {
    let (world, ada) = guarded().await;
    let status = |text| json!({ "message": text });
    ada.allows("hubid_set_status", status("Out")).await;

    for text in ["Out", "Back", "Out"] {
        ada.connection.goes("hubid_set_status", status(text)).await;
    }

    assert_eq!(world.delivered().len(), 3);
}

#[tokio::test]
async fn a_status_that_is_put_back_waits_as_one_action() {
    let (_world, ada) = guarded().await;
    let set = async |text| ada.connection.is_held("hubid_set_status", json!({ "message": text })).await;
    for text in ["Out", "Back"] {
        ada.answers(&set(text).await, "approve").await;
    }

    assert_eq!(set("Out").await["action_id"], set("Out").await["action_id"]);
}

#[tokio::test]
async fn an_approved_send_that_meets_a_rate_limit_has_one_next_step_which_works() {
    let (world, ada) = guarded().await;
    let tea = payment(5, "tea");
    let held = ada.connection.is_held("ven_send", tea.clone()).await;
    world.sandbox.fault(MEMBER_SEND, Fault::error(429, "Slow down").header("retry-after", "17"));
    ada.answers(&held, "approve").await;

    let replay = ada.send(&tea).await;

    replay.assert_error("No Ven moved. If the user still wants it, call again with a new idempotency_key.");
    assert!(!replay.0.text.contains("repeat"), "{replay:?}");
    assert_ne!(ada.connection.is_held("ven_send", rekeyed(&tea, "2")).await["action_id"], held["action_id"]);
}

#[tokio::test]
async fn the_end_of_a_connection_cancels_what_waits_with_an_audit_record() {
    let (world, ada) = guarded().await;
    ada.connection.is_held("messages_send", message(&[DOV], "One")).await;
    ada.connection.is_held("ven_send", payment(5, "tea")).await;

    let revoked = world.command(&["grants", "revoke", "--hubid", "101"]).await;

    assert_eq!(revoked.assert_done().stdout.matches(r#""outcome":"cancelled""#).count(), 2);
    assert_eq!(world.count("actions WHERE state = 'cancelled'").await, 2);
    world.command(&["audit", "verify"]).await.assert_done();
}

#[tokio::test]
async fn what_waits_is_cancelled_once_its_connection_has_run_out() {
    let (world, ada) = guarded().await;
    ada.connection.is_held("messages_send", message(&[DOV], "One")).await;
    world.sql("UPDATE connections SET idle_expires_at = 1").await;

    world.server.run_jobs().await;

    assert_eq!(world.audited().await, ["awaiting_member", "cancelled"]);
}

#[tokio::test]
async fn only_a_send_can_be_called_not_sent() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("messages_send", message(&[BRAM], "Noon?")).await;
    world.sandbox.fault("POST /messages/thread", Fault::drop_connection());
    ada.answers(&held, "approve").await;
    world.clock.advance(HOUR);

    let page = format!("/approvals/{}", held["action_id"].as_str().unwrap());
    ada.submits("/activity", "/sign-out", |form| Form { action: page, ..form.set("decision", "not_sent") }).await;

    assert_eq!(ada.connection.action(&held).await["status"], "unknown");
}

#[tokio::test]
async fn texts_names_and_addresses_are_not_in_a_copy_of_the_database() {
    let (world, ada) = guarded().await;
    ada.allows("messages_send", message(&[BRAM], "The spare key")).await;
    let by_email = json!({ "to_user_id": null, "to_email": "hidden@elsewhere.example", "purpose": "A confidence" });
    ada.asks(&with(&payment(1, "secret name"), by_email)).await;

    let mut stored = Vec::new();
    for table in ["actions", "allowed", "audit"] {
        let rows = sqlx::query(sqlx::AssertSqlSafe(format!("SELECT * FROM {table}")))
            .fetch_all(&mut world.database().await)
            .await;
        for row in rows.unwrap() {
            use sqlx::Row;
            stored.extend((0..row.len()).filter_map(|column| row.try_get::<String, _>(column).ok()));
            let bytes = (0..row.len()).filter_map(|column| row.try_get::<Vec<u8>, _>(column).ok());
            stored.extend(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        }
    }
    let stored = stored.join(" ");
    assert!(stored.contains("messages_send"));
    for text in ["spare key", "Bram", "hidden@", "confidence", "secret name"] {
        assert!(!stored.contains(text), "{text}");
    }
}
