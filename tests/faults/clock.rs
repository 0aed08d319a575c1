//! The system's clock is corrected backwards.

use std::time::Duration;

use hub_mcp::sandbox::Fault;

use crate::faults::rig::{ada, in_time, moved, operate, pay, read};
use crate::support::{Site, eventually, setup};

const HOUR: Duration = Duration::from_secs(60 * 60);

#[tokio::test]
async fn a_step_back_frees_no_ven_and_no_key() {
    let server = setup().set("VEN_SEND_PER_DAY", 2).start().await;
    let (setup, connection) = (&server.setup, Site::from(&server).connect(&ada(&server.setup)).await);
    pay(&connection, setup, "before-the-step").await.assert_ok();

    setup.clock.rewind(48 * HOUR);
    server.run_jobs().await;
    assert_eq!(pay(&connection, setup, "before-the-step").await.assert_ok()["replayed"], true);
    pay(&connection, setup, "after-the-step").await.assert_ok();
    pay(&connection, setup, "past-the-cap").await.assert_error("in 24 hours");
    assert_eq!(moved(setup), ["before-the-step", "after-the-step"]);
    operate(setup, &["audit", "verify"]).await;
}

#[tokio::test]
async fn a_step_back_during_a_send_does_not_shorten_the_day_that_it_counts_for() {
    let server = setup().set("VEN_SEND_PER_DAY", 1).start().await;
    let (setup, connection) = (&server.setup, Site::from(&server).connect(&ada(&server.setup)).await);
    let held = setup.sandbox.fault("POST /transactions", Fault::hold());
    let step = async {
        in_time("the send leaves", held.arrived(1)).await;
        setup.clock.rewind(30 * HOUR);
        held.release();
    };
    tokio::join!(pay(&connection, setup, "across-the-step"), step).0.assert_ok();

    setup.clock.advance(30 * HOUR);
    server.run_jobs().await;
    pay(&connection, setup, "past-the-cap").await.assert_error("in 24 hours");
}

#[tokio::test]
async fn a_step_back_revives_no_revoked_connection_and_ends_no_live_one() {
    let server = setup().start().await;
    let replica = server.setup.clone().start().await;
    let (site, who) = (Site::from(&server), ada(&server.setup));
    let (earlier, later, kept) = (site.connect(&who).await, site.connect(&who).await, site.connect(&who).await);
    let elsewhere = [&earlier, &later].map(|connection| connection.at(&Site::from(&replica)));
    assert!(elsewhere[0].is_live().await && elsewhere[1].is_live().await);

    earlier.client.revoke(&earlier.refresh_token).await;
    server.setup.clock.rewind(2 * HOUR);
    later.client.revoke(&later.refresh_token).await;

    for revoked in &elsewhere {
        eventually(async || !revoked.is_live().await).await;
        revoked.client.refresh(&revoked.refresh_token, &[]).await.assert_oauth_error(400, "invalid_grant");
    }
    read(&kept.refreshed().await).await.assert_ok();
}
