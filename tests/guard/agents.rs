//! An agent's guardian is its owner.

use hub_mcp::sandbox::{Fault, Policy};
use serde_json::json;

use super::fixture::{ADA, BRAM, CLEO, guarded, message};
use crate::money::payer::{payment, with};
use crate::support::{Form, HOUR};

#[tokio::test]
async fn the_owner_is_on_its_list_with_no_ven_and_decides_the_rest() {
    let (world, ada) = guarded().await;
    let pip = world.connect(&world.pip, &[]).await;
    pip.connection.goes("messages_send", message(&[ADA], "Done")).await;
    pip.asks(&with(&payment(1, "change"), json!({ "to_user_id": ADA }))).await;
    let held = pip.connection.is_held("ven_send", payment(5, "tea")).await;

    for outsider in [&world.pip, &world.bram] {
        let page = world.site.browser().open(held["approval_url"].as_str().unwrap(), outsider).await;
        assert!(Form::all(&page, "/approvals/").is_empty());
    }
    ada.answers(&held, "allow").await;

    pip.connection.goes("messages_send", message(&[BRAM], "Paid")).await;
    assert_eq!(world.sandbox.transfers()[0].route, "POST /mandala/send");
    // Each HubID has a list of its own.
    ada.connection.is_held("messages_send", message(&[BRAM], "Hello")).await;
}

#[tokio::test]
async fn a_new_owner_inherits_neither_the_list_nor_what_waits() {
    let (world, ada) = guarded().await;
    let pip = world.connect(&world.pip, &[]).await.connection;
    ada.answers(&pip.is_held("messages_send", message(&[CLEO], "One")).await, "allow").await;
    let held = pip.is_held("hubid_set_status", json!({ "message": "Out" })).await;

    world.sandbox.set_agent_owner(world.pip.id, Some(BRAM));
    ada.answers(&held, "approve").await;

    assert_eq!(pip.action(&held).await["reason"], "This action was cancelled. The agent has a new owner.");
    pip.is_held("messages_send", message(&[CLEO], "Two")).await;
    pip.is_held("messages_send", message(&[ADA], "Three")).await;
    pip.goes("messages_send", message(&[BRAM], "Four")).await;
    assert_eq!(world.delivered().len(), 2);
}

#[tokio::test]
async fn nothing_is_approved_while_mandala_cannot_say_who_the_owner_is() {
    let (world, ada) = guarded().await;
    let pip = world.connect(&world.pip, &[]).await.connection;
    let held = pip.is_held("ven_send", payment(5, "tea")).await;
    world.sandbox.set_agent_owner(world.pip.id, Some(CLEO));
    world.sandbox.fault("GET /mandala/v1/me", Fault::unavailable().always());

    ada.answers(&held, "allow").await;

    assert_eq!(pip.action(&held).await["status"], "awaiting_member");
    assert_eq!((world.moved().len(), world.count("allowed").await), (0, 0));
}

#[tokio::test]
async fn a_scope_that_mandala_takes_away_cancels_what_needs_it() {
    let (world, _ada) = guarded().await;
    let pip = world.connect(&world.pip, &[]).await.connection;
    let held =
        [pip.is_held("messages_send", message(&[BRAM], "One")).await, pip.is_held("ven_send", payment(5, "tea")).await];

    world.sandbox.deny_agent_scopes(world.pip.id, &["messages:send"]);
    world.clock.advance(2 * HOUR);
    pip.call("hubs_list", json!({})).await.assert_ok();

    assert_eq!(pip.action(&held[0]).await["status"], "cancelled");
    assert_eq!(pip.action(&held[1]).await["status"], "awaiting_member");
}

#[tokio::test]
async fn an_agent_with_no_owner_is_refused_what_would_be_held() {
    let (world, _ada) = guarded().await;
    let stray = world.sandbox.add_agent(Policy::UNLIMITED);
    world.sandbox.set_agent_owner(stray.id, None);
    let stray = world.connect(&stray, &[]).await;

    stray.send(&payment(5, "tea")).await.assert_error("no owner to ask");

    assert_eq!((world.delivered().len(), stray.remaining().await), (0, json!(500)));
    stray.connection.goes("hubs_attend_event", json!({ "event_id": 43 })).await;
}

#[tokio::test]
async fn a_persona_may_answer_strangers_and_its_own_threshold_still_holds_its_sends() {
    let (world, ada) = guarded().await;
    let pip = world.connect(&world.pip, &[("ask_first", "never"), ("approve_above", "10")]).await;
    pip.connection.goes("messages_reply", json!({ "thread_id": 75, "content": "No, thank you" })).await;
    pip.pays(&payment(6, "first")).await;
    let mandate = pip.mandate().await;
    assert_eq!((&mandate["ask_first"], &mandate["without_approval"]), (&json!("never"), &json!(4)));

    ada.answers(&pip.connection.is_held("ven_send", payment(5, "second")).await, "approve").await;

    assert_eq!(world.moved(), [600, 500]);
}
