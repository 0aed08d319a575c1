//! A model that lost a reply tries again under a new key.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::money::payer::{MEMBER_SEND, UNKNOWN, payment, rekeyed, with};
use crate::support::{DAY, MINUTE, World};

#[tokio::test]
async fn the_same_send_under_a_new_key_is_refused_for_ten_minutes_and_names_the_first() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    ada.pays(&tea).await;
    let first = world.ledger().await[0]["id"].take();

    world.clock.advance(8 * MINUTE);
    ada.send(&rekeyed(&tea, "1")).await.assert_error(first.as_str().unwrap());
    assert_eq!(world.moved(), [500]);

    world.clock.advance(2 * MINUTE);
    ada.pays(&rekeyed(&tea, "1")).await;
}

#[tokio::test]
async fn a_second_send_goes_if_it_is_meant_or_differs() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    ada.pays(&tea).await;

    for change in
        [json!({ "repeat": true }), json!({ "amount": 6 }), json!({ "purpose": "cake" }), json!({ "to_user_id": 103 })]
    {
        ada.pays(&with(&rekeyed(&tea, &change.to_string()), change)).await;
    }

    assert_eq!(world.moved().len(), 5);
}

#[tokio::test]
async fn a_send_in_flight_bars_the_same_from_every_connection_and_replica() {
    let world = World::lasting(&[]).await;
    let (ada, tea, replica) = (world.member().await, payment(5, "tea"), world.replica(&[]).await);
    let (other, held) = (replica.connect(&ada.who, &[]).await, world.sandbox.fault(MEMBER_SEND, Fault::hold()));

    tokio::join!(ada.pays(&tea), async {
        held.arrived(1).await;
        let retries = join_all(["1", "2", "3"].map(async |name| other.send(&rekeyed(&tea, name)).await)).await;
        retries.iter().for_each(|retry| retry.assert_error("status: in_flight"));
        held.release();
    });

    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn an_unknown_send_bars_its_amount_to_its_recipient_for_24_hours_whatever_the_call_says() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let ada = world.member().await;
    let email = world.sandbox.person("bram").unwrap().email;
    let tea = with(&payment(5, "tea"), json!({ "to_user_id": null, "to_email": email }));
    world.lose(&ada, &tea, true).await;

    world.clock.advance(DAY - 5 * MINUTE);
    for change in [json!({ "repeat": true }), json!({ "purpose": "cake" }), json!({ "to_email": email.to_uppercase() })]
    {
        ada.send(&with(&rekeyed(&tea, "1"), change)).await.assert_error("until it is settled");
    }
    ada.pays(&with(&rekeyed(&tea, "2"), json!({ "amount": 6 }))).await;

    world.clock.advance(5 * MINUTE);
    ada.pays(&rekeyed(&tea, "1")).await;
    ada.send(&tea).await.assert_error(UNKNOWN);
    assert_eq!(world.moved(), [500, 600, 500]);
}

#[tokio::test]
async fn an_address_that_is_nobodys_is_one_recipient_in_any_letter_case() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    let to =
        |address: &str| rekeyed(&with(&payment(5, "tea"), json!({ "to_user_id": null, "to_email": address })), address);
    world.sandbox.fault(MEMBER_SEND, Fault::reply(200, json!({ "amount": 5 })).always());

    ada.pays(&to("one@elsewhere.example")).await;
    ada.send(&to("ONE@elsewhere.example")).await.assert_error("already made");
    ada.pays(&to("two@elsewhere.example")).await;

    let addresses: Vec<_> = world.sandbox.requests(MEMBER_SEND).iter().map(|it| it.json["email"].clone()).collect();
    assert_eq!(addresses, ["one@elsewhere.example", "two@elsewhere.example"]);
}
