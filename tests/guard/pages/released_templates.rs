//! An operator's copies of the templates of 0.1.0 keep working, and cannot leave out a safeguard.

use std::fs;

use hub_mcp::sandbox::Sandbox;

use super::scene::{BRAM, Scene, message, payment};
use crate::support::Form;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/templates-0.1.0");

/// Connects, approves a send and a message, opens every page, and revokes.
async fn walk(templates: &str) {
    let mut scene = Scene::with(&[("TEMPLATES_DIR", templates)]).await;
    let mut lunch = payment(Sandbox::NAMESAKE, 5.0, "lunch");
    lunch["purpose"] = "Lun\u{200b}ch".into();
    let send = scene.held("ven_send", lunch).await;
    let note = scene.held("messages_send", message(&[BRAM], "See you at noon")).await;

    let page = scene.open(&send).await;
    page.assert_shows(&["5.00 Ven", "Cleo Fennelgate", "Lun⟦U+200B⟧ch", "hidden characters", "is not a friend"]);
    assert_eq!(page.words().matches("has the same name").count(), 1);
    assert!(page.text.contains("hub-mcp-settle"));
    scene.open("/approvals").await.assert_shows(&["Send 5.00 Ven", "See you at noon"]);
    scene.open("/connections").await.assert_shows(&["Review"]);
    scene.decide(&send, "approve").await.assert_shows(&["The Ven has left your wallet"]);
    scene.decide(&note, "allow").await.assert_shows(&["It has been done"]);
    scene.open("/allowed").await.assert_shows(&["Bram Tinderwick"]);
    scene.open("/activity").await.assert_shows(&["Send 5.00 Ven Sent", "See you at noon"]);

    let form = Form::on(&scene.open("/connections").await, "/connections").set("decision", "save");
    scene.browser.press(&form.clone().set("per_send", "101")).await.assert_page(400, "allows at most 100 Ven");
    scene.browser.press(&form.clone().set("per_send", "5")).await.assert_shows(&["Saved."]);
    assert!(!scene.goes_at_once("messages_send", message(&[Sandbox::STRANGER], "Still guarded")).await);
    scene.browser.press(&form.set("decision", "revoke")).await.assert_shows(&["has been disconnected"]);
}

#[tokio::test]
async fn all_of_them_work_together() {
    walk(RELEASED).await;
}

#[tokio::test]
async fn the_layout_and_macros_work_under_the_built_in_pages_and_the_pages_over_the_built_in_macros() {
    let shared = ["choices.html", "layout.html", "parts.html", "sends.html", "style.css"];
    for copies_shared in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        for file in fs::read_dir(RELEASED).unwrap().map(Result::unwrap) {
            if shared.contains(&file.file_name().to_str().unwrap()) == copies_shared {
                fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
            }
        }
        walk(folder.path().to_str().unwrap()).await;
    }
}
