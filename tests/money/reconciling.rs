//! An unknown send settles itself from its sender's transactions, and only on evidence.

use hub_mcp::sandbox::{Fault, Listing, Order, Policy};
use serde_json::{Value, json};

use crate::money::payer::{AGENT_SEND, BRAM, Payer, TRANSACTIONS, UNKNOWN, payment, rekeyed, with};
use crate::support::{DAY, HOUR, MINUTE, SECOND, World, eventually};

async fn start() -> (World, Payer, Value) {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    (world, ada, payment(5, "tea"))
}

async fn last_status(world: &World) -> Value {
    world.ledger().await.pop().unwrap()["status"].take()
}

async fn after(world: &World, time: std::time::Duration) -> Value {
    world.clock.advance(time);
    world.server.run_jobs().await;
    last_status(world).await
}

/// The server's own timer may take the check first, and `run_jobs` does not wait for that.
async fn once_found_after(world: &World, time: std::time::Duration) -> Value {
    world.clock.advance(time);
    world.server.run_jobs().await;
    eventually(async || world.count("audit WHERE outcome = 'settled_sent'").await > 0).await;
    last_status(world).await
}

#[tokio::test]
async fn it_is_found_soon_after_with_nobody_asking_and_audited() {
    let (world, ada, tea) = start().await;
    world.lose(&ada, &tea, true).await;
    assert_eq!(world.count("actions WHERE next_check_at > ends_at + 5000").await, 0, "it is due within 5 s");

    assert_eq!(once_found_after(&world, 5 * SECOND).await, "sent");

    assert_eq!(world.audited().await, ["unknown", "settled_sent"]);
    assert_eq!((world.moved(), ada.remaining().await), (vec![500], json!(495)));
}

#[tokio::test]
async fn it_is_found_when_its_key_is_repeated_or_the_actions_are_listed_even_days_later() {
    let (world, ada, tea) = start().await;
    let hidden = world.hide_transactions();
    world.lose(&ada, &tea, true).await;
    world.lose(&ada, &payment(6, "cake"), true).await;
    assert_eq!(after(&world, 3 * DAY).await, "unknown");
    // This ends any check that the server's own timer has under way.
    let world = world.restart().await;
    let ada = ada.at(&world);
    hidden.release();
    assert_eq!(after(&world, DAY).await, "unknown", "after a day, nothing looks by itself");

    assert_eq!(ada.pays(&tea).await["replayed"], true);
    assert_eq!(ada.connection.call("actions_list", json!({})).await.assert_ok()["items"][0]["status"], "sent");
    assert_eq!(world.moved(), [500, 600]);
}

#[tokio::test]
async fn an_agents_send_is_found_through_another_connection_once_its_own_has_ended() {
    let world = World::lasting(&[]).await;
    let who = world.sandbox.add_agent(Policy::UNLIMITED);
    let first = world.connect(&who, &[]).await;
    let hidden = world.hide_transactions();
    world.sandbox.fault(AGENT_SEND, Fault::drop_connection().after_effect());
    first.send(&payment(5, "tea")).await.assert_error(UNKNOWN);
    first.connection.client.revoke(&first.connection.refresh_token).await;
    hidden.release();

    world.connect(&who, &[]).await;

    assert_eq!(once_found_after(&world, MINUTE).await, "sent");
}

#[tokio::test]
async fn it_is_found_whichever_way_the_list_runs_and_whatever_hubids_clock_says() {
    for (order, skew) in [(Order::NewestFirst, -3600), (Order::OldestFirst, 3600), (Order::Unsorted, 0)] {
        let (world, ada, tea) = start().await;
        world.sandbox.set_listing(Listing { order: Some(order), ..Listing::default() });
        world.sandbox.skew_clock(skew);
        let pay_others = || (0..120).for_each(|_| world.sandbox.pay(ada.who.id, 103, 1, "Other"));
        pay_others();
        world.clock.advance(MINUTE);
        world.lose(&ada, &tea, true).await;
        world.clock.advance(SECOND);
        pay_others();

        assert_eq!(once_found_after(&world, MINUTE).await, "sent", "{skew}");
    }
}

#[tokio::test]
async fn an_older_transfer_a_received_one_or_one_of_our_other_sends_proves_nothing() {
    for skew in [0, 3600, -3600] {
        let (world, ada, tea) = start().await;
        world.sandbox.skew_clock(skew);
        world.sandbox.pay(ada.who.id, BRAM, 500, "payment tea");
        world.clock.advance(10 * SECOND);
        ada.pays(&tea).await;
        // A check that was under way as the clock jumps would misread HubID's by a minute.
        let hidden = world.hide_transactions();
        world.lose(&ada, &with(&rekeyed(&tea, "2"), json!({ "repeat": true })), false).await;
        world.sandbox.pay(BRAM, ada.who.id, 500, "payment tea");
        hidden.release();

        assert_eq!(after(&world, MINUTE).await, "unknown", "{skew}");
        eventually(async || !world.sandbox.requests(TRANSACTIONS).is_empty()).await;
    }
}

#[tokio::test]
async fn a_like_send_that_was_never_found_stops_counting_against_it_after_a_day() {
    let (world, ada, tea) = start().await;
    world.lose(&ada, &tea, false).await;
    assert_eq!(after(&world, 2 * DAY).await, "unknown");

    world.lose(&ada, &rekeyed(&tea, "2"), true).await;

    assert_eq!(once_found_after(&world, MINUTE).await, "sent");
    assert_eq!(world.ledger().await[0]["status"], "unknown");
}

#[tokio::test]
async fn absence_never_settles_it_and_it_is_looked_for_less_and_less_often() {
    let (world, ada, tea) = start().await;
    world.lose(&ada, &tea, false).await;

    for _ in 0..20 {
        world.clock.advance(MINUTE);
        world.server.run_jobs().await;
    }

    eventually(async || world.sandbox.requests(TRANSACTIONS).len() >= 4).await;
    assert!(world.sandbox.requests(TRANSACTIONS).len() <= 8);
    assert_eq!(after(&world, 2 * DAY).await, "unknown");
}

#[tokio::test]
async fn its_guardian_may_call_it_not_sent_after_ten_minutes_and_a_transfer_that_turns_up_overrules_that() {
    let (world, ada, tea) = start().await;
    let page = |id: &Value| format!("/approvals/{}", id.as_str().unwrap());
    world.lose(&ada, &tea, false).await;
    let url = page(&world.ledger().await[0]["id"]);
    // Another action's form carries the same token, and the page itself offers no such choice yet.
    let mut browser = world.site.browser();
    let token = crate::support::Form::on(&browser.open(&url, &ada.who).await, "/sign-out");
    let not_sent = crate::support::Form { action: url, ..token.set("decision", "not_sent") };

    browser.submit(&not_sent).await;
    assert_eq!(last_status(&world).await, "unknown");
    world.clock.advance(10 * MINUTE);
    browser.submit(&not_sent).await;
    assert_eq!((last_status(&world).await, ada.remaining().await), (json!("not_sent"), json!(500)));

    world.sandbox.pay(ada.who.id, BRAM, 500, "payment tea");
    assert_eq!((once_found_after(&world, HOUR).await, ada.remaining().await), (json!("sent"), json!(495)));
}

#[tokio::test]
async fn an_unknown_send_by_id_bars_the_same_by_that_persons_address() {
    let (world, ada, tea) = start().await;
    world.lose(&ada, &tea, false).await;

    let by_email = with(&rekeyed(&tea, "2"), json!({ "to_user_id": null, "to_email": world.bram.email }));

    ada.send(&by_email).await.assert_error(UNKNOWN);
    assert!(world.moved().is_empty());
}

#[tokio::test]
async fn a_repeat_that_is_still_looking_when_another_settles_it_says_that_it_was_sent() {
    let (world, ada, tea) = start().await;
    let looking = world.sandbox.fault(TRANSACTIONS, Fault::hold().always());
    world.lose(&ada, &tea, true).await;

    tokio::join!(ada.pays(&tea), async {
        looking.arrived(1).await;
        world.settle("--sent").await;
        looking.release();
    });

    assert_eq!(world.moved(), [500]);
}
