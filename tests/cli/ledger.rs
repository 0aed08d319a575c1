//! `sends`, `audit` and `cleanup`.

use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use crate::cli::process::{count, execute, send_to_bram};
use crate::support::{Site, run, setup};

#[tokio::test]
async fn an_unknown_send_is_listed_until_it_is_settled_once() {
    let server = setup().start().await;
    let setup = &server.setup;
    let ada = Site::from(&server).connect(&setup.sandbox.person("ada").unwrap()).await;
    setup.sandbox.fault("POST /transactions", Fault::drop_connection().after_effect());
    setup.sandbox.fault("POST /transactions", Fault::drop_connection());
    // Otherwise the server finds the first within seconds, and settles it itself.
    setup.sandbox.fault("GET /v2/transactions", Fault::error(403, "No evidence").always());
    for amount in [1, 2] {
        send_to_bram(setup, &ada, amount, "lunch").await.assert_error("may have gone through");
    }
    assert!(run(setup, &["doctor"]).await.assert_done().stdout.contains("sends with an unknown outcome: 2"));

    let unknown = run(setup, &["sends", "list", "--unknown", "--json"]).await.json();
    for (amount, finding, outcome) in [(1, "--sent", "settled_sent"), (2, "--not-sent", "settled_not_sent")] {
        let send = unknown.as_array().unwrap().iter().find(|send| send["amount"] == amount).unwrap();
        let settle = ["sends", "settle", send["id"].as_str().unwrap(), finding];
        assert_eq!(run(setup, &settle).await.assert_done().json()["audit"]["outcome"], outcome);
        run(setup, &settle).await.assert_failed("only an unknown send can be settled");
    }
    assert_eq!(run(setup, &["sends", "list", "--unknown"]).await.stdout, "No send is unknown.\n");
    assert_eq!(send_to_bram(setup, &ada, 1, "lunch").await.assert_ok()["status"], "sent");
    assert_eq!(setup.sandbox.transfers().len(), 1);
}

#[tokio::test]
async fn a_purpose_cannot_drive_the_operators_terminal() {
    let server = setup().start().await;
    let (setup, purpose) = (&server.setup, "tea\n\u{1b}[2J\u{202e}cake");
    let ada = Site::from(&server).connect(&setup.sandbox.person("ada").unwrap()).await;
    send_to_bram(setup, &ada, 1, purpose).await.assert_ok();

    let table = run(setup, &["sends", "list"]).await.stdout;
    assert!(table.lines().count() == 2 && table.contains("tea\u{fffd}\u{fffd}[2J\u{fffd}cake"), "{table:?}");
    assert_eq!(run(setup, &["sends", "list", "--json"]).await.json()[0]["purpose"], purpose);
}

#[tokio::test]
async fn the_audit_chain_is_exported_in_order_and_an_edit_is_found() {
    let server = setup().start().await;
    let setup = &server.setup;
    let empty = run(setup, &["audit", "verify", "--json"]).await.json();
    let ada = Site::from(&server).connect(&setup.sandbox.person("ada").unwrap()).await;
    for amount in 1..=3 {
        send_to_bram(setup, &ada, amount, "lunch").await.assert_ok();
    }

    let export = run(setup, &["audit", "export", "--after", "1"]).await.stdout;
    let records: Vec<_> =
        export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["audit"].take()).collect();
    assert_eq!(records.iter().map(|record| &record["seq"]).collect::<Vec<_>>(), [&json!(2), &json!(3)]);
    assert_eq!(records[1]["previous"], records[0]["digest"]);

    for head in [&empty["head"], &records[0]["digest"]] {
        run(setup, &["audit", "verify", "--head", head.as_str().unwrap()]).await.assert_done();
    }
    run(setup, &["audit", "verify", "--head", &"ab".repeat(32)]).await.assert_failed("does not hold that digest");
    execute(setup, "UPDATE audit SET outcome = 'refused' WHERE seq = 2").await;
    run(setup, &["audit", "verify"]).await.assert_failed("the audit chain is broken");
}

#[tokio::test]
async fn cleanup_removes_what_is_dead_and_keeps_the_ledger() {
    let server = setup().start().await;
    let setup = &server.setup;
    let ada = Site::from(&server).connect(&setup.sandbox.person("ada").unwrap()).await;
    send_to_bram(setup, &ada, 1, "lunch").await.assert_ok();
    ada.call("hubid_set_status", json!({ "message": "Out" })).await.assert_ok();
    execute(setup, "UPDATE access_tokens SET expires_at = 1; UPDATE actions SET ends_at = 1").await;

    let removed = run(setup, &["cleanup", "--json"]).await.json();
    assert_eq!([&removed["access_tokens"], &removed["actions"], &removed["refresh_tokens"]], [1, 1, 0]);
    assert_eq!((count(setup, "actions WHERE key_digest IS NOT NULL").await, count(setup, "audit").await), (1, 2));
    assert!(ada.refreshed().await.is_live().await);
}
