//! An owner guards their agents. A sign-in with an agent key decides nothing.

use super::scene::{CLEO, Scene, approval_url, id_in, message, payment};
use crate::support::{Form, HOUR};

#[tokio::test]
async fn an_owner_approves_for_an_agent_and_keeps_its_list_apart_from_their_own() {
    let mut scene = Scene::start().await;
    let pip = scene.world.pip.clone();
    let agent = scene.world.site.connect(&pip).await;
    let url = approval_url(&agent.call("messages_send", message(&[CLEO], "Your parcel is here")).await.assert_ok());
    scene.open("/approvals").await.assert_shows(&["Your parcel is here", &format!("Acting as {}", pip.name)]);
    assert_eq!(scene.open_as(&scene.world.bram, &url).await.status, 404);

    scene.decide(&url, "allow").await.assert_shows(&["It has been done"]);
    scene.open("/activity").await.assert_shows(&[&format!("as your agent {} (HubID {})", pip.name, pip.id)]);
    scene.open("/allowed").await.assert_shows(&["Nobody yet"]);
    let its_list = format!("/allowed?agent={}", pip.id);
    assert_eq!(scene.open_as(&scene.world.bram, &its_list).await.status, 404);
    let remove = Form::on(&scene.open(&its_list).await, "/allowed").set("decision", "remove");
    scene.browser.press(&remove).await.assert_shows(&["is off the list", "This agent can write"]);
    assert_eq!(scene.world.count("allowed").await, 0);
}

#[tokio::test]
async fn a_sign_in_that_lapses_on_an_agents_list_leads_back_to_that_list() {
    let mut scene = Scene::start().await;
    scene.world.site.connect(&scene.world.pip).await;
    let its_list = format!("/allowed?agent={}", scene.world.pip.id);
    let form = Form::all(&scene.open(&its_list).await, "/allowed").pop().unwrap().set("decision", "add");
    scene.world.wait(HOUR);

    let sign_in = scene.browser.press(&form).await;

    assert_eq!(Form::on(&sign_in, "/sign-in").values("return_to"), [its_list]);
}

#[tokio::test]
async fn an_owner_sees_and_revokes_an_agents_connection_and_nobody_else_does() {
    let mut scene = Scene::start().await;
    let agent = scene.world.site.connect(&scene.world.pip).await;
    scene.open_as(&scene.world.bram, "/connections").await.assert_shows(&["No app is connected"]);
    let page = scene.open("/connections").await;
    page.assert_shows(&["Acts as your agent"]);
    scene.browser.press(&Form::all(&page, "/connections").pop().unwrap().set("decision", "revoke")).await;
    assert_eq!([agent.is_live().await, scene.app.is_live().await], [false, true]);
}

#[tokio::test]
async fn an_agents_own_threshold_holds_its_sends_for_its_owner() {
    let mut scene = Scene::start().await;
    let choices = [("ask_first", "never"), ("approve_above", "2")];
    let agent = scene.world.client().await.connect(&scene.world.pip, &choices).await;
    assert_eq!(agent.call("ven_send", payment(CLEO, 2.0, "Stamps")).await.assert_ok()["status"], "sent");
    let url = approval_url(&agent.call("ven_send", payment(CLEO, 1.0, "More stamps")).await.assert_ok());
    scene.decide(&url, "approve").await.assert_shows(&["The Ven has left the agent's wallet"]);
}

#[tokio::test]
async fn a_sign_in_with_an_agent_key_sees_its_activity_but_approves_nothing_and_changes_no_list() {
    let scene = Scene::start().await;
    let pip = &scene.world.pip;
    let agent = scene.world.site.connect(pip).await;
    let url = approval_url(&agent.call("messages_send", message(&[CLEO], "Let me through")).await.assert_ok());
    scene.held("messages_send", message(&[CLEO], "The owner's own")).await;

    let mut browser = scene.world.site.browser();
    let page = browser.open("/activity", pip).await;
    page.assert_shows(&["Let me through", "With the owner"]);
    page.assert_lacks("The owner's own");
    browser.get("/approvals").await.assert_shows(&["An agent key approves nothing"]);
    assert!(Form::all(&browser.get("/allowed").await, "/allowed").is_empty());
    assert_eq!(browser.get(&url).await.status, 404);

    let form = Form::on(&page, "/sign-out").set("action", id_in(&url)).set("person", "103");
    for (action, decision) in [(&*url, "approve"), (&url, "allow"), ("/approvals", "approve"), ("/allowed", "add")] {
        let forced = Form { action: action.into(), ..form.clone().set("decision", decision) };
        assert_eq!(browser.submit(&forced).await.status, 404, "{action}");
    }
    assert_eq!((scene.delivered(), scene.world.count("allowed").await), (0, 0));
}
