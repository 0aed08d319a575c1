//! What an operator does after putting a backup in place.

use crate::cli::process::{count, execute, send_to_bram};
use crate::support::{DAY, World, run};

#[tokio::test]
async fn what_waited_in_a_backup_is_cancelled_and_never_said_not_to_have_happened() {
    let world = World::lasting(&[("ASK_FIRST", "new")]).await;
    let ada = world.site.connect(&world.ada).await;
    for amount in [1, 2] {
        send_to_bram(&world.server.setup, &ada, amount, "tea").await.assert_ok();
    }
    world.sql("INSERT INTO allowed (id, hubid, kind, target, per_24h, added_at) VALUES ('a', 1, 'hub', 1, 0, 0)").await;
    let setup = world.server.stop().await;
    // One of the two has lapsed since the backup was taken.
    let earlier = 2 * DAY.as_millis();
    let age = format!("UPDATE actions SET created_at = created_at - {earlier}, ends_at = ends_at - {earlier}");
    execute(&setup, &format!("{age} WHERE amount = 100")).await;

    let report = run(&setup, &["database", "restored", "--json"]).await.assert_done().json();
    assert_eq!([&report["cancelled"], &report["allowed_removed"]], [2, 0]);
    for step in ["members erase", "grants revoke", "tools enable ven_send", "--empty-allowed-lists"] {
        assert!(report["to_do"].to_string().contains(step), "{step}");
    }

    assert_eq!(count(&setup, "disabled_tools WHERE name = 'ven_send'").await, 1);
    run(&setup, &["tools", "enable", "ven_send"]).await.assert_done();

    let world = World::of(setup).await;
    for amount in [1, 2] {
        let repeated = send_to_bram(&world.server.setup, &ada.at(&world.site), amount, "tea").await;
        repeated.assert_error("It may have gone through");
        assert!(!repeated.0.text.contains("No Ven moved"), "{}", repeated.0.text);
    }
    assert!(world.moved().is_empty());
    world.command(&["audit", "verify"]).await.assert_done();

    let report = world.command(&["database", "restored", "--empty-allowed-lists", "--json"]).await.json();
    assert_eq!([&report["cancelled"], &report["allowed_removed"]], [0, 1]);
}
