//! How a send ends: sent, refused or unknown.

use hub_mcp::sandbox::{Fault, Service};
use serde_json::json;

use crate::money::payer::{BRAM, MEMBER_SEND, UNKNOWN, payment, with};
use crate::support::World;

#[tokio::test]
async fn any_doubt_is_unknown_stays_counted_and_is_never_sent_again() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let ada = world.member().await;
    let doubts = [
        Fault::drop_connection(),
        Fault::unavailable(),
        Fault::rubbish(),
        Fault::endless(),
        Fault::error(500, "Mail server down"),
        Fault::error(408, "Too slow"),
        Fault::reply(302, "").header("location", "/transactions"),
        Fault::reply(403, "<html>Blocked</html>"),
        Fault::reply(200, "<html>Maintenance</html>"),
        Fault::reply(200, ""),
        Fault::reply(204, ""),
        Fault::reply(200, "{}"),
        Fault::reply(200, "false"),
        Fault::reply(200, json!({ "status": "error", "errors": ["Oops"], "code": 500 })),
        Fault::reply(200, json!({ "status": "queued", "data": [] })),
        Fault::reply(200, json!({ "status": "success", "data": { "status": "failed" } })),
        Fault::reply(202, json!({ "status": "success", "data": [] })),
    ];
    let count = doubts.len();

    for (amount, doubt) in (1..).zip(doubts) {
        let payment = payment(amount, &amount.to_string());
        world.sandbox.fault(MEMBER_SEND, doubt.after_effect());
        ada.send(&payment).await.assert_error(UNKNOWN);
        ada.send(&payment).await.assert_error("ven_list_transactions");
        // Else the failures would add up to an outage, in which no send leaves.
        ada.remaining().await;
    }

    assert_eq!(world.sandbox.requests(MEMBER_SEND).len(), count);
    assert_eq!(ada.remaining().await, 500 - (1..=count).sum::<usize>());
}

#[tokio::test]
async fn a_time_out_is_unknown() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    // Long enough for the send to arrive on a machine that stalls.
    let impatient = World::of(world.server.setup.clone().set("UPSTREAM_TIMEOUT_SECONDS", 6)).await;
    world.sandbox.fault(MEMBER_SEND, Fault::hang().after_effect());

    ada.at(&impatient).send(&payment(5, "a")).await.assert_error(UNKNOWN);

    assert_eq!((world.moved(), ada.remaining().await), (vec![500], json!(495)));
}

#[tokio::test]
async fn a_refusal_frees_the_amount_and_the_key() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(5, "tea"));
    for (refusal, words) in [
        (Fault::error(422, "Too low"), "Too low"),
        (Fault::error(409, "Wallet locked"), "Wallet locked"),
        (Fault::error(404, "No such member"), "hubid_search"),
        (Fault::error(429, "Slow down").header("retry-after", "17"), "17 seconds"),
        (Fault::error(401, "Wrong private api key"), "operator"),
    ] {
        world.sandbox.fault(MEMBER_SEND, refusal);
        ada.send(&tea).await.assert_error(words);
    }
    world.sandbox.set_balance(ada.who.id, 499);
    ada.send(&tea).await.assert_error("Insufficient funds");
    assert_eq!(ada.remaining().await, 500);

    world.sandbox.set_balance(ada.who.id, 500);
    ada.pays(&tea).await;
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn a_connection_that_never_opened_is_a_refusal() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    // A replica has no pooled connection, on which a request would look dropped.
    let replica = world.replica(&[]).await;
    world.sandbox.close(Service::HubId);

    ada.at(&replica).send(&payment(5, "a")).await.assert_error("Nothing was done; try again");

    world.sandbox.reopen(Service::HubId).unwrap();
    ada.at(&replica).pays(&payment(5, "a")).await;
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn a_send_whose_jwt_is_refused_is_made_once_with_a_new_one() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    world.sandbox.expire_jwts(ada.who.id);

    ada.pays(&payment(5, "a")).await;

    assert_eq!((world.sandbox.requests(MEMBER_SEND).len(), world.moved()), (2, vec![500]));
}

#[tokio::test]
async fn a_success_with_no_data_is_sent_and_shows_no_email_but_the_callers_own() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    for (amount, data) in
        [(1, json!(null)), (2, json!([])), (3, json!({ "to": "102", "email": "his@sandbox.example" }))]
    {
        world
            .sandbox
            .fault(MEMBER_SEND, Fault::reply(200, json!({ "status": "success", "data": data })).after_effect());
        let receipt = ada.pays(&payment(amount, &amount.to_string())).await;
        assert_eq!(receipt, json!({ "status": "sent", "amount": amount, "to": BRAM, "to_name": "Bram Tinderwick" }));
    }

    let email = world.sandbox.person("bram").unwrap().email;
    let receipt = ada.pays(&with(&payment(4, "4"), json!({ "to_user_id": null, "to_email": email }))).await;
    assert_eq!((&receipt["to"], &receipt["email"]), (&json!(BRAM), &json!(email)));
}

#[tokio::test]
async fn a_bare_reply_that_names_a_transfer_is_sent_and_says_who_an_address_turned_out_to_be() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    for (amount, (reply, to)) in (1..).zip([
        (json!({ "amount": 99, "to": 7 }), json!(7)),
        (json!({ "balance": 10, "to": 0 }), json!(null)),
        (json!({ "transaction_id": 88, "status": "ok" }), json!(null)),
    ]) {
        world.sandbox.fault(MEMBER_SEND, Fault::reply(200, reply));
        let by_email = json!({ "to_user_id": null, "to_email": "new@elsewhere.example" });
        assert_eq!(ada.pays(&with(&payment(amount, &amount.to_string()), by_email)).await["to"], to);
    }
}
