//! Which `ask_first` is in force for a connection.

use std::fs;

use hub_mcp::sandbox::Sandbox;
use hub_mcp::testing::Setup;

use crate::support::{Run, World, hub_mcp, run};

/// As `grants list` gives it under this `ASK_FIRST`, oldest connection first.
async fn in_force(setup: &Setup, operators: &str) -> Vec<String> {
    let list = run(&setup.clone().set("ASK_FIRST", operators), &["grants", "list", "--json"]).await.json();
    list.as_array().unwrap().iter().rev().map(|grant| grant["ask_first"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_member_can_only_be_stricter_than_the_operator() {
    let world = World::start().await;
    let setup = &world.server.setup;
    world.site.connect(&world.ada).await;
    assert_eq!(in_force(setup, "").await, ["new"]);

    world.sql("UPDATE connections SET ask_first = 'new'").await;

    assert_eq!(in_force(setup, "never").await, ["new"]);
    assert_eq!(in_force(setup, "always").await, ["always"]);
}

#[tokio::test]
async fn an_agents_token_can_be_issued_with_any_value_and_otherwise_follows_the_operator() {
    let world = World::start().await;
    let setup = &world.server.setup;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("key"), Sandbox::AGENT_KEY).unwrap();
    let issue = async |options: &[&str]| {
        let args = [&["tokens", "issue", "--agent-key-file", "key", "--output"], options].concat();
        Run::of(hub_mcp(setup, &args).current_dir(&folder)).await
    };

    issue(&["a", "--ask-first", "never"]).await.assert_done();
    issue(&["b", "--ask-first", "always"]).await.assert_done();
    issue(&["c"]).await.assert_done();

    assert_eq!(in_force(setup, "new").await, ["never", "always", "new"]);
    assert!(issue(&["d", "--ask-first", "sometimes"]).await.stderr.contains("never, new, always"));
}

#[tokio::test]
async fn an_agent_that_was_connected_with_the_default_left_alone_follows_the_operator() {
    let world = World::with(&[("ASK_FIRST", "never")]).await;
    world.site.connect(&world.pip).await;
    world.client().await.connect(&world.pip, &[("ask_first", "new")]).await;

    assert_eq!(in_force(&world.server.setup, "always").await, ["always", "new"]);
}

#[tokio::test]
async fn a_wrong_or_misspelt_setting_stops_the_start() {
    let world = World::start().await;
    for (name, value, words) in
        [("ASK_FIRST", "sometimes", "must be new, always or never"), ("ASK_FRIST", "always", "did you mean ASK_FIRST")]
    {
        run(&world.server.setup.clone().set(name, value), &["grants", "list"]).await.assert_failed(words);
    }
}
