//! Decisions that meet on two replicas.

use futures_util::future::join_all;
use serde_json::json;

use super::fixture::{BRAM, choose, guarded, message};
use crate::support::Form;

#[tokio::test]
async fn whatever_races_to_decide_an_action_ends_it_once() {
    let (world, _) = guarded().await;
    let replica = world.replica(&[]).await;
    let mut browser = world.site.browser();
    for round in 0..12 {
        let app = world.site.connect(&world.ada).await;
        let held = app.is_held("messages_send", message(&[BRAM], &format!("Round {round}"))).await;
        let form = Form::on(&browser.open(held["approval_url"].as_str().unwrap(), &world.ada).await, "/approvals/");
        let press = async |(decision, place): (&str, &crate::support::World)| {
            let mut tab = browser.clone();
            tab.site = place.site.clone();
            tab.submit(&choose(form.clone(), decision)).await;
        };
        let mut presses = vec![("approve", &world), ("approve", &replica), ("deny", &replica), ("deny", &world)];
        presses.truncate(if round % 2 == 0 { 2 } else { 4 });
        let cancel = async {
            if round % 3 == 1 {
                app.at(&replica.site).call("actions_cancel", json!({ "action_id": held["action_id"] })).await;
            }
        };
        let revoke = async {
            if round % 4 == 2 {
                app.client.revoke(&app.refresh_token).await;
            }
        };
        tokio::join!(join_all(presses.into_iter().map(press)), cancel, revoke);
    }

    let audited = world.audited().await;
    let count = |outcomes: &[&str]| audited.iter().filter(|outcome| outcomes.contains(&outcome.as_str())).count();
    assert_eq!((count(&["awaiting_member"]), count(&["approved", "denied", "cancelled"])), (12, 12), "{audited:?}");
    assert_eq!(count(&["approved"]), count(&["done", "refused"]), "{audited:?}");
    assert!(count(&["done"]) >= 2 && count(&["done"]) == world.delivered().len(), "{audited:?}");
}

#[tokio::test]
async fn the_same_call_on_two_replicas_at_once_is_held_once() {
    let (world, ada) = guarded().await;
    let replica = world.replica(&[]).await;
    let callers = [ada.connection.clone(), ada.connection.at(&replica.site)];

    let held =
        join_all(callers.iter().cycle().take(8).map(|app| app.is_held("messages_send", message(&[BRAM], "Noon?"))))
            .await;

    assert!(held.iter().all(|one| one["action_id"] == held[0]["action_id"]));
    assert_eq!(world.count("actions").await, 1);
}
