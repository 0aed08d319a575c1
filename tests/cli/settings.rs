//! Settings files as people save them. What was read shows in which tools are off, or in what a service is sent.

use hub_mcp::testing::Setup;
use serde_json::json;

use crate::cli::process::{Process, folder_with};
use crate::support::{Run, hub_mcp, run, setup};

const SECRET: &str = "hunter2";

async fn list_tools(setup: &Setup, files: &[(&str, &[u8])]) -> Run {
    let (folder, mut command) = (folder_with(files), hub_mcp(setup, &["tools", "list", "--json"]));
    if files.iter().any(|(name, _)| *name == "hub.toml") {
        command.args(["--config", "hub.toml"]);
    }
    Run::of(command.current_dir(&folder)).await
}

#[track_caller]
fn tools_off(list: &Run) -> String {
    let tools = list.assert_done().json();
    let off = tools.as_array().unwrap().iter().filter(|tool| tool["enabled"] == false);
    off.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn ordinary_forms_give_the_same_settings() {
    let setup = setup();
    for (file, text) in [
        (".env", "DISABLED_TOOLS=ven_send,ask_zeke"),
        (".env", "\u{feff}export DISABLED_TOOLS = \"ven_send, ask_zeke\" # it's off\r\n  \t\r\n"),
        (".env", "# an old Mac's lines\rDISABLED_TOOLS='ven_send ask_zeke'\r"),
        (".env", "  DISABLED_TOOLS=`ven_send ask_zeke` # Node's quotes\nNODE_ENV=production\nEMPTY=\n"),
        (".env", "DISABLED_TOOLS: ven_send ask_zeke   # a comment\nREFRESH_TOKENS_ENABLED=True\n"),
        ("hub.toml", "disabled_tools = ['ven_send', 'ask_zeke']\nven_send_per_tx = 12.5\n"),
        ("hub.toml", "\u{feff}# a comment\r\nDISABLED_TOOLS = \"ven_send ask_zeke\"\r\nallowed_origins = []\r\n"),
    ] {
        assert_eq!(tools_off(&list_tools(&setup, &[(file, text.as_bytes())]).await), "ven_send ask_zeke", "{text:?}");
    }
}

#[tokio::test]
async fn the_environment_overrides_dot_env_which_overrides_toml_and_empty_overrides_nothing() {
    let files: [(_, &[u8]); 2] = [("hub.toml", b"disabled_tools = 'hubs_get'"), (".env", b"DISABLED_TOOLS=ven_send")];
    let setup = setup().set("DISABLED_TOOLS", "");
    assert_eq!(tools_off(&list_tools(&setup, &files[..1]).await), "hubs_get");
    assert_eq!(tools_off(&list_tools(&setup, &files).await), "ven_send");
    assert_eq!(tools_off(&list_tools(&setup.set("DISABLED_TOOLS", "ask_zeke"), &files).await), "ask_zeke");
}

#[tokio::test]
async fn a_secret_in_dot_env_reaches_its_service_as_written() {
    let setup = setup().set("HUBID_PRIVATE_KEY", "");
    setup.sandbox.record(true);
    for written in ["a$HOME#b=c: d", "'a$HOME#b=c: d'", "\"a$HOME#b=c: d\" # note", "`a$HOME#b=c: d`"] {
        let folder = folder_with(&[(".env", format!("HUBID_PRIVATE_KEY={written}\n").as_bytes())]);
        Run::of(hub_mcp(&setup, &["doctor"]).current_dir(&folder)).await.assert_failed("1 of 10 checks failed");
        let probe = setup.sandbox.requests("GET /markets").pop().unwrap();
        assert_eq!(probe.headers["private-key"], "a$HOME#b=c: d", "{written}");
    }
}

#[tokio::test]
async fn a_mistake_is_named_with_its_file_and_no_secret() {
    let setup = setup().set("HUBID_PRIVATE_KEY", "");
    let cases: &[(&str, &[u8], &str)] = &[
        (
            ".env",
            b"VEN_SEND_PER_TXN=5",
            "VEN_SEND_PER_TXN (.env line 1): is not a setting; did you mean VEN_SEND_PER_TX?",
        ),
        (".env", b"VN_SEND_PER_DAY=5", "did you mean VEN_SEND_PER_DAY?"),
        (".env", b"DISABLE_TOOLS=ven_send", "did you mean DISABLED_TOOLS?"),
        (".env", b"RATE_LIMIT_WRITES_PER_MINUTE=1", "did you mean RATE_LIMIT_WRITE_PER_MINUTE?"),
        (".env", b"VEN_SEND_PER_TX=5O", "VEN_SEND_PER_TX (.env line 1): must be an amount"),
        (".env", b"VEN_SEND_PER_DAY=1.000", "could mean thousands or decimals"),
        (".env", b"VEN_SEND_PER_TX 5", ".env line 1: expected NAME=value"),
        (".env", b"VEN_SEND_PER_TX=5\nVEN_SEND_PER_TX=50", ".env line 2: VEN_SEND_PER_TX is set twice"),
        (".env", b"\nHUBID_PRIVATE_KEY=\"hunter2\n", ".env line 2: expected NAME=value"),
        (".env", b"DISABLED_TOOLS=ven_sendHUBID_PRIVATE_KEY=hunter2", "is not a tool"),
        (".env", b"PREVIOUS_ENCRYPTION_KEYS=hunter2", "must be 32 bytes in base64"),
        (".env", b"\xff\xfeP\0O\0R\0T\0=\x001\0", ".env: is not UTF-8 text"),
        ("hub.toml", b"hubid_private_key = hunter2", "hub.toml: TOML parse error at line 1"),
        ("hub.toml", b"hubid_privat_key = 'hunter2'", "HUBID_PRIVAT_KEY (hub.toml): is not a setting"),
        ("hub.toml", b"[ven]\nsend_per_tx = 5", "hub.toml: ven is a table"),
        ("hub.toml", b"ven_send_per_tx = 5\nVEN_SEND_PER_TX = 50", "VEN_SEND_PER_TX is set twice"),
        ("hub.toml", b"enabled_scopes = []", "must name at least one scope"),
    ];
    for (file, bytes, message) in cases {
        let outcome = list_tools(&setup, &[(file, bytes)]).await;
        outcome.assert_failed(message);
        assert!(!outcome.stderr.contains(SECRET), "{}", outcome.stderr);
    }
}

#[tokio::test]
async fn one_message_names_every_bad_setting() {
    let bad = [
        ("PUBLIC_URL", "http://mcp.example"),
        ("PORT", "80800"),
        ("DATABASE_URL", "mysql://hub:hunter2@127.0.0.1/hub"),
        ("HUBID_CLIENT_ID", ""),
        ("ZEKE_URL", "zeke.example"),
        ("DEFAULT_SCOPES", "ven:all"),
        ("TRUSTED_PROXIES", "nginx"),
    ];
    let outcome = run(&bad.iter().fold(setup(), |setup, (name, value)| setup.set(name, value)), &["serve"]).await;
    bad.iter().for_each(|(name, _)| outcome.assert_failed(&format!("{name}: ")));
    assert!(!outcome.stderr.contains(SECRET), "{}", outcome.stderr);
}

#[tokio::test]
async fn redis_is_not_silently_replaced_by_a_local_file() {
    let setup = setup().set("DATABASE_URL", "").set("REDIS_URL", "redis://127.0.0.1:9");
    list_tools(&setup, &[]).await.assert_failed("DATABASE_URL: is required in place of REDIS_URL");
}

#[tokio::test]
async fn a_server_runs_from_dot_env_alone_and_keeps_its_caps() {
    let setup = setup().set("PUBLIC_URL", "http://127.0.0.1:9/").set("PORT", 0).set("VEN_SEND_PER_TX", "12.50");
    let lines: String = setup.settings.iter().map(|(name, value)| format!("{name}={value}\r\n")).collect();
    let folder = folder_with(&[(".env", lines.as_bytes())]);
    let process = Process::spawn(hub_mcp(&setup, &["serve"]).env_clear().current_dir(&folder));
    let site = process.site().await;

    assert_eq!(site.get("/.well-known/oauth-authorization-server").await.json["issuer"], json!("http://127.0.0.1:9"));
    let ada = site.connect(&setup.sandbox.person("ada").unwrap()).await;
    crate::cli::process::send_to_bram(&setup, &ada, 13, "lunch").await.assert_error("12.5");
    crate::cli::process::send_to_bram(&setup, &ada, 12, "lunch").await.assert_ok();
}

#[tokio::test]
async fn a_service_without_its_secret_is_off_and_the_doctor_says_why() {
    let report = run(&setup().set("ZEKE_SYSTEM_TOKEN", ""), &["doctor"]).await;
    assert!(report.assert_done().stdout.contains("ZEKE_URL is set without ZEKE_SYSTEM_TOKEN"), "{report:?}");
}

#[tokio::test]
async fn the_variables_that_kubernetes_sets_for_a_service_are_ignored() {
    let links = [
        ("VEN_RATES_SERVICE_HOST", "192.0.2.1"),
        ("VEN_RATES_SERVICE_PORT", "80"),
        ("VEN_RATES_SERVICE_PORT_HTTP", "80"),
        ("VEN_RATES_PORT", "tcp://192.0.2.1:80"),
        ("VEN_RATES_PORT_80_TCP", "tcp://192.0.2.1:80"),
        ("VEN_RATES_PORT_80_TCP_PROTO", "tcp"),
        ("VEN_RATES_PORT_53_UDP_PORT", "53"),
        ("VEN_PORT_80_TCP_ADDR", "192.0.2.1"),
    ];
    let setup = links.iter().fold(setup(), |setup, (name, value)| setup.set(name, value));
    list_tools(&setup, &[]).await.assert_done();

    list_tools(&setup, &[("hub.toml", b"ven_ledger_service_host = 'ledger'")]).await.assert_failed("is not a setting");
    list_tools(&setup.clone().set("VEN_RATES_PORT", 80), &[]).await.assert_failed("VEN_RATES_PORT: is not a setting");
    list_tools(&setup.set("VEN_SEND_PER_TXN", 5), &[]).await.assert_failed("did you mean VEN_SEND_PER_TX?");
}
