//! Amounts are exact, and a send that is wrongly put never leaves.

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::money::payer::{MEMBER_SEND, payment, with};
use crate::support::{Reply, World};

#[tokio::test]
async fn every_amount_from_a_hundredth_to_a_hundred_arrives_exactly() {
    let world = World::lasting(&[("VEN_SEND_PER_DAY", "1000000")]).await;
    world.sandbox.record(false);
    let all: Vec<i64> = (1..=10_000).collect();
    let number = |hundredths: i64| format!("{}.{:02}", hundredths / 100, hundredths % 100).parse::<Value>().unwrap();
    let call = |&hundredths: &i64| {
        let params = json!({ "name": "ven_send", "arguments": payment(number(hundredths), &hundredths.to_string()) });
        json!({ "jsonrpc": "2.0", "id": hundredths, "method": "tools/call", "params": params })
    };

    stream::iter(all.chunks(200))
        .for_each_concurrent(24, async |share| {
            let payer = world.member().await;
            for batch in share.chunks(20) {
                let replies = Reply::to(payer.connection.post(&batch.iter().map(call).collect())).await;
                for (place, &hundredths) in batch.iter().enumerate() {
                    let said = &replies.json[place]["result"]["structuredContent"]["amount"];
                    assert_eq!(said.as_f64(), number(hundredths).as_f64(), "{}", replies.text);
                }
            }
        })
        .await;

    let mut transfers = world.sandbox.transfers();
    transfers.sort_by_key(|transfer| transfer.hundredths);
    assert!(transfers.iter().map(|transfer| transfer.hundredths).eq(all));
    assert!(transfers.iter().all(|transfer| transfer.message == format!("payment {}", transfer.hundredths)));
}

#[tokio::test]
async fn hundredths_add_up_to_the_cap_exactly() {
    let world = World::lasting(&[("VEN_SEND_PER_DAY", "0.30")]).await;
    let ada = world.member().await;

    ada.pays(&payment(0.1, "a")).await;
    ada.pays(&payment(0.2, "b")).await;

    assert_eq!(ada.remaining().await, 0);
}

#[tokio::test]
async fn a_send_that_is_wrongly_put_names_its_argument_and_never_leaves() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    let amounts =
        [json!(0), json!(-1), json!(1.234), json!(0.001), json!(1e300), json!("1,5"), json!(true), json!([1])];
    let others = [
        (json!({ "to_user_id": ada.who.id }), "own id"),
        (json!({ "to_user_id": null }), "exactly one"),
        (json!({ "to_email": "bram@sandbox.example" }), "exactly one"),
        (json!({ "to_user_id": null, "to_email": "bram" }), "to_email"),
        (json!({ "purpose": "no" }), "purpose"),
        (json!({ "idempotency_key": null }), "idempotency_key"),
        (json!({ "idempotency_key": "short" }), "idempotency_key"),
        (json!({ "hide": 1 }), "hide"),
    ];

    for (change, named) in amounts.map(|amount| (json!({ "amount": amount }), "amount")).into_iter().chain(others) {
        ada.send(&with(&payment(1, "a"), change)).await.assert_error(named);
    }

    assert!(world.sandbox.requests(MEMBER_SEND).is_empty());
}
