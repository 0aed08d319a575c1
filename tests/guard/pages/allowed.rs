//! The allowed list's page.

use hub_mcp::sandbox::{Fault, Large};
use scraper::{Html, Selector};
use serde_json::json;

use super::scene::{BRAM, CLEO, Scene, message, payment};
use crate::support::{Form, Reply};

fn adding(page: &Reply) -> Form {
    Form::all(page, "/allowed").pop().unwrap().set("decision", "add")
}

fn select(page: &Reply, css: &str, attribute: &str) -> Vec<String> {
    let html = Html::parse_document(&page.text);
    html.select(&Selector::parse(css).unwrap()).map(|element| element.attr(attribute).unwrap().into()).collect()
}

#[tokio::test]
async fn friends_and_private_hubs_are_offered_unticked_and_can_be_added() {
    let mut scene = Scene::start().await;
    let page = scene.open("/allowed").await;
    page.assert_shows(&["Nobody yet", "Bram Tinderwick", "Cleo Fennelgate"]);
    let form = adding(&page);
    assert!(form.values("person").is_empty() && form.values("hub").is_empty());
    let hubs = scene.app.call("hubs_list", json!({})).await.assert_ok();
    let private = hubs["items"].as_array().unwrap().iter().filter(|hub| hub["privacy"] == "private");
    let offered = select(&page, "[name=hub]", "value");
    assert_eq!(offered, private.map(|hub| hub["id"].to_string()).collect::<Vec<_>>());

    scene.browser.press(&form).await.assert_shows(&["Nothing was ticked"]);
    let form = form.set("person", "102").set("hub", &offered[0]);
    let mistake = scene.browser.press(&form.clone().set("allow_per_24h", "lots")).await;
    mistake.assert_page(400, "must be an amount");
    assert_eq!(adding(&mistake).values("person"), ["102"]);

    scene.browser.press(&form).await.assert_shows(&["2 added", "No Ven without asking"]);
    assert!(scene.goes_at_once("messages_send", message(&[BRAM], "Hello")).await);
    let post = json!({ "hub_id": offered[0].parse::<u64>().unwrap(), "message": "Hello" });
    assert!(scene.goes_at_once("hubs_post_discussion", post).await);
    assert!(!scene.goes_at_once("ven_send", payment(BRAM, 0.01, "Tip")).await);
    assert!(!scene.goes_at_once("messages_send", message(&[CLEO], "Hello")).await);
}

#[tokio::test]
async fn hundreds_of_friends_are_added_at_once_but_no_link_can_tick_them() {
    let mut scene = Scene::start().await;
    scene.world.sandbox.grow(Large::default());
    let friends = scene.app.call("hubid_list_friends", json!({})).await.assert_ok()["total"].as_u64().unwrap();
    assert!(adding(&scene.open("/allowed?decision=tick_all").await).values("person").is_empty());

    let form = adding(&scene.open("/allowed").await).set("allow_per_24h", "2").set("decision", "tick_all");
    let page = scene.browser.press(&form).await;
    let form = adding(&page);
    assert_eq!(form.values("allow_per_24h"), ["2"]);
    let ticked = form.values("person").len();
    let to_check = select(&page, "label:has(.badge) [name=person]", "value");
    assert!(!to_check.is_empty() && ticked + to_check.len() == friends as usize, "{ticked} and {to_check:?}");
    assert!(to_check.iter().all(|id| !form.values("person").contains(&id.as_str())));

    let mistake = scene.browser.press(&form.clone().set("allow_per_24h", "lots")).await;
    mistake.assert_page(400, "must be an amount");
    let mended = adding(&mistake).set("allow_per_24h", "2");
    assert_eq!(mended.values("person"), form.values("person"));

    scene.browser.press(&mended).await.assert_shows(&[&format!("{ticked} added"), "Up to 2.00 Ven"]);
    assert_eq!(scene.world.count("allowed WHERE sealed IS NOT NULL").await, ticked as i64);
}

#[tokio::test]
async fn an_amount_is_changed_and_a_person_removed_by_name() {
    let mut scene = Scene::start().await;
    let form = adding(&scene.open("/allowed").await).set("person", "103").set("allow_per_24h", "10");
    scene.browser.press(&form).await;
    assert!(scene.goes_at_once("ven_send", payment(CLEO, 4.0, "Tea")).await);
    let page = scene.open("/allowed").await;
    page.assert_shows(&["Up to 10.00 Ven in 24 hours · 6.00 left"]);

    let save = Form::on(&page, "/allowed").set("decision", "save");
    scene.browser.press(&save).await.assert_shows(&["Nothing changed."]);
    scene.browser.press(&save.clone().set("allow_per_24h", "9000")).await.assert_page(400, "allows at most 500 Ven");
    let saved = scene.browser.press(&save.clone().set("allow_per_24h", "5")).await;
    saved.assert_shows(&["Saved. Cleo Fennelgate (HubID 103) can be sent up to 5.00 Ven", "1.00 left"]);

    let removed = scene.browser.press(&save.clone().set("decision", "remove")).await;
    removed.assert_shows(&["Cleo Fennelgate (HubID 103) is off the list"]);
    scene.browser.press(&save).await.assert_shows(&["That is not on the list", "Nobody yet"]);
    assert!(!scene.goes_at_once("messages_send", message(&[CLEO], "Hello")).await);
}

#[tokio::test]
async fn the_list_works_with_no_app_connected_and_can_be_cut_while_hubid_is_down() {
    let scene = Scene::start().await;
    let mut browser = scene.world.site.browser();
    let form = adding(&browser.open("/allowed", &scene.world.bram).await).set("person", "101");
    browser.press(&form).await;

    scene.world.sandbox.fault("*", Fault::unavailable().always());
    let page = browser.get("/allowed").await;
    page.assert_shows(&["Ada Quillwhistle", "HubID did not give them all"]);
    browser.press(&Form::on(&page, "/allowed").set("decision", "remove")).await.assert_shows(&["is off the list"]);
}
