//! `/connections`: seeing, narrowing and revoking.

use hub_mcp::sandbox::Person;
use serde_json::json;

use crate::oauth::steps::filled;
use crate::support::{Browser, Form, MINUTE, World};

/// A signed-in browser, and the form of each connection that it is shown.
async fn forms_of(world: &World, who: &Person) -> (Browser, Vec<Form>) {
    let mut browser = world.site.browser();
    let forms = Form::all(&browser.open("/connections", who).await, "/connections");
    (browser, forms)
}

fn limits(form: &Form) -> [&str; 3] {
    ["per_send", "per_24h", "approve_above"].map(|name| form.values(name)[0])
}

#[tokio::test]
async fn each_principal_sees_and_changes_only_its_own_live_connections() {
    let world = World::start().await;
    let client = world.client().await;
    let people = [(&world.ada, "hubs:read"), (&world.bram, "ven:read"), (&world.pip, "profile:read")];
    for (who, scope) in people {
        client.connect(who, &[("scope", scope)]).await;
    }
    client.code(&world.ada, &[]).await;
    client.revoke(&client.connect(&world.ada, &[]).await.refresh_token).await;

    let adas = forms_of(&world, &world.ada).await.1.remove(0);
    for (who, scope) in people.into_iter().rev() {
        let (mut browser, forms) = forms_of(&world, who).await;
        assert_eq!(forms.iter().map(|form| form.values("scope")).collect::<Vec<_>>(), [[scope]]);
        let revoke = filled(&forms[0], &[("decision", "revoke"), ("connection", adas.values("connection")[0])]);
        assert_eq!(browser.submit(&revoke).await.status, if who.id == world.ada.id { 303 } else { 404 });
    }
}

#[tokio::test]
async fn limits_are_understood_as_people_type_them() {
    let world = World::start().await;
    let typed = [("per_send", " 50.5 "), ("per_24h", "70,50"), ("approve_above", "20 Ven")];
    world.client().await.connect(&world.ada, &typed).await;
    assert_eq!(limits(&forms_of(&world, &world.ada).await.1[0]), ["50.5", "70.5", "20"]);
}

#[tokio::test]
async fn saving_takes_scopes_away_at_once_and_never_adds_one() {
    let world = World::start().await;
    let ada = world.client().await.connect(&world.ada, &[("scope", "profile:read hubs:read")]).await;
    ada.call("hubid_get_profile", json!({})).await.assert_ok();
    let (mut browser, mut forms) = forms_of(&world, &world.ada).await;
    let stale = forms.remove(0).set("decision", "save");

    for form in [stale.clone().set_all("scope", &["hubs:read", "ven:send"]), stale] {
        let saved = browser.submit(&form).await;
        assert_eq!(Form::on(&browser.follow(saved).await, "/connections").offered, ["hubs:read"]);
        let refused = ada.call("hubid_get_profile", json!({})).await.0;
        assert!(refused.header("www-authenticate").unwrap().contains("insufficient_scope"));
    }
    assert_eq!(ada.client.refresh(&ada.refresh_token, &[]).await.json["scope"], "hubs:read");
}

#[tokio::test]
async fn saving_lowers_limits_and_a_blank_higher_or_ambiguous_one_changes_nothing() {
    let world = World::start().await;
    world.client().await.connect(&world.ada, &[("per_send", "50"), ("per_24h", "70")]).await;
    let (mut browser, mut forms) = forms_of(&world, &world.ada).await;
    let form = forms.remove(0).set("decision", "save");

    let rejected = browser.submit(&filled(&form, &[("per_send", "1"), ("per_24h", "1,000")])).await;
    rejected.assert_page(400, "thousands or decimals");
    assert_eq!(limits(&Form::on(&rejected, "/connections")), ["1", "1,000", ""]);

    let saved = browser.submit(&filled(&form, &[("per_send", ""), ("per_24h", "90"), ("approve_above", "5")])).await;
    let page = browser.follow(saved).await;
    page.assert_page(200, "no limit was raised");
    assert_eq!(limits(&Form::on(&page, "/connections")), ["50", "70", "5"]);
}

#[tokio::test]
async fn revoking_holds_at_once_and_neither_a_second_click_nor_a_stale_save_undoes_it() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    assert!(ada.is_live().await);
    let (mut browser, forms) = forms_of(&world, &world.ada).await;
    for decision in ["revoke", "revoke", "save"] {
        let done = browser.submit(&forms[0].clone().set("decision", decision)).await;
        browser.follow(done).await.assert_page(200, "has been disconnected");
        assert!(!ada.is_live().await);
    }
}

#[tokio::test]
async fn a_form_from_another_browser_or_a_lapsed_sign_in_changes_nothing() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let (mut browser, mut forms) = forms_of(&world, &world.ada).await;
    let revoke = forms.remove(0).set("decision", "revoke");
    assert_eq!(forms_of(&world, &world.ada).await.0.submit(&revoke).await.status, 403);
    world.wait(15 * MINUTE);
    browser.submit(&revoke).await.assert_page(403, "Please sign in again");
    assert!(ada.is_live().await);
}
