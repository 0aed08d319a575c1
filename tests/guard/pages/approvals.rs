//! The page of all that waits.

use super::scene::{BRAM, CLEO, Scene, approval_url, id_in, message, payment};
use crate::support::Form;

#[tokio::test]
async fn a_split_bill_takes_one_visit_and_only_what_is_ticked_is_decided() {
    let mut scene = Scene::start().await;
    scene.open("/approvals").await.assert_shows(&["Nothing is waiting"]);
    let bram = scene.held("ven_send", payment(BRAM, 7.0, "His share")).await;
    let cleo = scene.held("ven_send", payment(CLEO, 8.0, "Her share")).await;
    let note = scene.held("messages_send", message(&[CLEO], "Paid you")).await;

    let page = scene.open("/approvals").await;
    page.assert_shows(&["Approvals 3", "Send 7.00 Ven", "Bram Tinderwick", "Her share", "Paid you"]);
    let form = Form::on(&page, "/approvals").set("decision", "approve");
    assert!(form.values("action").is_empty());
    scene.browser.press(&form).await.assert_shows(&["Nothing was ticked"]);

    let both = form.clone().set_all("action", &[id_in(&bram), id_in(&cleo)]);
    for _ in 0..2 {
        scene.browser.press(&both).await.assert_shows(&["2 done.", "Paid you"]);
    }
    let deny = form.set("decision", "deny").set_all("action", &[id_in(&note), id_in(&bram)]);
    scene.browser.press(&deny).await.assert_shows(&["1 denied, 1 done.", "Nothing is waiting"]);
    assert_eq!(scene.delivered(), 2);
    scene.open("/approvals").await.assert_lacks("Of what you ticked");
    assert!(!scene.goes_at_once("messages_send", message(&[BRAM], "Not listed by that")).await);
}

#[tokio::test]
async fn someone_elses_action_is_not_shown_and_spoils_the_whole_form() {
    let mut scene = Scene::start().await;
    let own = scene.held("messages_send", message(&[CLEO], "Mine")).await;
    let brams_app = scene.world.site.connect(&scene.world.bram).await;
    let his = approval_url(&brams_app.call("messages_send", message(&[CLEO], "His own")).await.assert_ok());

    let page = scene.open("/approvals").await;
    page.assert_lacks("His own");
    let form = Form::on(&page, "/approvals").set("decision", "approve").set_all("action", &[id_in(&own), id_in(&his)]);
    assert_eq!(scene.browser.submit(&form).await.status, 404);
    assert_eq!(scene.delivered(), 0);
    scene.open(&his).await.assert_page(404, "Sign in as someone else");
}
