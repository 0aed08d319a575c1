//! What a key promises, for every write that takes one.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use crate::money::payer::{BRAM, MEMBER_SEND, UNKNOWN, payment, with};
use crate::support::{Connection, DAY, MINUTE, Outcome, World};

struct Write {
    tool: &'static str,
    route: &'static str,
    arguments: Value,
    /// Makes it another action.
    change: Value,
}

impl Write {
    async fn by(&self, connection: &Connection) -> Outcome {
        connection.call(self.tool, self.arguments.clone()).await
    }

    #[track_caller]
    fn assert_left(&self, world: &World, times: usize) {
        assert_eq!(world.sandbox.requests(self.route).len(), times, "{}", self.tool);
    }
}

/// All have the same key, which belongs to each tool separately.
fn keyed_writes() -> [Write; 7] {
    let write = |tool, route, arguments, change| Write {
        tool,
        route,
        arguments: with(&arguments, json!({ "idempotency_key": "the one key" })),
        change,
    };
    let event = json!({
        "hub_id": 11, "title": "Knots", "description": "Bring rope.", "address": "The quay",
        "start_date": "2031-05-01", "start_time": "10:00", "end_date": "2031-05-01", "end_time": "12:00",
    });
    let (message, content) = (json!({ "message": "Other" }), json!({ "content": "Other" }));
    [
        write(
            "hubs_post_discussion",
            "POST /wall/group/11/add",
            json!({ "hub_id": 11, "message": "Hi" }),
            message.clone(),
        ),
        write("hubs_create_event", "POST /events/new/v2", event, json!({ "share": true })),
        write(
            "messages_send",
            "POST /messages/thread",
            json!({ "recipients": [BRAM], "content": "Hi" }),
            content.clone(),
        ),
        write("messages_reply", "PUT /messages/thread/71", json!({ "thread_id": 71, "content": "Hi" }), content),
        write(
            "ven_request",
            "POST /v2/transactions/request",
            json!({ "from_user_id": BRAM, "amount": 3, "message": "Tea" }),
            message,
        ),
        write("ven_send", MEMBER_SEND, payment(3, "tea"), json!({ "amount": 3.01 })),
        write(
            "ven_create_purchase_order",
            "POST /v1/orders",
            json!({ "ven_amount": 200, "currency": "USD" }),
            json!({ "currency": "EUR" }),
        ),
    ]
}

async fn start() -> (World, Connection) {
    let world = World::lasting(&[]).await;
    let ada = world.site.connect(&world.sandbox.person("ada").unwrap()).await;
    (world, ada)
}

#[tokio::test]
async fn a_key_replays_its_result_on_any_connection_and_replica_while_its_action_is_kept() {
    let world = World::lasting(&[("RETENTION_DAYS", "3")]).await;
    let elsewhere = world.replica(&[]).await;
    let (ada, ada_elsewhere) = (world.site.connect(&world.ada).await, elsewhere.site.connect(&world.ada).await);
    let mut firsts = Vec::new();
    for write in keyed_writes() {
        firsts.push(write.by(&ada).await.assert_written());
    }

    world.clock.advance(3 * DAY - 5 * MINUTE);
    world.server.run_jobs().await;
    for (write, first) in keyed_writes().iter().zip(firsts) {
        assert_eq!(first.get("replayed"), None);
        assert_eq!(write.by(&ada_elsewhere).await.assert_written(), with(&first, json!({ "replayed": true })));
        write.assert_left(&world, 1);
    }

    world.clock.advance(6 * MINUTE);
    world.server.run_jobs().await;
    for write in keyed_writes() {
        let is_kept = write.tool == "ven_send";
        assert_eq!(write.by(&ada).await.assert_ok().get("replayed").is_some(), is_kept);
        write.assert_left(&world, if is_kept { 1 } else { 2 });
    }
}

#[tokio::test]
async fn a_monthly_key_pays_once_and_its_replay_says_when_and_what_to_do() {
    let world = World::lasting(&[]).await;
    let (ada, rent) = (world.member().await, payment(45, "rent-2027-01"));
    let first = ada.send(&rent).await.assert_ok();
    let paid_at = world.ledger().await[0]["created_at"].take();

    world.clock.advance(400 * DAY);
    world.server.run_jobs().await;
    let replay = world.connect(&ada.who, &[]).await.send(&rent).await.assert_ok();

    assert_eq!((&replay["action_id"], &replay["first_called_at"]), (&first["action_id"], &paid_at));
    assert!(
        replay["note"].as_str().unwrap().contains("No Ven moved now: a further payment needs a new idempotency_key")
    );
    assert_eq!(world.moved(), [4500]);
}

#[tokio::test]
async fn a_key_is_bound_to_its_arguments() {
    let (world, ada) = start().await;
    for write in keyed_writes() {
        write.by(&ada).await.assert_ok();
        let other = ada.call(write.tool, with(&write.arguments, write.change.clone())).await;
        other.assert_error("a new action needs a new key");
        write.assert_left(&world, 1);
    }
}

#[tokio::test]
async fn parallel_duplicates_wait_for_the_first_call() {
    let (world, ada) = start().await;
    let replica = world.replica(&[]).await;
    let callers = [ada.at(&replica.site), ada.at(&replica.site), ada.clone(), ada];

    for write in keyed_writes() {
        let (held, before) = (world.sandbox.fault(write.route, Fault::hold()), world.audited().await.len());
        let (outcomes, ()) = tokio::join!(join_all(callers.iter().map(|caller| write.by(caller))), async {
            world.until_audited(before + 3).await;
            held.release();
        });

        let results: Vec<_> = outcomes.iter().map(Outcome::assert_written).collect();
        let first = results.iter().find(|result| result.get("replayed").is_none()).unwrap();
        let replay = with(first, json!({ "replayed": true }));
        assert_eq!(results.iter().filter(|result| **result == replay).count(), 3, "{results:?}");
        write.assert_left(&world, 1);
    }
}

#[tokio::test]
async fn a_refusal_frees_the_key() {
    let (world, ada) = start().await;
    for write in keyed_writes() {
        world.sandbox.fault(write.route, Fault::error(422, "Not today"));
        write.by(&ada).await.assert_error("Not today");
        assert_eq!(write.by(&ada).await.assert_ok().get("replayed"), None);
        write.assert_left(&world, 2);
    }
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_is_never_made_again() {
    let (world, ada) = start().await;
    world.hide_transactions();
    for write in keyed_writes() {
        world.sandbox.fault(write.route, Fault::drop_connection().after_effect());
        write.by(&ada).await.assert_error(UNKNOWN);
    }

    let world = world.restart().await;
    world.clock.advance(5 * DAY);
    world.server.run_jobs().await;

    for write in keyed_writes() {
        write.by(&ada.at(&world.site)).await.assert_error(UNKNOWN);
        write.assert_left(&world, 1);
    }
}

#[tokio::test]
async fn a_key_is_one_hubids_alone() {
    let world = World::lasting(&[]).await;
    for payer in [world.member().await, world.member().await] {
        assert_eq!(payer.pays(&payment(5, "shared")).await.get("replayed"), None);
    }
    assert_eq!(world.moved(), [500, 500]);
}

#[tokio::test]
async fn the_same_arguments_in_another_spelling_are_a_replay() {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    ada.pays(&payment(5, "a")).await;

    let respelt = json!({ "amount": "5.00", "to_user_id": "102", "to_email": null, "repeat": false });
    assert_eq!(ada.pays(&with(&payment(5, "a"), respelt)).await["replayed"], true);
    assert_eq!(world.moved(), [500]);
}

#[tokio::test]
async fn without_a_key_every_call_acts() {
    let (world, ada) = start().await;
    for _ in 0..2 {
        ada.call("messages_reply", json!({ "thread_id": 71, "content": "Hi" })).await.assert_ok();
    }
    assert_eq!(world.sandbox.requests("PUT /messages/thread/71").len(), 2);
}

#[tokio::test]
async fn a_repeat_whose_record_cannot_be_read_fails_no_other_write() {
    let world = World::lasting(&[]).await;
    let (ada, tea) = (world.member().await, payment(1, "tea"));
    ada.pays(&tea).await;
    world.sql("UPDATE actions SET sealed = (SELECT sealed FROM connections)").await;

    let repeat_and_pay = async |n: usize| {
        let other = payment(1, &n.to_string());
        let (repeat, _) = tokio::join!(ada.send(&tea), ada.pays(&other));
        assert!(repeat.data().is_none());
    };
    join_all((0..16).map(repeat_and_pay)).await;

    assert_eq!(world.moved().len(), 17);
}
