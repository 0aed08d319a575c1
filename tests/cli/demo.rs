use std::fs;

use tokio::process::Command;

use crate::cli::process::{Process, folder_with};
use crate::support::{Run, hub_mcp, setup};

#[tokio::test]
async fn the_demos_curl_line_and_operator_command_work_as_printed() {
    let (setup, folder) = (setup(), folder_with(&[]));
    let mut demo = Process::spawn(hub_mcp(&setup, &["demo", "--port", "0"]).env_clear().current_dir(&folder));

    let curl = demo.line("stdout", "curl ").await;
    let reply = Run::of(Command::new("sh").args(["-c", &curl]).env("no_proxy", "*")).await;
    assert_eq!(reply.json()["result"]["structuredContent"]["principal"], "agent");

    let line = demo.line("stdout", "grants list").await;
    let args: Vec<_> = line.split_once("hub-mcp ").unwrap().1.split_whitespace().collect();
    assert!(Run::of(hub_mcp(&setup, &args).env_clear()).await.assert_done().stdout.contains("demo-curl"));

    demo.stop().await;
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
