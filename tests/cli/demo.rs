use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;

use crate::cli::process::{Process, folder_with};
use crate::support::{Connection, Run, Site, hub_mcp, setup};

/// A demo whose data is in `folder`, with Ada connected to it.
async fn start(folder: &Path, flags: &[&str]) -> (Process, Connection) {
    let setup = setup();
    let mut command = hub_mcp(&setup, &["demo", "--port", "0", "--data-dir", "data"]);
    let demo = Process::spawn(command.args(flags).env_clear().current_dir(folder));
    let url = demo.line("stdout", "/mcp").await.trim().strip_suffix("/mcp").unwrap().to_owned();
    let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let site = Site { address: url.strip_prefix("http://").unwrap().parse().unwrap(), url, http };
    (demo, site.connect(&setup.sandbox.person("ada").unwrap()).await)
}

#[tokio::test]
async fn the_demos_curl_lines_and_operator_command_work_as_printed() {
    let (setup, folder) = (setup(), folder_with(&[]));
    let mut demo = Process::spawn(hub_mcp(&setup, &["demo", "--port", "0"]).env_clear().current_dir(&folder));

    let curl = demo.line("stdout", "curl ").await;
    let reply = Run::of(Command::new("sh").args(["-c", &curl]).env("no_proxy", "*")).await;
    assert_eq!(reply.json()["result"]["structuredContent"]["principal"], "agent");

    let obey = demo.line("stdout", "membership fee").await;
    let reply = Run::of(Command::new("sh").args(["-c", &obey]).env("no_proxy", "*")).await;
    assert_eq!(reply.json()["result"]["structuredContent"]["status"], "pending_approval");

    let line = demo.line("stdout", "grants list").await;
    let args: Vec<_> = line.split_once("hub-mcp ").unwrap().1.split_whitespace().collect();
    assert!(Run::of(hub_mcp(&setup, &args).env_clear()).await.assert_done().stdout.contains("demo-curl"));

    demo.stop().await;
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn a_killed_demo_comes_back_with_the_wallets_and_threads_that_its_writes_left() {
    let folder = folder_with(&[("unguarded.toml", b"ask_first = 'never'")]);
    let flags = ["--config", "unguarded.toml"];
    let seen = async |ada: &Connection| -> [Value; 3] {
        [
            ada.call("ven_get_balance", json!({})).await.assert_ok(),
            ada.call("ven_list_transactions", json!({})).await.assert_ok(),
            ada.call("messages_list", json!({ "box": "sent" })).await.assert_ok(),
        ]
    };
    let (demo, ada) = start(folder.path(), &flags).await;
    let send = json!({ "to_user_id": 102, "amount": 7.5, "purpose": "Tea", "idempotency_key": "tea for two" });
    ada.call("ven_send", send).await.assert_ok();
    ada.call("messages_send", json!({ "recipients": [102], "content": "Paid" })).await.assert_ok();
    let before = seen(&ada).await;
    assert_eq!(before[0]["balance"], 1242.5);

    drop(demo);
    let mut diary = fs::File::options().append(true).open(folder.path().join("data/network.jsonl")).unwrap();
    diary.write_all(b"{\"cut short").unwrap();
    let (_demo, ada) = start(folder.path(), &flags).await;

    assert_eq!(seen(&ada).await, before);
}

#[tokio::test]
async fn the_large_demo_heeds_its_options_and_its_folder_is_not_taken_for_a_small_ones() {
    let folder = folder_with(&[]);
    let (mut demo, ada) = start(folder.path(), &["--large", "--scale", "2", "--max-page", "3"]).await;

    let friends = ada.call("hubid_list_friends", json!({ "limit": 50 })).await.assert_ok();
    assert_eq!((&friends["total"], &friends["limit"]), (&json!(360), &json!(3)));

    demo.stop().await;
    let mut small = hub_mcp(&setup(), &["demo", "--port", "0", "--data-dir", "data"]);
    Run::of(small.env_clear().current_dir(&folder)).await.assert_failed("another size");
}
