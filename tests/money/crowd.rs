//! Many members at once, whose writes share transactions and round trips.

use futures_util::future::join_all;
use serde_json::json;

use super::payer::payment;
use crate::support::World;

#[tokio::test]
async fn each_member_of_a_crowd_gets_their_own_answers_and_the_chain_stays_whole() {
    let world = World::with(&[("VEN_SEND_PER_DAY", "45")]).await;
    let replica = world.replica(&[]).await;
    let mut payers = Vec::new();
    for _ in 0..40 {
        payers.push(world.member().await);
    }

    // Member n can afford 45 / n sends of n Ven. Each tries three, and each of those at both replicas.
    let attempts = (1..).zip(&payers).map(async |(amount, here)| {
        let there = here.at(&replica);
        let twice = async |name| {
            let payment = payment(amount, name);
            let (first, second) = tokio::join!(here.send(&payment), there.send(&payment));
            assert_eq!(first.data().map(|it| &it["action_id"]), second.data().map(|it| &it["action_id"]));
            first.data().inspect(|receipt| assert_eq!(receipt["amount"], amount)).is_some()
        };
        let status = here.connection.call("hubid_set_status", json!({ "message": "Paying" }));
        let (sent, status) = tokio::join!(join_all(["a", "b", "c"].map(twice)), status);
        status.assert_ok();
        let sent = sent.into_iter().filter(|sent| *sent).count() as i64;
        assert_eq!(sent, (45 / amount).min(3), "of {amount} Ven");
        assert_eq!(here.remaining().await, 45 - sent * amount);
        sent * amount * 100
    });
    let expected: i64 = join_all(attempts).await.iter().sum();

    assert_eq!(world.moved().iter().sum::<i64>(), expected);
    assert_eq!(world.command(&["audit", "verify", "--json"]).await.assert_done().json()["records"], 40 * 7);
}
