//! Exporting and erasing a person.

use hub_mcp::sandbox::{Fault, Person};
use serde_json::{Value, json};

use crate::cli::process::{listed, send_to_bram};
use crate::support::{Connection, Form, Run, World};

async fn members(world: &World, command: &str, who: &Person) -> Run {
    world.command(&["members", command, "--hubid", &who.id.to_string(), "--json"]).await
}

async fn write_to(from: &Connection, to: &Person, text: &str) -> Value {
    from.call("messages_send", json!({ "recipients": [to.id], "content": text })).await.assert_ok()
}

/// Approves a held action as Ada, and puts its audience on the list.
async fn allow(world: &World, held: &Value) {
    let mut browser = world.site.browser();
    let page = browser.open(held["approval_url"].as_str().unwrap(), &world.ada).await;
    browser.press(&Form::on(&page, "/approvals/").set("decision", "allow")).await;
}

/// Ada has paid Bram, and Pip, her agent, has written to him. Each has Bram on their list, and one action that waits.
/// Bram has written to Ada.
async fn busy_world() -> (World, Connection, Connection) {
    let world = World::with(&[("ASK_FIRST", "new"), ("VEN_SEND_PER_DAY", "100")]).await;
    let ada = world.site.connect(&world.ada).await;
    let pip = world.site.connect(&world.pip).await;
    allow(&world, &send_to_bram(&world.server.setup, &ada, 60, "the piano").await.assert_ok()).await;
    allow(&world, &write_to(&pip, &world.bram, "From the agent").await).await;
    for connection in [&ada, &pip] {
        let held = connection.call("hubid_set_status", json!({ "message": "Away in Lisbon" })).await.assert_ok();
        assert_eq!(held["status"], "pending_approval");
    }
    write_to(&world.site.connect(&world.bram).await, &world.ada, "From Bram himself").await;
    (world, ada, pip)
}

#[tokio::test]
async fn an_export_has_all_of_one_person_and_no_credential_or_action_of_another() {
    let (world, ada, _) = busy_world().await;
    let printed = members(&world, "export", &world.ada).await;
    let export = printed.assert_done().json();

    let lengths = ["connections", "page_sign_ins", "agents_owned", "allowed", "actions", "audit"]
        .map(|field| export[field].as_array().unwrap().len());
    assert_eq!(lengths, [1, 2, 1, 1, 2, 4], "{export:#}");
    assert_eq!(export["actions"][0]["arguments"]["message"], "Away in Lisbon");
    assert_eq!(export["actions"][1]["arguments"]["purpose"], "the piano");
    assert_eq!(export["allowed"][0]["id"], world.bram.id);
    for absent in ["From Bram", "From the agent", "eyJ", &ada.access_token, &ada.refresh_token] {
        assert!(!printed.stdout.contains(absent), "{absent}");
    }
    assert_eq!(members(&world, "export", &world.pip).await.json()["agent"]["owner_hubid"], world.ada.id);
}

#[tokio::test]
async fn an_erasure_leaves_only_what_keeps_money_safe() {
    let (world, ada, pip) = busy_world().await;
    let setup = &world.server.setup;
    let of_bram = members(&world, "export", &world.bram).await.json()["actions"].take();
    let name = members(&world, "export", &world.ada).await.json()["page_sign_ins"][0]["name"].take();

    let erased = members(&world, "erase", &world.ada).await.assert_done().json();
    assert_eq!(erased, json!({ "connections": 1, "cancelled": 2, "allowed": 2, "actions": 2 }));
    let left = members(&world, "export", &world.ada).await;
    for gone in ["piano", "Lisbon", "Bram", name.as_str().unwrap()] {
        assert!(!left.stdout.contains(gone), "{gone} is in {}", left.stdout);
    }
    if let Some(file) = setup.database_url().strip_prefix("sqlite://") {
        // By another process, since closing the file here would drop this one's locks on it.
        let mut search = tokio::process::Command::new("grep");
        search.args(["-c", name.as_str().unwrap(), file]);
        assert_eq!(Run::of(&mut search).await.stdout, "0\n");
    }
    assert_eq!(members(&world, "export", &world.bram).await.json()["actions"], of_bram);
    let of_pip = members(&world, "export", &world.pip).await.json();
    assert_eq!(of_pip["allowed"], json!([]));
    assert_eq!(of_pip["actions"][0]["status"], "cancelled");
    assert_eq!(of_pip["actions"][1]["arguments"]["content"], "From the agent");
    assert!(pip.is_live().await);
    assert_eq!(send_to_bram(setup, &ada, 1, "tea").await.0.status, 401);

    let again = world.site.connect(&world.ada).await;
    assert_eq!(send_to_bram(setup, &again, 60, "the piano").await.assert_ok()["replayed"], true);
    send_to_bram(setup, &again, 41, "the stool").await.assert_error("100");
    assert_eq!(world.moved(), [6000]);
    world.command(&["audit", "verify"]).await.assert_done();
}

#[tokio::test]
async fn nobody_is_erased_while_a_send_of_theirs_is_in_flight_or_unknown() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let held = world.sandbox.fault("POST /transactions", Fault::hold());
    let meanwhile = async {
        held.arrived(1).await;
        members(&world, "erase", &world.ada).await.assert_failed("in flight or unknown");
        held.release();
    };
    tokio::join!(send_to_bram(&world.server.setup, &ada, 1, "tea"), meanwhile).0.assert_ok();

    world.sandbox.fault("POST /transactions", Fault::drop_connection());
    send_to_bram(&world.server.setup, &ada, 2, "cake").await.assert_error("may have gone through");
    members(&world, "erase", &world.ada).await.assert_failed("nothing was erased");
    assert_eq!(listed(&world, &["grants", "list"]).await.len(), 1);

    world.settle("--not-sent").await;
    assert_eq!(members(&world, "erase", &world.ada).await.assert_done().json()["actions"], 2);
    assert_eq!(members(&world, "erase", &world.ada).await.assert_done().json()["actions"], 0);
}
