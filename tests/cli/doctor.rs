use std::fs;

use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::Value;

use crate::cli::process::{count, folder_with};
use crate::support::{Run, hub_mcp, run, setup};

#[track_caller]
fn check(report: &Run, id: &str) -> Value {
    report.json()["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap().clone()
}

#[tokio::test]
async fn before_the_first_start_it_warns_and_creates_nothing() {
    let setup = setup().set("DATABASE_URL", "").set("PUBLIC_URL", "https://mcp.example").set("ZEKE_URL", "");
    let folder = folder_with(&[]);
    let report = Run::of(hub_mcp(&setup, &["doctor", "--json"]).current_dir(&folder)).await;

    report.assert_done();
    for (id, status) in
        [("settings", "pass"), ("database", "warn"), ("hubid", "pass"), ("zeke", "skip"), ("proxies", "warn")]
    {
        assert_eq!(check(&report, id)["status"], status, "{id}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn each_failure_has_a_remedy_that_names_its_setting() {
    let templates = folder_with(&[("home.html", b"{% if %}")]);
    let setup = setup().set("HUBID_PRIVATE_KEY", "hunter2").set("TEMPLATES_DIR", templates.path().display());
    setup.sandbox.fault("GET /api/ven/exchange", Fault::unavailable().always());
    let report = run(&setup, &["doctor", "--json"]).await;

    report.assert_failed("3 of 10 checks failed");
    for (id, setting) in [("hubid", "HUBID_PRIVATE_KEY"), ("rates", "VEN_RATES_URL"), ("templates", "TEMPLATES_DIR")] {
        assert!(check(&report, id)["remedy"].as_str().unwrap().contains(setting), "{id}");
    }
    assert!(!report.stdout.contains("hunter2"));

    let report = run(&setup.set("PORT", "http"), &["doctor", "--json"]).await;
    assert_eq!([&check(&report, "settings")["status"], &check(&report, "hubid")["status"]], ["fail", "skip"]);
}

#[tokio::test]
async fn with_an_agents_key_it_reports_shapes_and_no_values() {
    let setup = setup().start().await.stop().await;
    let folder = folder_with(&[("key", Sandbox::AGENT_KEY.as_bytes())]);
    setup.sandbox.fault("GET /friends", Fault::reply(200, r#"{"people":"Zanzibar"}"#).always());
    setup.sandbox.fault("GET /group/id/{id}/users", Fault::reply(200, r#"[{"id":7,"location":"Zanzibar"}]"#).always());
    let report = Run::of(hub_mcp(&setup, &["doctor", "--json", "--agent-key-file", "key"]).current_dir(&folder)).await;

    assert_eq!(report.code, Some(1));
    assert_eq!(check(&report, "hubs_get")["status"], "pass");
    assert_eq!(check(&report, "hubid_list_friends")["summary"], "the reply does not parse");
    assert!(check(&report, "hubs_list_members")["summary"].as_str().unwrap().contains("items[].name"));
    assert!(check(&report, "hubid_search")["summary"].as_str().unwrap().contains("which people are friends"));
    assert!(check(&report, "ven_convert")["summary"].as_str().unwrap().contains("1 VEN = 0.107 USD"));
    for id in ["catch_up", "search_messages_and_posts", "messages_list:unread", "ven_list_transactions:totals"] {
        assert!(["pass", "warn"].contains(&check(&report, id)["status"].as_str().unwrap()), "{id}");
    }
    for value in ["Zanzibar", "Pip", Sandbox::AGENT_KEY] {
        assert!(!report.stdout.contains(value) && !report.stderr.contains(value), "{value}");
    }
    assert_eq!(count(&setup, "connections").await, 0);
}
