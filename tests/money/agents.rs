//! An agent sends only through Mandala.

use hub_mcp::sandbox::{Fault, Policy};
use serde_json::json;

use crate::money::payer::{AGENT_SEND, BRAM, Payer, UNKNOWN, payment, rekeyed, with};
use crate::support::{DAY, MINUTE, World};

/// Its owner holds sends above 50 Ven, and refuses those above 80.
async fn start() -> (World, Payer) {
    let world = World::lasting(&[]).await;
    let agent = world.connect(&world.sandbox.add_agent(Policy { hold_above: 5000, refuse_above: 8000 }), &[]).await;
    (world, agent)
}

#[tokio::test]
async fn an_agent_sends_and_requests_through_mandala_with_its_actions_id_for_a_key() {
    let (world, pip) = start().await;

    let send =
        async |amount, key: &str| pip.send(&with(&payment(amount, key), json!({ "idempotency_key": key }))).await;
    let request = json!({ "from_user_id": BRAM, "amount": 3.25, "message": "Tea", "idempotency_key": "rent-2027-01" });
    let results = [
        send(1, "rent-2027-01").await,
        send(2, "clé\r\nde Pip").await,
        pip.connection.call("ven_request", request).await,
    ];

    let requests = [AGENT_SEND, "POST /mandala/request"].map(|route| world.sandbox.requests(route)).concat();
    let keys: Vec<_> = requests.iter().map(|request| json!(request.headers["idempotency-key"])).collect();
    assert_eq!(keys, results.map(|result| result.assert_ok()["action_id"].take()));
    assert_eq!(requests[2].json["amount"], 3.25);
    assert_eq!((world.moved(), world.sandbox.violations()), (vec![100, 200], vec![]));
}

#[tokio::test]
async fn a_send_that_waits_for_the_owner_counts_for_24_hours_and_is_not_sent_again() {
    let (world, pip) = start().await;
    let lantern = payment(60, "lantern");

    let pending = pip.send(&lantern).await.assert_written();
    assert_eq!(pending["status"], "pending_approval");
    assert!(pending["approval_id"].is_u64() && pending.get("approval_url").is_none());

    world.clock.advance(DAY - 5 * MINUTE);
    assert_eq!(pip.send(&lantern).await.assert_written(), with(&pending, json!({ "replayed": true })));
    pip.send(&rekeyed(&lantern, "1")).await.assert_error("status: awaiting_owner");
    assert_eq!(pip.remaining().await, 440);
    world.clock.advance(5 * MINUTE);
    assert_eq!(pip.remaining().await, 500);
    assert_eq!((world.sandbox.requests(AGENT_SEND).len(), world.moved()), (1, vec![]));
}

#[tokio::test]
async fn each_of_mandalas_replies_has_its_outcome() {
    let (world, pip) = start().await;
    let answer = async |amount: u8, fault| {
        world.sandbox.fault(AGENT_SEND, fault);
        pip.send(&payment(amount, &amount.to_string())).await
    };
    let replay_of = |amount| {
        Fault::reply(200, json!({ "status": "success", "data": { "amount": amount } }))
            .header("idempotent-replayed", "true")
    };

    pip.send(&payment(81, "large")).await.assert_error("policy does not allow");
    let bare = answer(1, Fault::reply(202, json!({ "status": "pending_approval", "approval_id": "31" }))).await;
    assert_eq!(bare.assert_ok()["approval_id"], 31);
    assert_eq!(answer(2, Fault::reply(200, json!({ "transaction_id": 9 }))).await.assert_ok()["status"], "sent");
    answer(3, Fault::error(409, "Still running")).await.assert_error(UNKNOWN);
    assert_eq!(answer(4, replay_of(4)).await.assert_ok()["replayed"], true);
    // Mandala remembers the key from another send, so nothing says that this one was made.
    answer(5, replay_of(4)).await.assert_error(UNKNOWN);

    assert_eq!(pip.remaining().await, 485);
}

#[tokio::test]
async fn an_agent_is_never_held_by_the_members_threshold() {
    let world = World::lasting(&[("VEN_APPROVAL_ABOVE", "1")]).await;
    let pip = world.connect(&world.sandbox.add_agent(Policy::UNLIMITED), &[]).await;

    pip.pays(&payment(100, "a")).await;

    pip.send(&payment(101, "b")).await.assert_error("Over the cap");
}
