//! A member's way back from HubID.

use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::support::{Connection, MINUTE, SECOND, World};

#[tokio::test]
async fn a_callback_works_only_in_the_browser_that_left_and_until_its_code_is_spent() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let callback = consent.visit_hubid(world.ada.id).await;

    world.site.browser().go(&callback).await.assert_page(400, "another browser");
    world.consent().await.browser.go(&callback).await.assert_page(400, "another browser");
    consent.browser.go(&callback.replace("state=", "state=x")).await.assert_page(400, "cannot go on here");

    let back = consent.browser.get(&callback).await;
    assert_eq!(consent.exchange(&back).await.status, 200);
    consent.browser.go(&callback).await.assert_page(400, "already connected");
}

#[tokio::test]
async fn no_error_is_shown_at_the_address_that_holds_the_jwt() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let callback = consent.visit_hubid(world.ada.id).await;
    let mut assert_moved = async |target: &str, status| {
        let moved = consent.browser.get(target).await;
        assert!(moved.header("location").unwrap().starts_with(&format!("{}/hubid/failed?reason=", world.site.url)));
        assert_eq!(consent.browser.follow(moved).await.status, status);
    };
    assert_moved(&callback.replace("state=", "state=x"), 400).await;
    assert_moved(&format!("{callback}&state=twice"), 400).await;
    world.sql("ALTER TABLE hubid_logins RENAME TO lost").await;
    assert_moved(&callback, 503).await;
}

#[tokio::test]
async fn of_two_clicks_at_hubid_the_later_connects_though_the_earlier_ends_last() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let to_hubid = consent.post(&[("decision", "member")]).await;
    let first = consent.browser.at_hubid(&to_hubid, world.ada.id).await;
    let second = consent.browser.at_hubid(&to_hubid, world.bram.id).await;

    let back = consent.browser.get(&second).await;
    // The first arrived earlier, and HubID was slow to say who it was.
    world.clock.rewind(10 * SECOND);
    consent.browser.get(&first).await;
    let connection = Connection::new(&consent.client, &consent.exchange(&back).await);
    assert_eq!(connection.call("hubid_get_profile", json!({})).await.assert_ok()["id"], world.bram.id);
}

#[tokio::test]
async fn a_callback_ends_with_its_request() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    world.wait(10 * MINUTE);
    let callback = consent.visit_hubid(world.ada.id).await;
    world.wait(5 * MINUTE);
    consent.browser.go(&callback).await.assert_page(400, "This sign-in is over");
}

#[tokio::test]
async fn only_a_jwt_that_hubid_vouches_for_makes_a_connection() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let cancelled = consent.visit_hubid("deny").await;
    consent.browser.get(&cancelled).await.assert_sent_back("access_denied");
    for (right, wrong) in [
        ("&state=", "x&state="),
        ("access_token=", "access_token=%0A%00"),
        ("access_token=", "token="),
        ("&state=", "&error=server_error&state="),
    ] {
        let callback = consent.visit_hubid(world.ada.id).await.replace(right, wrong);
        consent.browser.get(&callback).await.assert_sent_back("access_denied");
    }
    world.server.setup.sandbox.fault("GET /user", Fault::unavailable());
    consent.allow_as(&world.ada).await.assert_sent_back("temporarily_unavailable");
    assert_eq!(world.count("connections").await, 0);
}

#[tokio::test]
async fn an_agent_that_has_used_its_key_cannot_pass_as_a_member() {
    let world = World::start().await;
    world.site.connect(&world.pip).await;
    let mut consent = world.consent().await;
    let callback = consent.visit_hubid(world.pip.id).await;
    consent.browser.get(&callback).await.assert_sent_back("access_denied");
}
