//! Choosing how often a connection asks first.

use crate::support::{Form, World};

const NEW: (&str, &str) = ("ASK_FIRST", "new");

#[tokio::test]
async fn a_member_can_only_choose_stricter_than_the_operator_and_an_agent_any() {
    let world = World::with(&[NEW]).await;
    let mut consent = world.consent().await;
    assert_eq!(consent.form.values("ask_first"), ["new"]);
    consent.browser.get(&consent.target).await.assert_page(200, "until you allow that on this site");
    consent.post(&[("decision", "member"), ("ask_first", "never")]).await.assert_page(400, "for agents only");

    for (who, chosen) in [(&world.ada, "always"), (&world.pip, "never")] {
        world.client().await.connect(who, &[("ask_first", chosen)]).await;
        assert_eq!(world.count(&format!("connections WHERE hubid = {} AND ask_first = '{chosen}'", who.id)).await, 1);
    }
}

#[tokio::test]
async fn later_it_can_only_be_made_stricter_and_a_form_without_the_field_changes_nothing() {
    let world = World::with(&[NEW]).await;
    world.client().await.connect(&world.ada, &[("ask_first", "")]).await;
    let mut browser = world.site.browser();
    let page = browser.open("/connections", &world.ada).await;
    page.assert_page(200, "It asks you before it reaches anyone new");
    let save = Form::on(&page, "/connections").set("decision", "save");

    browser.press(&save.clone().set("ask_first", "always")).await.assert_page(200, "before everything it does.");
    browser.press(&save.clone().set("ask_first", "new")).await.assert_page(400, "would ask less often");
    browser.press(&save.set("ask_first", "").set("per_send", "5")).await.assert_page(200, "Saved.");
    assert_eq!(world.count("connections WHERE ask_first = 'always'").await, 1);
}
