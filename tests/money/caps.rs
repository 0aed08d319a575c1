//! The caps on one send and on 24 hours.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::money::payer::{BRAM, MEMBER_SEND, payment};
use crate::support::{DAY, HOUR, MINUTE, World};

#[tokio::test]
async fn a_send_moves_its_amount_and_says_what_is_left() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    world.sandbox.set_balance(ada.who.id, 5000);

    let receipt = ada.pays(&payment(19.99, "lunch")).await;

    assert_eq!(
        receipt,
        json!({ "status": "sent", "amount": 19.99, "to": BRAM, "to_name": "Bram Tinderwick", "balance_after": 30.01 })
    );
    let [request] = &world.sandbox.requests(MEMBER_SEND)[..] else { panic!("not one request") };
    assert_eq!(request.json, json!({ "to": BRAM, "amount": 19.99, "message": "payment lunch", "hide": 0 }));
    assert_eq!(
        ada.mandate().await,
        json!({ "per_send": 100, "per_24h": 500, "remaining_24h": 480.01, "ask_first": "never" })
    );
}

#[tokio::test]
async fn a_send_over_either_cap_is_refused_with_the_cap_and_what_is_left() {
    let world = World::lasting(&[("VEN_SEND_PER_DAY", "150")]).await;
    let ada = world.member().await;

    ada.send(&payment(100.01, "a")).await.assert_error("cap of 100 Ven for one send; 150 Ven is left");
    ada.pays(&payment(100, "b")).await;
    ada.send(&payment(50.01, "c")).await.assert_error("150 Ven in 24 hours: 50 Ven is left. This call moved nothing");
    ada.pays(&payment(50, "d")).await;

    assert_eq!(world.moved(), [10_000, 5000]);
    assert_eq!(world.member().await.remaining().await, 150, "another HubID has a cap of its own");
}

#[tokio::test]
async fn parallel_sends_over_connections_and_replicas_share_one_cap() {
    let world = World::lasting(&[]).await;
    let (replica, who) = (world.replica(&[]).await, world.sandbox.add_member());
    let mut payers = Vec::new();
    for place in [&world, &replica].repeat(3) {
        payers.push(place.connect(&who, &[]).await);
    }

    let send = async |n: usize| payers[n % 6].send(&payment(100, &n.to_string())).await;
    let outcomes = join_all((0..24).map(send)).await;

    assert_eq!(outcomes.iter().filter(|outcome| outcome.data().is_some()).count(), 5);
    assert_eq!(world.moved(), [10_000; 5]);
}

#[tokio::test]
async fn the_24_hours_roll_and_survive_a_restart_and_a_clock_that_steps_back() {
    let world = World::lasting(&[("VEN_SEND_PER_DAY", "100")]).await;
    let ada = world.member().await;
    ada.pays(&payment(60, "morning")).await;
    world.clock.advance(12 * HOUR);
    ada.pays(&payment(40, "evening")).await;

    let world = world.restart().await;
    let ada = ada.at(&world);
    world.clock.rewind(13 * HOUR);
    assert_eq!(ada.remaining().await, 0);
    world.clock.advance(25 * HOUR - 5 * MINUTE);
    ada.send(&payment(0.01, "early")).await.assert_error("0 Ven is left");
    world.clock.advance(5 * MINUTE);
    assert_eq!(ada.remaining().await, 60);
    ada.pays(&payment(60, "next morning")).await;
}

#[tokio::test]
async fn an_amount_counts_from_its_reservation_until_24_hours_after_its_send_ends() {
    let world = World::lasting(&[("UPSTREAM_TIMEOUT_SECONDS", "600")]).await;
    let (ada, slow) = (world.member().await, payment(70, "slow"));
    let held = world.sandbox.fault(MEMBER_SEND, Fault::hold());

    tokio::join!(ada.pays(&slow), async {
        held.arrived(1).await;
        assert_eq!(ada.remaining().await, 430);
        world.clock.advance(10 * MINUTE);
        held.release();
    });

    world.clock.advance(DAY - 5 * MINUTE);
    assert_eq!(ada.remaining().await, 430);
    world.clock.advance(5 * MINUTE);
    assert_eq!(ada.remaining().await, 500);
}

#[tokio::test]
async fn a_connections_own_limits_bind_it_alone_and_cannot_raise_the_operators() {
    let world = World::lasting(&[]).await;
    let who = world.sandbox.add_member();
    let careful = world.connect(&who, &[("per_send", "20"), ("per_24h", "30")]).await;
    // Its limits were chosen while the operator's were higher.
    let generous = world.replica(&[("VEN_SEND_PER_TX", "9000"), ("VEN_SEND_PER_DAY", "9000")]).await;
    let bold = generous.connect(&who, &[("per_send", "9000"), ("per_24h", "9000")]).await.at(&world);

    bold.send(&payment(101, "a")).await.assert_error("cap of 100 Ven");
    bold.pays(&payment(100, "b")).await;
    careful.send(&payment(21, "c")).await.assert_error("cap of 20 Ven");
    careful.pays(&payment(20, "d")).await;
    careful.send(&payment(11, "e")).await.assert_error("cap of 30 Ven in 24 hours: 10 Ven is left");

    assert_eq!(
        careful.mandate().await,
        json!({ "per_send": 20, "per_24h": 30, "remaining_24h": 10, "ask_first": "never" })
    );
    assert_eq!(
        bold.mandate().await,
        json!({ "per_send": 100, "per_24h": 500, "remaining_24h": 380, "ask_first": "never" })
    );
}

#[tokio::test]
async fn connecting_again_does_not_renew_the_cap() {
    let world = World::lasting(&[("VEN_SEND_PER_DAY", "100")]).await;
    let ada = world.member().await;
    ada.pays(&payment(100, "a")).await;
    world.command(&["grants", "revoke", "--all"]).await.assert_done();

    world.connect(&ada.who, &[]).await.send(&payment(1, "b")).await.assert_error("0 Ven is left");
}
