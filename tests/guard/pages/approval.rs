//! The page of one action.

use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::json;

use super::scene::{BRAM, CLEO, Scene, message, payment};
use crate::support::{Form, MINUTE};

#[tokio::test]
async fn a_send_shows_who_asks_whom_it_pays_and_why_it_waits() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;
    let page = scene.open(&url).await;
    let cleo = scene.app.call("hubid_get_profile", json!({ "user_id": CLEO })).await.assert_ok();
    page.assert_shows(&[
        "12.50 Ven",
        "Cleo Fennelgate",
        "HubID 103",
        cleo["location"].as_str().unwrap(),
        "Friend",
        "Never paid",
        "Lunch",
    ]);
    page.assert_shows(&["An app on your computer #", "not verified: Test client", "not on the allowed list"]);
    assert!(!page.text.contains("class=\"hub-mcp-warning\""));
    assert_eq!(Form::on(&page, "/approvals/").values("allow_per_24h"), ["12.5"]);

    scene.decide(&url, "approve").await.assert_shows(&["The Ven has left your wallet"]);
    let next = scene.held("ven_send", payment(CLEO, 1.0, "Tea")).await;
    scene.open(&next).await.assert_shows(&["Paid before"]);
}

#[tokio::test]
async fn a_stranger_and_a_friends_namesake_are_pointed_out() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(Sandbox::NAMESAKE, 5.0, "Lunch")).await;
    let same_name = "(HubID 107) has the same name as someone else who is a friend or on the allowed list (HubID 103)";
    scene.open(&url).await.assert_shows(&[same_name, "Not a friend", "(HubID 107) is not a friend"]);

    let url = scene.held("messages_send", message(&[scene.world.pip.id], "Hello")).await;
    scene.open(&url).await.assert_shows(&["AI agent"]);
}

#[tokio::test]
async fn text_is_shown_whole_as_text_with_its_hidden_characters_spelt_out() {
    let mut scene = Scene::start().await;
    let long = "All work and no play. ".repeat(200);
    let content = format!("<script>{{{{ 7 * 7 }}}}</script> a\u{200b}b\u{e0041} 👨‍👩‍👧 {long}The end");
    let url = scene.held("messages_send", json!({ "recipients": [BRAM], "subject": "Hi", "content": content })).await;
    for target in [&url, "/approvals"] {
        let page = scene.open(target).await;
        let shown = format!("<script>{{{{ 7 * 7 }}}}</script> a⟦U+200B⟧b⟦U+E0041⟧ 👨‍👩‍👧 {long}The end");
        page.assert_shows(&[&shown, "Subject Hi", "The text has hidden characters"]);
        assert!(!page.text.contains("<script"));
    }
}

#[tokio::test]
async fn every_argument_of_an_event_is_shown() {
    let mut scene = Scene::start().await;
    let event = json!({
        "hub_id": 11, "title": "Regatta", "description": "Bring oars", "address": "The north quay",
        "start_date": "2030-06-01", "start_time": "10:00", "end_date": "2030-06-02", "end_time": "16:30",
        "timezone": "Europe/Lisbon", "ticket_link": "https://tickets.example/r?x=1", "private": false,
    });
    let url = scene.held("hubs_create_event", event.clone()).await;
    let page = scene.open(&url).await;
    page.assert_shows(&event.as_object().unwrap().values().filter_map(|value| value.as_str()).collect::<Vec<_>>());
    page.assert_shows(&["hub 11", "Private No"]);
}

#[tokio::test]
async fn one_visit_allows_a_person_and_their_amount_and_releases_nothing_else() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(CLEO, 5.0, "Lunch")).await;
    scene.held("messages_send", message(&[CLEO], "Waits still")).await;
    let form = Form::on(&scene.open(&url).await, "/approvals/").set("decision", "allow");

    let mistake = scene.browser.press(&form.clone().set("allow_per_24h", "501")).await;
    mistake.assert_page(400, "allows at most 500 Ven");
    assert_eq!(scene.delivered(), 0);

    let page = scene.browser.press(&form.set("allow_per_24h", "20")).await;
    page.assert_shows(&["The Ven has left your wallet", "On the allowed list, 20.00 Ven", "1 still waiting"]);
    assert_eq!(scene.delivered(), 1);
    assert!(scene.goes_at_once("messages_send", message(&[CLEO], "Enjoy")).await);
    assert!(scene.goes_at_once("ven_send", payment(CLEO, 20.0, "Dinner")).await);
    assert!(!scene.goes_at_once("ven_send", payment(CLEO, 0.01, "Tip")).await);
}

#[tokio::test]
async fn of_several_new_people_only_friends_start_ticked_and_only_the_ticked_are_allowed() {
    let mut scene = Scene::start().await;
    let url = scene.held("messages_send", message(&[BRAM, CLEO, Sandbox::STRANGER], "Hello all")).await;
    let form = Form::on(&scene.open(&url).await, "/approvals/");
    assert_eq!(form.values("person"), ["102", "103"]);
    scene
        .browser
        .press(&form.set("decision", "allow").set_all("person", &["102", "105"]))
        .await
        .assert_shows(&["Done"]);
    for (person, is_allowed) in [(BRAM, true), (CLEO, false), (Sandbox::STRANGER, false), (105, false)] {
        assert_eq!(scene.goes_at_once("messages_send", message(&[person], "Again")).await, is_allowed, "{person}");
    }
}

#[tokio::test]
async fn allowing_the_status_line_or_an_open_hub_says_that_strangers_will_read_it() {
    let mut scene = Scene::start().await;
    let hubs = scene.app.call("hubs_list", json!({})).await.assert_ok();
    for hub in hubs["items"].as_array().unwrap() {
        let url = scene.held("hubs_post_discussion", json!({ "hub_id": hub["id"], "message": "Hello" })).await;
        let page = scene.open(&url).await;
        page.assert_shows(&[&format!("post in {} without asking", hub["name"].as_str().unwrap())]);
        assert_eq!(page.words().contains("strangers will read"), hub["privacy"] != "private");
    }
    let url = scene.held("hubid_set_status", json!({ "message": "At sea" })).await;
    scene.open(&url).await.assert_shows(&["set the status line without asking: strangers will read"]);
    scene.decide(&url, "allow").await;
    assert!(scene.goes_at_once("hubid_set_status", json!({ "message": "Ashore" })).await);
}

#[tokio::test]
async fn an_address_that_is_nobodys_cannot_be_allowed() {
    let mut scene = Scene::start().await;
    let url = scene.held("hubid_send_friend_request", json!({ "email": "new@example.org", "message": "Join" })).await;
    let page = scene.open(&url).await;
    page.assert_shows(&["new@example.org", "letter by letter"]);
    assert!(!page.text.contains("value=\"allow\""));
}

#[tokio::test]
async fn the_page_does_not_wait_for_a_hubid_that_hangs() {
    let mut scene = Scene::with(&[("UPSTREAM_TIMEOUT_SECONDS", "600")]).await;
    scene.open("/connections").await;
    scene.world.sandbox.fault("GET /user/103", Fault::hang().always());
    scene.world.sandbox.fault("GET /friends", Fault::hang().always());
    let url = scene.held("ven_send", payment(CLEO, 5.0, "Lunch")).await;
    let page = scene.open(&url).await;
    page.assert_shows(&["HubID 103", "could not say who this is", "cannot tell a friend from a stranger"]);
    page.assert_lacks("Not a friend");
}

#[tokio::test]
async fn a_decision_that_comes_too_late_says_so_and_a_second_click_does_not() {
    let mut scene = Scene::start().await;
    let url = scene.held("messages_send", message(&[BRAM], "Hello")).await;
    let form = Form::on(&scene.open(&url).await, "/approvals/");
    for _ in 0..2 {
        scene.browser.press(&form.clone().set("decision", "approve")).await.assert_lacks("too late");
    }
    scene.browser.press(&form.set("decision", "deny")).await.assert_shows(&["too late", "It has been done"]);
    assert_eq!(scene.delivered(), 1);
}

#[tokio::test]
async fn an_approval_that_cannot_be_checked_waits_on_and_a_cancelled_one_says_why() {
    let mut scene = Scene::start().await;
    let thread = scene.world.sandbox.start_thread(&[BRAM, scene.world.ada.id], "Oars", "Have you any?");
    let url = scene.held("messages_reply", json!({ "thread_id": thread, "content": "Two" })).await;
    scene.open(&url).await.assert_shows(&["Conversation Oars", "Bram Tinderwick"]);

    scene.world.sandbox.fault(&format!("GET /v2/messages/thread/{thread}"), Fault::unavailable());
    scene.decide(&url, "approve").await.assert_shows(&["nothing has left and it still waits", "Approve this?"]);
    scene.world.sandbox.add_to_thread(thread, Sandbox::STRANGER);
    scene.decide(&url, "approve").await.assert_shows(&["Cancelled", "someone who was not shown"]);
    assert_eq!(scene.delivered(), 0);
}

#[tokio::test]
async fn after_ten_minutes_an_unknown_send_can_be_settled_as_not_sent() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(CLEO, 5.0, "Lunch")).await;
    scene.world.sandbox.fault("POST /transactions", Fault::unavailable());
    let page = scene.decide(&url, "approve").await;
    page.assert_shows(&["may have gone through", "If it has not turned up by"]);
    assert!(Form::all(&page, "/approvals/").is_empty());

    scene.world.wait(11 * MINUTE);
    scene.decide(&url, "not_sent").await.assert_shows(&["it never went through"]);
}

#[tokio::test]
async fn an_allow_that_comes_after_another_tab_approved_says_that_it_changed_nothing() {
    let mut scene = Scene::start().await;
    let url = scene.held("messages_send", message(&[CLEO], "Hello")).await;
    let late = Form::on(&scene.open(&url).await, "/approvals/").set("decision", "allow");
    scene.decide(&url, "approve").await;

    scene.browser.press(&late).await.assert_shows(&["too late"]);

    assert_eq!((scene.delivered(), scene.world.count("allowed").await), (1, 0));
}

#[tokio::test]
async fn a_link_that_took_the_end_of_its_sentence_still_opens() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;

    scene.open(&format!("{url}).")).await.assert_shows(&["12.50 Ven", "Lunch"]);
}

#[tokio::test]
async fn an_approval_during_a_known_outage_is_not_used_up() {
    let mut scene = Scene::start().await;
    let url = scene.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;
    scene.open(&url).await;
    let outage = scene.world.sandbox.fault("*", Fault::unavailable().always());
    for _ in 0..5 {
        scene.app.call("hubs_list", json!({})).await.assert_error("try again");
    }

    scene.decide(&url, "approve").await.assert_shows(&["nothing has left and it still waits", "Approve this send?"]);
    outage.release();
    scene.decide(&url, "approve").await;

    assert_eq!(scene.world.moved(), [1250]);
}

#[tokio::test]
async fn the_pages_say_when_the_allowed_list_does_not_govern_an_app() {
    let mut usual = Scene::start().await;
    let url = usual.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;
    usual.open(&url).await.assert_lacks("other apps");
    usual.open("/allowed").await.assert_lacks("do not limit");

    let mut careful = Scene::with(&[("ASK_FIRST", "always")]).await;
    let url = careful.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;
    careful.open(&url).await.assert_shows(&["This app asks before everything", "only change what other apps can do"]);

    let mut loose = Scene::with(&[("ASK_FIRST", "never"), ("VEN_APPROVAL_ABOVE", "10")]).await;
    let url = loose.held("ven_send", payment(CLEO, 12.5, "Lunch")).await;
    loose.open(&url).await.assert_shows(&["the allowed list does not limit it"]);
    loose.open("/allowed").await.assert_shows(&["do not limit An app on your computer #"]);
}
