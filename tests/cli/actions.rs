//! What was done in a person's name: `actions list`, and `--hubid` on the ledger and the chain.

use serde_json::{Value, json};

use crate::cli::process::{listed, send_to_bram};
use crate::support::{DAY, World};

const TEXT: &str = "See you\n\u{1b}[2J\u{9b}0m\u{202e}there";

#[tokio::test]
async fn an_operator_sees_what_was_done_and_its_text_only_on_request() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let message = json!({ "recipients": [world.bram.id], "content": TEXT });
    let thread = ada.call("messages_send", message).await.assert_ok();
    send_to_bram(&world.server.setup, &ada, 500, "a boat").await.assert_error("moved nothing");

    let actions = listed(&world, &["actions", "list"]).await;
    let seen = |action: &Value| ["tool", "to", "amount", "status", "made"].map(|field| action[field].clone());
    let to = [world.bram.id];
    assert_eq!(json!(seen(&actions[0])), json!(["ven_send", to, 500, "refused", null]));
    assert_eq!(json!(seen(&actions[1])), json!(["messages_send", to, null, "done", thread["thread_id"]]));
    assert_eq!(actions[1]["id"], thread["action_id"]);

    for flags in [&[][..], &["--json"], &["--show-text"], &["--show-text", "--json"]] {
        let printed = world.command(&[&["actions", "list"], flags].concat()).await.assert_done().stdout.clone();
        let shown = flags.contains(&"--show-text");
        assert_eq!(printed.contains("a boat"), shown, "{printed}");
        assert_eq!(printed.contains(r"See you\n\u001b[2J\u009b0m\u202ethere"), shown, "{printed}");
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{printed:?}");
    }
    assert_eq!(listed(&world, &["actions", "list", "--show-text"]).await[1]["arguments"]["content"], TEXT);
}

#[tokio::test]
async fn lists_are_narrowed_to_one_hubid_and_to_a_time() {
    let world = World::lasting(&[]).await;
    let setup = &world.server.setup;
    let ada = world.site.connect(&world.ada).await;
    let pip = world.site.connect(&world.pip).await;
    send_to_bram(setup, &ada, 1, "tea").await.assert_ok();
    send_to_bram(setup, &pip, 2, "cake").await.assert_ok();
    world.wait(2 * DAY);
    send_to_bram(setup, &ada, 3, "soup").await.assert_ok();
    let yesterday = (world.clock.now() - DAY).to_string();

    let amounts = async |line: String| {
        let rows = listed(&world, &line.split(' ').collect::<Vec<_>>()).await;
        rows.iter().map(|row| row["amount"].as_i64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(amounts(format!("actions list --hubid {}", world.ada.id)).await, [3, 1]);
    assert_eq!(amounts(format!("sends list --hubid {}", world.ada.id)).await, [1, 3]);
    assert_eq!(amounts(format!("actions list --since {yesterday}")).await, [3]);
    assert_eq!(amounts(format!("actions list --since {}", &yesterday[..10])).await, [3]);
    assert_eq!(amounts("actions list --since 7d".into()).await, [3, 2, 1]);
    assert!(amounts("actions list --hubid 7".into()).await.is_empty());
    assert_eq!(world.command(&["actions", "list", "--since", "lately"]).await.code, Some(2));

    let chain = world.command(&["audit", "export"]).await.stdout;
    let lines: Vec<_> = chain.split_inclusive('\n').collect();
    let export = async |hubid: u64, after| {
        world.command(&["audit", "export", "--hubid", &hubid.to_string(), "--after", after]).await.stdout
    };
    assert_eq!(export(world.ada.id, "0").await, [lines[0], lines[2]].concat());
    assert_eq!(export(world.ada.id, "1").await, lines[2]);
    assert_eq!(export(world.pip.id, "0").await, lines[1]);
}

#[tokio::test]
async fn the_audit_lines_of_what_a_command_cancels_do_not_spoil_its_json() {
    let world = World::with(&[("ASK_FIRST", "new")]).await;
    let ada = world.site.connect(&world.ada).await;
    send_to_bram(&world.server.setup, &ada, 1, "tea").await.assert_ok();

    let revoked = world.command(&["grants", "revoke", "--all", "--json"]).await;
    assert_eq!(revoked.json(), json!({ "revoked": 1 }));
    assert!(revoked.stderr.contains(r#""outcome":"cancelled""#), "{revoked:?}");
}
