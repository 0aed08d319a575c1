//! A member's way back from HubID.

use hub_mcp::sandbox::Fault;

use crate::support::{MINUTE, World};

#[tokio::test]
async fn a_callback_works_once_and_only_in_the_browser_that_left() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let callback = consent.visit_hubid(world.ada.id).await;

    world.site.get(&callback).await.assert_page(400, "another browser");
    world.consent().await.browser.get(&callback).await.assert_page(400, "another browser");
    consent.browser.get(&callback.replace("state=", "state=x")).await.assert_page(400, "cannot go on here");

    let back = consent.browser.get(&callback).await;
    consent.browser.get(&callback).await.assert_page(400, "already been used");
    assert_eq!(consent.exchange(&back).await.status, 200);
}

#[tokio::test]
async fn a_callback_ends_with_its_request() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    world.wait(10 * MINUTE);
    let callback = consent.visit_hubid(world.ada.id).await;
    world.wait(5 * MINUTE);
    consent.browser.get(&callback).await.assert_page(400, "This sign-in is over");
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
