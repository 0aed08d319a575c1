//! A member's send waits above the threshold, and only that member releases it.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use crate::money::payer::{MEMBER_SEND, Payer, UNKNOWN, payment, rekeyed, with};
use crate::support::{DAY, Form, MINUTE, World};

/// Ada's send of 60 Ven waits at the URL.
async fn start() -> (World, Payer, Value, String) {
    let world = World::lasting(&[("VEN_APPROVAL_ABOVE", "50")]).await;
    let (ada, lantern) = (world.member().await, payment(60, "lantern"));
    let url = ada.asks(&lantern).await;
    (world, ada, lantern, url)
}

#[tokio::test]
async fn a_send_waits_reserved_until_the_member_approves_and_its_key_then_gives_the_outcome() {
    let (world, ada, lantern, url) = start().await;
    assert_eq!((world.moved(), ada.remaining().await), (vec![], json!(440)));
    assert_eq!(ada.asks(&lantern).await, url);
    assert_eq!(ada.asks(&rekeyed(&lantern, "1")).await, url);
    world.connect(&ada.who, &[]).await.send(&rekeyed(&lantern, "2")).await.assert_error("status: awaiting_member");
    let page = world.site.browser().open(&url, &ada.who).await.words();
    assert!(["60.00", "Bram Tinderwick", "payment lantern"].iter().all(|words| page.contains(words)), "{page}");

    let world = world.restart().await;
    let ada = ada.at(&world);
    assert!(ada.decides(&url, "approve").await.contains("The Ven has left your wallet"));

    assert_eq!(ada.pays(&lantern).await["replayed"], true);
    assert_eq!((world.moved(), ada.remaining().await), (vec![6000], json!(440)));
    let audited = world.audited().await;
    assert_eq!(audited, ["awaiting_member", "replayed", "replayed", "refused", "approved", "done", "replayed"]);
}

#[tokio::test]
async fn splitting_a_sum_does_not_get_round_the_threshold() {
    let (world, ada, _, url) = start().await;
    ada.decides(&url, "approve").await;
    let other = world.connect(&ada.who, &[]).await;

    ada.pays(&payment(30, "a")).await;
    other.pays(&payment(20, "b")).await;
    other.asks(&payment(0.01, "c")).await;

    world.clock.advance(DAY);
    other.pays(&payment(50, "d")).await;
}

#[tokio::test]
async fn a_connection_can_have_a_threshold_of_its_own() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    let careful = world.connect(&ada.who, &[("approve_above", "10")]).await;

    ada.pays(&payment(100, "a")).await;
    careful.pays(&payment(10, "b")).await;
    careful.asks(&payment(1, "c")).await;
}

#[tokio::test]
async fn many_clicks_on_two_replicas_release_it_once() {
    let (world, ada, _, url) = start().await;
    let (replica, mut browser) = (world.replica(&[]).await, world.site.browser());
    let form = Form::on(&browser.open(&url, &ada.who).await, "/approvals/").set("decision", "approve");

    let clicks = join_all([&world, &replica].repeat(4).into_iter().map(async |place| {
        let mut tab = browser.clone();
        tab.site = place.site.clone();
        tab.submit(&form).await.status
    }));

    assert_eq!((clicks.await, world.moved()), (vec![303; 8], vec![6000]));
}

#[tokio::test]
async fn nobody_else_can_see_or_release_it() {
    let (world, ada, _, url) = start().await;
    let bram = world.connect(&world.sandbox.person("bram").unwrap(), &[]).await;
    let (his_own, mut his_browser) =
        (bram.asks(&with(&payment(60, "a"), json!({ "to_user_id": 103 }))).await, world.site.browser());
    let his_form = Form::on(&his_browser.open(&his_own, &bram.who).await, "/approvals/").set("decision", "approve");
    let her_form = Form::on(&world.site.browser().open(&url, &ada.who).await, "/approvals/").set("decision", "approve");

    assert_eq!(his_browser.get(&url).await.status, 404);
    assert_eq!(his_browser.submit(&Form { action: her_form.action.clone(), ..his_form }).await.status, 404);
    assert!(his_browser.submit(&her_form).await.status >= 400);
    assert_eq!(world.site.browser().open(&url, &world.sandbox.person("pip").unwrap()).await.status, 404);
    world.site.browser().submit(&her_form).await;

    assert!(world.moved().is_empty());
}

#[tokio::test]
async fn a_denial_frees_the_amount_and_is_final() {
    let (world, ada, lantern, url) = start().await;
    let mut browser = world.site.browser();
    let form = Form::on(&browser.open(&url, &ada.who).await, "/approvals/");

    browser.submit(&form.clone().set("decision", "deny")).await;
    browser.submit(&form.set("decision", "approve")).await;

    ada.send(&lantern).await.assert_error("denied this send. No Ven moved");
    assert_eq!((world.moved(), ada.remaining().await), (vec![], json!(500)));
}

#[tokio::test]
async fn after_24_hours_it_expires_even_with_the_page_open() {
    let (world, ada, lantern, url) = start().await;
    world.clock.advance(DAY - 5 * MINUTE);
    let mut browser = world.site.browser();
    let form = Form::on(&browser.open(&url, &ada.who).await, "/approvals/");

    world.clock.advance(5 * MINUTE);
    browser.submit(&form.set("decision", "approve")).await;

    ada.send(&lantern).await.assert_error("in time. No Ven moved");
    assert_eq!((world.moved(), ada.remaining().await), (vec![], json!(500)));
}

#[tokio::test]
async fn once_a_model_is_told_of_the_expiry_no_slower_clock_releases_the_send() {
    let (world, ada, lantern, url) = start().await;
    world.clock.advance(DAY - 5 * MINUTE);
    let mut browser = world.site.browser();
    let form = Form::on(&browser.open(&url, &ada.who).await, "/approvals/");

    world.clock.advance(5 * MINUTE);
    ada.send(&lantern).await.assert_error("No Ven moved");

    world.clock.rewind(5 * MINUTE);
    browser.submit(&form.set("decision", "approve")).await;

    assert!(world.moved().is_empty());
}

#[tokio::test]
async fn revoking_the_connection_cancels_it() {
    let (world, ada, lantern, url) = start().await;

    ada.submits("/connections", "/connections", |form| form.set("decision", "revoke")).await;

    assert!(world.site.browser().open(&url, &ada.who).await.words().contains("Cancelled"));
    let again = world.connect(&ada.who, &[]).await;
    again.send(&lantern).await.assert_error("cancelled");
    assert_eq!((world.moved(), again.remaining().await), (vec![], json!(500)));
}

#[tokio::test]
async fn taking_its_scope_away_cancels_it_at_once() {
    let (world, ada, _, url) = start().await;

    ada.submits("/connections", "/connections", |form| form.set("scope", "ven:read").set("decision", "save")).await;

    assert_eq!(world.audited().await, ["awaiting_member", "cancelled"]);
    assert!(world.site.browser().open(&url, &ada.who).await.words().contains("Cancelled"));
    assert_eq!((world.moved(), ada.remaining().await), (vec![], json!(500)));
}

#[tokio::test]
async fn the_limits_and_the_kill_switch_are_checked_again_on_release() {
    for (field, value) in [("per_send", "59"), ("per_24h", "59"), ("switch", "ven_send")] {
        let (world, ada, _, url) = start().await;
        match field {
            "switch" => _ = world.command(&["tools", "disable", value]).await.assert_done(),
            _ => {
                _ = ada
                    .submits("/connections", "/connections", |form| form.set(field, value).set("decision", "save"))
                    .await
            }
        }

        assert!(ada.decides(&url, "approve").await.contains("Cancelled"), "{field}");
        assert!(world.moved().is_empty());
    }
}

#[tokio::test]
async fn a_send_that_fails_after_approval_says_how_under_its_key() {
    let (world, ada, lantern, url) = start().await;
    world.hide_transactions();
    world.sandbox.fault(MEMBER_SEND, Fault::error(400, "Insufficient funds"));
    ada.decides(&url, "approve").await;
    ada.send(&lantern).await.assert_error("approved, but failed");
    assert_eq!(ada.remaining().await, 500);

    let (second, twin) = (rekeyed(&lantern, "2"), with(&rekeyed(&lantern, "3"), json!({ "repeat": true })));
    let (second_url, twin_url) = (ada.asks(&second).await, ada.asks(&twin).await);
    world.sandbox.fault(MEMBER_SEND, Fault::unavailable().after_effect());
    assert!(ada.decides(&second_url, "approve").await.contains(UNKNOWN));
    ada.send(&second).await.assert_error(UNKNOWN);

    assert!(ada.decides(&twin_url, "approve").await.contains("Cancelled"));
    assert_eq!(world.moved(), [6000]);
}
