use crate::support::{Run, hub_mcp, run, setup};

/// The names under "Commands:" in a help text.
fn commands_in(help: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[tokio::test]
async fn every_command_has_an_example_in_its_help_and_a_row_in_the_docs() {
    let (setup, docs) = (setup(), include_str!("../../docs/operations.md"));
    let (mut waiting, mut seen) = (vec![String::new()], 0);
    while let Some(command) = waiting.pop() {
        let args: Vec<_> = command.split_whitespace().chain(["--help"]).collect();
        let help = run(&setup, &args).await.assert_done().stdout.clone();
        let within = commands_in(&help);
        if within.is_empty() {
            assert!(help.contains("Example"), "{command} has no example");
            assert!(docs.contains(&format!("| `{}", command.trim())), "docs/operations.md lacks {command}");
            seen += 1;
        }
        waiting.extend(within.iter().map(|name| format!("{command} {name}")));
    }
    assert!(seen > 20, "only {seen} commands were found");
}

#[tokio::test]
async fn wrong_usage_exits_2() {
    let setup = setup();
    for line in [
        "",
        "frobnicate",
        "grants revoke",
        "grants revoke --all --hubid 7",
        "sends settle 1",
        "sends settle 1 --sent --not-sent",
        "tokens issue --agent-key-file key --scopes ven:everything",
        "tokens issue --agent-key-file key --days 0",
    ] {
        let outcome = run(&setup, &line.split_whitespace().collect::<Vec<_>>()).await;
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{line}");
    }
}

#[tokio::test]
async fn completions_need_no_settings() {
    let script = Run::of(hub_mcp(&setup(), &["completions", "bash"]).env_clear()).await;
    assert!(script.assert_done().stdout.contains("--agent-key-file"));
}
