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
    let people = [(&world.bram, "hubs:read"), (&world.pip, "profile:read")];
    for (who, scope) in people {
        client.connect(who, &[("scope", scope)]).await;
    }
    client.code(&world.bram, &[]).await;
    client.revoke(&client.connect(&world.bram, &[]).await.refresh_token).await;

    let brams = forms_of(&world, &world.bram).await.1.remove(0);
    for (who, scope) in people.into_iter().rev() {
        let (mut browser, forms) = forms_of(&world, who).await;
        assert_eq!(forms.iter().map(|form| form.values("scope")).collect::<Vec<_>>(), [[scope]]);
        let revoke = filled(&forms[0], &[("decision", "revoke"), ("connection", brams.values("connection")[0])]);
        assert_eq!(browser.submit(&revoke).await.status, if who.id == world.bram.id { 303 } else { 404 });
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
async fn saving_lowers_limits_and_a_blank_higher_or_ambiguous_one_is_a_mistake_at_its_field() {
    let world = World::start().await;
    world.client().await.connect(&world.ada, &[("per_send", "50"), ("per_24h", "70")]).await;
    let (mut browser, mut forms) = forms_of(&world, &world.ada).await;
    let form = forms.remove(0).set("decision", "save");

    let rejected = browser.press(&filled(&form, &[("per_send", "1"), ("per_24h", "1,000")])).await;
    rejected.assert_page(400, "thousands or decimals");
    assert_eq!(limits(&Form::on(&rejected, "/connections")), ["1", "1,000", ""]);

    for (mistake, words) in [
        (("per_send", ""), "This is 50 Ven, and can only be lowered"),
        (("per_24h", "90"), "This is 70 Ven, and can only be lowered"),
        (("per_send", "101"), "allows at most 100 Ven"),
    ] {
        let page = browser.press(&filled(&form, &[("approve_above", "5"), mistake])).await;
        page.assert_page(400, words);
        assert!(!page.words().contains("Saved"));
    }
    assert_eq!(limits(&forms_of(&world, &world.ada).await.1[0]), ["50", "70", ""]);

    let page = browser.press(&form.set("approve_above", "5")).await;
    page.assert_page(200, "Saved.");
    assert_eq!(limits(&Form::on(&page, "/connections")), ["50", "70", "5"]);
}

#[tokio::test]
async fn a_notice_says_what_holds_once_and_no_link_can_bring_it() {
    let world = World::start().await;
    world.site.connect(&world.ada).await;
    let (mut browser, mut forms) = forms_of(&world, &world.ada).await;
    let form = forms.remove(0).set("decision", "save");
    browser.press(&form).await.assert_page(200, "Nothing changed.");
    browser.press(&form.set("per_send", "5")).await.assert_page(200, "Saved.");
    for target in ["/connections", "/connections?done=saved"] {
        assert!(!browser.get(target).await.words().contains("Saved"));
    }
}

#[tokio::test]
async fn two_local_apps_of_one_name_are_told_apart_and_revoking_names_the_one_that_went() {
    let world = World::start().await;
    world.site.connect(&world.ada).await;
    world.site.connect(&world.ada).await;
    let (mut browser, forms) = forms_of(&world, &world.ada).await;
    let [gone, kept] = [0, 1].map(|n| format!("An app on your computer #{}", &forms[n].values("connection")[0][32..]));
    let page = browser.press(&forms[0].clone().set("decision", "revoke")).await;
    page.assert_page(200, &format!("{gone}, which calls itself Test client, has been disconnected"));
    page.assert_page(200, &kept);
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
    browser.press(&revoke).await.assert_page(200, "Your sign-in had ended, so nothing was changed");
    assert!(ada.is_live().await);
}
