//! What an operator does about an unknown send.

use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::money::payer::{BRAM, MEMBER_SEND, payment, rekeyed, with};
use crate::support::{MINUTE, World};

#[tokio::test]
async fn the_list_says_what_to_look_for_in_hubid() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let ada = world.member().await;
    ada.pays(&payment(1, "fine")).await;
    world.lose(&ada, &payment(12.5, "lost"), true).await;

    let unknown = world.command(&["sends", "list", "--unknown", "--json"]).await.json();

    let ledger = world.ledger().await;
    assert_eq!((&ledger[0]["status"], unknown), (&json!("sent"), json!([ledger[1]])));
    let facts =
        json!({ "status": "unknown", "from": ada.who.id, "to": BRAM, "amount": 12.5, "purpose": "payment lost" });
    assert_eq!(with(&ledger[1], facts), ledger[1]);
}

#[tokio::test]
async fn a_send_settled_as_sent_stays_counted_and_replays_as_sent() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    world.lose(&ada, &tea, true).await;

    world.settle("--sent").await;

    assert_eq!(
        ada.pays(&tea).await,
        json!({ "status": "sent", "amount": 5, "to": BRAM, "to_name": "Bram Tinderwick", "replayed": true })
    );
    assert_eq!((world.moved(), ada.remaining().await), (vec![500], json!(495)));
    ada.pays(&with(&rekeyed(&tea, "1"), json!({ "repeat": true }))).await;
    assert_eq!(world.audited().await, ["unknown", "settled_sent", "replayed", "done"]);
}

#[tokio::test]
async fn a_send_settled_as_not_sent_is_freed_but_its_key_never_sends() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    world.lose(&ada, &tea, false).await;

    world.settle("--not-sent").await;

    ada.send(&tea).await.assert_error("never went through");
    assert_eq!((world.moved(), ada.remaining().await), (vec![], json!(500)));
    ada.pays(&rekeyed(&tea, "1")).await;
}

#[tokio::test]
async fn only_an_unknown_send_can_be_settled_and_only_once() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    ada.pays(&payment(1, "fine")).await;
    world.lose(&ada, &payment(2, "lost"), false).await;
    world.settle("--not-sent").await;

    for send in world.ledger().await {
        let id = send["id"].as_str().unwrap();
        world.command(&["sends", "settle", id, "--sent"]).await.assert_failed("only an unknown send");
    }
    world.command(&["sends", "settle", "nonsense", "--sent"]).await.assert_failed("no such send");
}

#[tokio::test]
async fn ven_that_moves_after_the_deadline_overrules_an_operator_who_looked_too_soon() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    let held = world.sandbox.fault(MEMBER_SEND, Fault::hold());

    tokio::join!(ada.pays(&tea), async {
        held.arrived(1).await;
        world.clock.advance(2 * MINUTE);
        world.server.run_jobs().await;
        world.settle("--not-sent").await;
        held.release();
    });

    assert_eq!(ada.remaining().await, 495);
    assert_eq!(world.audited().await, ["unknown", "settled_not_sent", "done"]);
    assert_eq!(ada.pays(&tea).await["replayed"], true);
}
