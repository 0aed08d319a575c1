//! The page of what apps have done.

use hub_mcp::sandbox::Fault;
use serde_json::json;

use super::scene::{BRAM, CLEO, Scene, message, payment};
use crate::support::Reply;

fn link_to_older(page: &Reply) -> Option<String> {
    let html = scraper::Html::parse_document(&page.text);
    let link = html.select(&scraper::Selector::parse("[rel=next]").unwrap()).next();
    link.map(|link| link.attr("href").unwrap().into())
}

#[tokio::test]
async fn each_action_is_listed_with_its_people_words_and_outcome_without_asking_hubid() {
    let mut scene = Scene::start().await;
    scene.open("/activity").await.assert_shows(&["Nothing yet"]);
    let sent = scene.held("messages_send", message(&[BRAM], "See you at noon")).await;
    scene.decide(&sent, "approve").await;
    let denied = scene.held("hubid_set_status", json!({ "message": "Gone fishing" })).await;
    scene.decide(&denied, "deny").await;
    scene.app.call("ven_send", payment(CLEO, 101.0, "Over the cap")).await.assert_error("100");

    scene.world.sandbox.fault("*", Fault::hang().always());
    scene.open("/activity").await.assert_shows(&[
        "Send a message Done To Bram Tinderwick (HubID 102) See you at noon",
        "Set the status line Denied For the public Gone fishing",
        "Send 101.00 Ven Not sent To Cleo Fennelgate (HubID 103) Over the cap",
        "An app on your computer #",
    ]);
}

#[tokio::test]
async fn a_long_history_is_paged_and_can_be_cut_to_one_app_even_a_revoked_one() {
    let mut scene = Scene::with(&[("ASK_FIRST", "never")]).await;
    let other = scene.world.site.connect(&scene.world.ada).await;
    other.call("messages_send", message(&[BRAM], "From the other app")).await.assert_ok();
    other.client.revoke(&other.refresh_token).await;
    for n in 0..60 {
        scene.app.call("hubid_set_status", json!({ "message": format!("Status {n}.") })).await.assert_ok();
    }

    let newest = scene.open("/activity").await;
    newest.assert_shows(&["1 to 50 of 61", "Status 59.", "Status 10."]);
    let older = scene.open(&link_to_older(&newest).unwrap()).await;
    older.assert_shows(&["51 to 61 of 61", "Status 9.", "From the other app"]);
    assert_eq!(link_to_older(&older), None);

    let html = scraper::Html::parse_document(&older.text);
    let option = html.select(&scraper::Selector::parse("option").unwrap()).next_back().unwrap();
    let filtered = scene.open(&format!("/activity?app={}", option.attr("value").unwrap())).await;
    filtered.assert_shows(&["1 to 1 of 1", "From the other app"]);
    scene
        .open_as(&scene.world.bram, &format!("/activity?app={}", option.attr("value").unwrap()))
        .await
        .assert_shows(&["Nothing yet"]);
}

#[tokio::test]
async fn an_action_that_reaches_nobody_names_what_it_was_about_and_can_do_without() {
    let mut scene = Scene::start().await;
    scene.app.call("hubid_answer_friend_request", json!({ "request_id": 104, "accept": false })).await.assert_ok();
    scene.app.call("hubs_attend_event", json!({ "event_id": 43 })).await.assert_ok();
    scene.app.call("messages_mark_read", json!({ "thread_id": 71 })).await.assert_ok();
    scene.world.sandbox.fault("GET /event/42", Fault::hang().always());
    scene.app.call("hubs_attend_event", json!({ "event_id": 42 })).await.assert_ok();

    scene.open("/activity").await.assert_shows(&[
        "HubID 104 Done Person: Dov Pebblemoor",
        "event 43 Done Event: Paper boat regatta",
        "as read Done Conversation: Lantern supper",
        "event 42 Done",
    ]);
}
