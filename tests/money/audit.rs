//! The audit chain.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::money::payer::payment;
use crate::support::World;

async fn export(world: &World, args: &[&str]) -> Vec<Value> {
    let lines = world.command(&[&["audit", "export"], args].concat()).await.assert_done().stdout.clone();
    lines.lines().map(|line| line.parse::<Value>().unwrap()["audit"].take()).collect()
}

/// With five records.
async fn start() -> World {
    let world = World::lasting(&[]).await;
    let ada = world.member().await;
    for name in ["a", "b", "c", "d", "e"] {
        ada.pays(&payment(1, name)).await;
    }
    world
}

#[tokio::test]
async fn every_outcome_adds_a_linked_record_that_gives_nothing_away() {
    let world = World::lasting(&[]).await;
    world.hide_transactions();
    let ada = world.member().await;
    ada.connection.call("hubid_set_status", json!({ "message": "Gone sailing" })).await.assert_ok();
    ada.pays(&payment(1, "tea")).await;
    ada.pays(&payment(1, "tea")).await;
    ada.send(&payment(101, "boat")).await.assert_error("Over the cap");
    world.lose(&ada, &payment(2, "cake"), true).await;
    ada.remaining().await;

    let records = export(&world, &[]).await;

    let told: Vec<_> = records.iter().map(|record| json!([record["seq"], record["tool"], record["outcome"]])).collect();
    let expected = json!([
        [1, "hubid_set_status", "done"],
        [2, "ven_send", "done"],
        [3, "ven_send", "replayed"],
        [4, "ven_send", "refused"],
        [5, "ven_send", "unknown"],
    ]);
    assert_eq!(json!(told), expected);
    assert!(records.windows(2).all(|pair| pair[1]["previous"] == pair[0]["digest"]));
    for record in &records {
        assert_eq!((record.as_object().unwrap().len(), &record["principal"]), (9, &records[0]["principal"]));
        for field in ["principal", "arguments", "result", "digest"] {
            assert_eq!(hex::decode(record[field].as_str().unwrap()).unwrap().len(), 32);
        }
    }
    assert_eq!(world.ledger().await[0]["audit_arguments"], records[1]["arguments"]);
    assert_eq!(export(&world, &["--after", "3"]).await, records[3..]);
}

#[tokio::test]
async fn the_same_write_has_other_digests_in_another_deployment() {
    let (one, other) = (export(&start().await, &[]).await, export(&start().await, &[]).await);
    for field in ["principal", "arguments", "result"] {
        assert_ne!(one[0][field], other[0][field]);
    }
}

#[tokio::test]
async fn parallel_writes_on_two_replicas_make_one_chain() {
    let world = World::lasting(&[]).await;
    let replica = world.replica(&[]).await;
    let payers = join_all([&world, &replica].repeat(3).into_iter().map(World::member)).await;

    join_all((0..36).map(async |n: usize| payers[n % 6].pays(&payment(1, &n.to_string())).await)).await;

    assert_eq!(world.command(&["audit", "verify", "--json"]).await.assert_done().json()["records"], 36);
}

#[tokio::test]
async fn verify_names_the_record_that_was_edited_removed_or_moved() {
    let world = start().await;
    world.sql("CREATE TABLE original AS SELECT * FROM audit").await;
    let swap = "UPDATE audit SET seq = -seq WHERE seq IN (2, 3); UPDATE audit SET seq = 5 + seq WHERE seq < 0";
    let edits = ["at = at + 1", "tool = 'ven_request'", "outcome = 'refused'"].map(String::from);
    let digests = ["principal", "arguments", "result", "previous"].map(|field| format!("{field} = digest"));
    let edits = edits.into_iter().chain(digests).chain(["digest = previous".into()]);
    let edits = edits.map(|edit| (format!("UPDATE audit SET {edit} WHERE seq = 3"), "record 3 has been edited"));
    let others = [
        ("DELETE FROM audit WHERE seq = 1", "record 1 has been removed"),
        ("DELETE FROM audit WHERE seq = 3", "record 3 has been removed"),
        ("DELETE FROM audit WHERE seq = 5", "record 5 has been removed"),
        (
            "DELETE FROM audit WHERE seq = 4; UPDATE audit SET seq = 4 WHERE seq = 5",
            "record 4 has been edited, or moved",
        ),
        (swap, "record 2 has been edited, or moved"),
    ];

    for (tampering, finding) in edits.chain(others.map(|(sql, finding)| (sql.into(), finding))) {
        world.sql(&tampering).await;
        world.command(&["audit", "verify"]).await.assert_failed(finding);
        world.sql("DELETE FROM audit; INSERT INTO audit SELECT * FROM original").await;
    }

    world.command(&["audit", "verify"]).await.assert_done();
}

#[tokio::test]
async fn a_digest_seen_earlier_shows_a_chain_that_was_put_back() {
    let world = start().await;
    let records = export(&world, &[]).await;
    let verify = async |place: usize| {
        world.command(&["audit", "verify", "--head", records[place]["digest"].as_str().unwrap()]).await
    };

    world.sql("DELETE FROM audit WHERE seq > 3; UPDATE heads SET seq = 3 WHERE name = 'audit'").await;

    verify(2).await.assert_done();
    verify(4).await.assert_failed("does not hold that digest");
}
