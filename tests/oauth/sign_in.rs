//! Signing in to the pages.

use hub_mcp::sandbox::Fault;

use crate::oauth::steps::Consent;
use crate::support::{Form, MINUTE, World};

const ASKED: &str = "Sign in to continue";

#[tokio::test]
async fn a_sign_in_leads_back_to_its_page_lasts_fifteen_minutes_and_connects_nothing() {
    let world = World::start().await;
    for who in [&world.ada, &world.pip] {
        let mut browser = world.site.browser();
        let form = Form::on(&browser.get("/connections?a=b").await, "/sign-in");
        let mut before = browser.clone();
        let back = browser.decide_as(who, form).await;
        assert_eq!(back.header("location"), Some(&*format!("{}/connections?a=b", world.site.url)));
        before.get("/connections").await.assert_page(200, ASKED);

        world.wait(14 * MINUTE);
        browser.follow(back).await.assert_page(200, &format!("(HubID {})", who.id));
        world.wait(MINUTE);
        browser.get("/connections").await.assert_page(200, ASKED);
    }
    assert_eq!(world.count("connections").await, 0);
}

#[tokio::test]
async fn a_sign_in_never_leads_anywhere_but_to_a_page_that_asks_for_one() {
    let world = World::start().await;
    let mut browser = world.site.browser();
    let form = Form::on(&browser.get("/connections").await, "/sign-in");
    let home = format!("{}/connections", world.site.url);
    for target in
        ["https://evil.example", "//evil.example", "@evil.example", "/approvals/../authorize", "/activate?\r\n"]
    {
        let back = browser.decide_as(&world.pip, form.clone().set("return_to", target)).await;
        assert_eq!(back.header("location"), Some(&*home), "{target}");
    }
    assert_eq!(browser.get("/sign-in").await.header("location"), Some(&*home));
}

#[tokio::test]
async fn consent_neither_starts_nor_uses_a_sign_in() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    consent.allow_as(&world.ada).await;
    consent.browser.get("/connections").await.assert_page(200, ASKED);

    consent.browser.open("/connections", &world.ada).await;
    let to_hubid = Consent::open(&consent.client, consent.browser).await.post(&[("decision", "member")]).await;
    assert!(to_hubid.header("location").unwrap().starts_with(&world.server.setup.settings["HUBID_URL"]));
}

#[tokio::test]
async fn a_sign_in_that_fails_at_hubid_can_be_tried_again_from_the_same_page() {
    let world = World::start().await;
    let mut browser = world.site.browser();
    let form = Form::on(&browser.get("/connections").await, "/sign-in");
    let to_hubid = browser.submit(&form.set("decision", "member")).await;
    let callback = browser.at_hubid(&to_hubid, "deny").await;
    let cancelled = browser.go(&callback).await;
    cancelled.assert_page(400, "cancelled or refused");

    world.server.setup.sandbox.fault("GET /user", Fault::unavailable());
    let outage = browser.decide_as(&world.ada, Form::on(&cancelled, "/sign-in")).await;
    let outage = browser.follow(outage).await;
    outage.assert_page(503, "HubID is not answering");
    let back = browser.decide_as(&world.ada, Form::on(&outage, "/sign-in")).await;
    browser.follow(back).await.assert_page(200, &world.ada.name);
}

#[tokio::test]
async fn a_sign_in_in_another_tab_spoils_an_open_form_only_if_it_is_someone_elses() {
    let world = World::start().await;
    let (ada, mut browser) = (world.site.connect(&world.ada).await, world.site.browser());
    let other_tab = Form::on(&browser.get("/connections").await, "/sign-in");
    let revoke = Form::on(&browser.open("/connections", &world.ada).await, "/connections").set("decision", "revoke");
    let mut replaced = browser.clone();

    browser.decide_as(&world.bram, other_tab.clone()).await;
    let page = browser.press(&revoke).await;
    page.assert_page(200, "opened under another sign-in, so nothing was changed");
    page.assert_page(200, &format!("Signed in as {}", world.bram.name));
    assert!(ada.is_live().await);
    replaced.get("/connections").await.assert_page(200, ASKED);
    browser.decide_as(&world.ada, other_tab).await;
    assert_eq!(browser.submit(&revoke).await.status, 303);
    assert!(!ada.is_live().await);
}

#[tokio::test]
async fn signing_out_voids_the_cookie_and_a_second_click_does_no_harm() {
    let world = World::start().await;
    let mut browser = world.site.browser();
    let sign_out = Form::on(&browser.open("/connections", &world.ada).await, "/sign-out");
    assert_eq!(browser.submit(&sign_out.clone().set("form_token", "forged")).await.status, 403);
    for mut copy in [browser.clone(), browser] {
        let out = copy.submit(&sign_out).await;
        copy.follow(out).await.assert_page(200, ASKED);
    }
}

#[tokio::test]
async fn a_second_click_at_hubid_or_a_long_wait_there_still_leads_to_the_page() {
    let world = World::start().await;
    let mut browser = world.site.browser();
    let form = Form::on(&browser.get("/connections?a=b").await, "/sign-in");
    let to_hubid = browser.submit(&form.set("decision", "member")).await;
    world.wait(60 * MINUTE);
    world.server.run_jobs().await;
    for mut click in [browser.clone(), browser] {
        let callback = click.at_hubid(&to_hubid, world.ada.id).await;
        let back = click.get(&callback).await;
        assert_eq!(back.header("location"), Some(&*format!("{}/connections?a=b", world.site.url)));
        click.follow(back).await.assert_page(200, &world.ada.name);
    }
}

#[tokio::test]
async fn a_key_that_comes_with_the_hubid_button_is_asked_about() {
    let world = World::start().await;
    let mut browser = world.site.browser();
    let form = Form::on(&browser.get("/connections").await, "/sign-in").set("decision", "member");
    let page = browser.press(&form.set("agent_key", world.pip.agent_key.as_ref().unwrap())).await;
    page.assert_page(200, "Which did you mean?");
    page.assert_page(200, ASKED);
}
