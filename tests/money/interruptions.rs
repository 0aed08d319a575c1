//! Hang-ups, shutdowns, crashes and a store that fails.

use std::process::Stdio;

use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::money::payer::{MEMBER_SEND, UNKNOWN, payment, rekeyed, with};
use crate::support::{MINUTE, Reply, Site, World, hub_mcp};

#[tokio::test]
async fn a_send_is_finished_and_recorded_though_its_client_hangs_up_and_the_server_stops() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    let held = world.sandbox.fault(MEMBER_SEND, Fault::hold());
    tokio::select! {
        outcome = ada.send(&tea) => panic!("it did not wait: {outcome:?}"),
        () = held.arrived(1) => {}
    }

    let site = world.site.clone();
    let (world, ()) = tokio::join!(world.restart(), async {
        while Reply::try_to(site.request(reqwest::Method::GET, "/readyz")).await.is_ok_and(|it| it.status == 200) {}
        held.release();
    });

    assert_eq!(world.audited().await, ["done"]);
    assert_eq!(ada.at(&world).pays(&tea).await["replayed"], true);
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn a_send_whose_process_is_killed_becomes_unknown_and_is_never_sent_again() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    let mut serve = hub_mcp(&world.server.setup, &["serve"]);
    let mut process = serve.env("PORT", "0").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
    let address = loop {
        let line: Value = log.next_line().await.unwrap().expect("the server starts").parse().unwrap();
        if let Some(address) = line["address"].as_str() {
            break address.parse().unwrap();
        }
    };
    let doomed = ada.connection.at(&Site { address, ..world.site.clone() });
    let held = world.sandbox.fault(MEMBER_SEND, Fault::hold().after_effect());

    let call = Reply::try_to(doomed.request("tools/call", json!({ "name": "ven_send", "arguments": tea })));
    let (reply, ()) = tokio::join!(call, async {
        held.arrived(1).await;
        process.kill().await.unwrap();
    });
    assert!(reply.is_err());
    ada.send(&rekeyed(&tea, "1")).await.assert_error("status: in_flight");

    world.clock.advance(2 * MINUTE);
    world.server.run_jobs().await;
    ada.send(&tea).await.assert_error(UNKNOWN);
    ada.send(&with(&rekeyed(&tea, "1"), json!({ "repeat": true }))).await.assert_error(UNKNOWN);
    assert_eq!((world.moved(), ada.remaining().await), (vec![500], json!(495)));
    assert_eq!(world.audited().await, ["refused", "unknown", "replayed", "refused"]);
}

#[tokio::test]
async fn a_reply_that_comes_after_the_deadline_still_replaces_unknown() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    let held = world.sandbox.fault(MEMBER_SEND, Fault::hold());

    tokio::join!(ada.pays(&tea), async {
        held.arrived(1).await;
        world.clock.advance(2 * MINUTE);
        ada.send(&tea).await.assert_error(UNKNOWN);
        world.server.run_jobs().await;
        held.release();
    });

    assert_eq!(ada.pays(&tea).await["replayed"], true);
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn a_write_that_the_store_cannot_record_does_not_leave() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    let before = world.sandbox.requests("*").len();

    world.sql("ALTER TABLE actions RENAME TO mislaid").await;
    for (tool, arguments) in [("ven_send", tea.clone()), ("hubid_set_status", json!({ "message": "Out" }))] {
        let reply = ada.connection.call(tool, arguments).await.0;
        assert_eq!(reply.status, 503);
        assert!(!reply.text.contains("actions"), "{}", reply.text);
    }
    assert_eq!(world.sandbox.requests("*").len(), before);

    world.sql("ALTER TABLE mislaid RENAME TO actions").await;
    ada.pays(&tea).await;
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn an_outcome_that_cannot_be_audited_is_neither_stored_nor_told() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    // It gives up on the store at a send's deadline, which its time-out sets. The send must arrive within that.
    let impatient = World::of(world.server.setup.clone().set("UPSTREAM_TIMEOUT_SECONDS", 4)).await;

    world.sql("ALTER TABLE audit RENAME TO mislaid").await;
    ada.at(&impatient).send(&tea).await.assert_error(UNKNOWN);
    world.sql("ALTER TABLE mislaid RENAME TO audit").await;

    world.server.run_jobs().await;
    assert_eq!(world.audited().await, ["unknown"]);
    ada.send(&tea).await.assert_error(UNKNOWN);
    assert_eq!(world.moved(), [500]);
}
