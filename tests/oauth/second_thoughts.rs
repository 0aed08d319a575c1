//! Back, reload and a second tab at consent: the latest decision stands, and the page shows it.

use hub_mcp::sandbox::Sandbox;

use crate::oauth::steps::filled;
use crate::support::{Form, World};

const AGENT: [(&str, &str); 2] = [("decision", "agent"), ("agent_key", Sandbox::AGENT_KEY)];

#[tokio::test]
async fn going_back_shows_the_same_request_with_the_choices_that_were_sent() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    consent.post(&[("decision", "member"), ("scope", "ven:send"), ("per_send", "5"), ("ask_first", "always")]).await;
    let again = Form::on(&consent.browser.get(&consent.target).await, "/consent");
    assert_eq!(again.values("request"), consent.form.values("request"));
    assert_eq!(["scope", "per_send", "ask_first"].map(|name| again.values(name)), [["ven:send"], ["5"], ["always"]]);
}

#[tokio::test]
async fn a_denial_voids_an_earlier_code_and_an_unfinished_trip_to_hubid() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let back = consent.allow_as(&world.ada).await;
    let callback = consent.visit_hubid(world.ada.id).await;
    consent.post(&[("decision", "deny")]).await.assert_sent_back("access_denied");

    consent.exchange(&back).await.assert_invalid_grant();
    for target in [callback, consent.target.clone()] {
        consent.browser.go(&target).await.assert_page(400, "It was denied");
    }
    assert_eq!(world.count("connections").await, 0);
}

#[tokio::test]
async fn an_agent_key_replaces_an_earlier_allow() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let as_member = consent.allow_as(&world.ada).await;
    let as_agent = consent.post(&AGENT).await;
    consent.exchange(&as_member).await.assert_invalid_grant();
    assert_eq!(consent.exchange(&as_agent).await.status, 200);
    assert_eq!(world.count(&format!("connections WHERE hubid <> {}", world.pip.id)).await, 0);
    consent.browser.get(&consent.target).await.assert_page(400, "already connected");
}

#[tokio::test]
async fn a_tab_never_grants_what_another_tab_ticked() {
    let world = World::start().await;
    let mut little = world.consent().await;
    let mut all = little.clone();
    little.form = little.form.set("scope", "hubs:read");
    all.form = all.form.tick_all();

    let code = little.allow_as(&world.ada).await;
    let callback = little.visit_hubid(world.ada.id).await;
    all.allow_as(&world.ada).await;
    little.exchange(&code).await.assert_invalid_grant();
    little.browser.go(&callback).await.assert_page(400, "This sign-in was replaced");

    let back = little.allow_as(&world.ada).await;
    assert_eq!(little.exchange(&back).await.json["scope"], "hubs:read");
}

#[tokio::test]
async fn a_mistake_is_shown_at_an_address_that_can_be_opened_again_but_not_forged() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let moved = consent.browser.submit(&filled(&consent.form, &[("decision", "member"), ("per_send", "lots")])).await;
    let address = moved.header("location").unwrap();
    for _ in 0..2 {
        let page = consent.browser.get(address).await;
        page.assert_page(400, "must be an amount");
        assert!(!page.text.contains("agent_key_error"));
    }
    let forged = consent.browser.get(&address.replace("&per_send", "&scope=ven%3Asend&per_send")).await;
    assert!(!Form::on(&forged, "/consent").values("scope").contains(&"ven:send"));

    consent.post(&[("decision", "member"), ("per_send", "5")]).await;
    assert_eq!(Form::on(&consent.browser.get(address).await, "/consent").values("per_send"), ["5"]);
}
