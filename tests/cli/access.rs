//! The commands that give and take away access: `tokens`, `clients`, `grants` and `tools`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hub_mcp::sandbox::Sandbox;
use serde_json::json;

use crate::cli::process::{count, folder_with};
use crate::support::{Client, Connection, REDIRECT_URI, Run, Site, eventually, hub_mcp, run, setup};

async fn assert_ends(connection: &Connection) {
    eventually(async || !connection.is_live().await).await;
}

#[tokio::test]
async fn a_headless_token_goes_to_a_new_private_file_and_cannot_send() {
    let server = setup().start().await;
    let key = format!("\u{feff}{}\r\n", Sandbox::AGENT_KEY);
    let folder = folder_with(&[("good", key.as_bytes()), ("bad", b"magk_wrong")]);
    let issue = async |key, output| {
        let args = ["tokens", "issue", "--json", "--agent-key-file", key, "--output", output];
        Run::of(hub_mcp(&server.setup, &args).current_dir(&folder)).await
    };

    let (issued, file) = (issue("good", "token").await, folder.path().join("token"));
    assert!(!issued.assert_done().json()["scopes"].as_array().unwrap().contains(&json!("ven:send")));
    let written = fs::read_to_string(&file).unwrap();
    let token = written.strip_suffix('\n').unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!issued.stdout.contains(token) && !issued.stderr.contains(token));
    assert_eq!(server.call(token, "hubid_get_profile", json!({})).await.unwrap()["principal"], "agent");

    issue("good", "token").await.assert_failed("cannot create token");
    issue("bad", "other").await.assert_failed("cannot sign in with the agent key");
    assert_eq!(fs::read_to_string(&file).unwrap(), written);
    assert!(!folder.path().join("other").exists());
    assert_eq!(count(&server.setup, "access_tokens").await, 1);
}

#[tokio::test]
async fn an_operators_client_signs_in_with_its_secret_until_it_is_deleted() {
    let server = setup().start().await;
    let setup = &server.setup;
    let create =
        ["clients", "create", "--json", "--client-id", "reports", "--name", "Reports", "--redirect-uri", REDIRECT_URI];
    let secret = run(setup, &create).await.assert_done().json()["client_secret"].as_str().unwrap().to_owned();
    run(setup, &create).await.assert_failed("exists already");

    let list = run(setup, &["clients", "list", "--json"]).await;
    assert_eq!(list.json()[0]["client_id"], "reports");
    assert!(!list.stdout.contains(&secret) && !list.stdout.contains("argon2"));

    let client = Client { secret: Some(secret), ..Client::known_as(&Site::from(&server), "reports") };
    let connection = client.connect(&setup.sandbox.person("ada").unwrap(), &[]).await;
    assert_eq!(run(setup, &["clients", "delete", "reports", "--json"]).await.json(), json!({ "revoked": 1 }));
    assert_ends(&connection).await;
    run(setup, &["clients", "delete", "reports"]).await.assert_failed("no such client");
}

#[tokio::test]
async fn unfit_clients_are_refused_with_the_reason() {
    let setup = setup();
    for (line, reason) in [
        ("create --name App --client-id https://app.example/client.json", "is not a URL"),
        ("create --name App --client-id app --redirect-uri http://app.example/back", "must be https"),
        ("check https://127.0.0.1/client.json", "must name its host"),
    ] {
        run(&setup, &["clients"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).await.assert_failed(reason);
    }
}

#[tokio::test]
async fn each_way_to_revoke_ends_only_the_connections_that_it_names() {
    let server = setup().start().await;
    let (setup, mut people, mut connections) = (&server.setup, Vec::new(), Vec::new());
    for name in ["ada", "bram", "cleo", "pip"] {
        let who = setup.sandbox.person(name).unwrap();
        connections.push(Site::from(&server).connect(&who).await);
        people.push(who.id.to_string());
    }
    let adas = run(setup, &["grants", "list", "--json", "--hubid", &people[0]]).await.json();
    assert_eq!((adas.as_array().unwrap().len(), &adas[0]["principal"]), (1, &json!("member")));

    let id = adas[0]["id"].as_str().unwrap();
    let ways: [&[&str]; 4] = [&[id], &["--hubid", &people[1]], &["--client-id", &connections[2].client.id], &["--all"]];
    for (way, connection) in ways.iter().zip(&connections) {
        assert!(connection.is_live().await);
        let revoked = run(setup, &[&["grants", "revoke", "--json"], *way].concat()).await;
        assert_eq!(revoked.json(), json!({ "revoked": 1 }));
        assert_ends(connection).await;
    }
    assert_eq!(run(setup, &["grants", "list", "--json"]).await.json(), json!([]));
    run(setup, &["grants", "revoke", id]).await.assert_failed("no live connection");
}

#[tokio::test]
async fn a_disabled_tool_leaves_a_running_server_and_comes_back() {
    let server = setup().start().await;
    let ada = Site::from(&server).connect(&server.setup.sandbox.person("ada").unwrap()).await;
    for (switch, on) in [("disable", false), ("enable", true)] {
        assert_eq!(run(&server.setup, &["tools", switch, "ven_send", "--json"]).await.json()[0]["enabled"], on);
        eventually(async || ada.tool_names().await.contains(&"ven_send".into()) == on).await;
    }
    run(&server.setup, &["tools", "disable", "ven_sned"]).await.assert_failed("ven_sned is not a tool");
}
