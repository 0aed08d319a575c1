//! Keeping a HubID JWT alive.

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use serde_json::json;

use crate::support::{Connection, DAY, HOUR, MINUTE, Outcome, SECOND, setup};
use crate::tools::seat::*;

const RENEW: &str = "PUT /token";
const EXCHANGE: &str = "POST /mandala/key/token";

async fn read(connection: &Connection) -> Outcome {
    connection.call("hubs_list", json!({})).await
}

#[track_caller]
fn assert_challenged(Outcome(reply): Outcome) {
    assert_eq!(reply.status, 401);
    assert!(reply.header("www-authenticate").unwrap().contains("invalid_token"));
}

#[tokio::test]
async fn a_members_jwt_is_renewed_five_minutes_early_and_once_however_many_wait() {
    let seat = Seat::start().await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    seat.clock.advance(DAY - 10 * MINUTE);
    read(&seat.ada).await.assert_ok();
    assert_eq!(seat.count(RENEW), 0);

    seat.clock.advance(6 * MINUTE);
    let outcomes = join_all([&seat.ada, &elsewhere].repeat(6).into_iter().map(read)).await;

    outcomes.iter().for_each(|outcome| drop(outcome.assert_ok()));
    eventually(async || seat.world.count("connections WHERE credential_version = 1").await == 1).await;
    read(&elsewhere).await.assert_ok();
    assert_eq!((seat.count(RENEW), seat.sandbox.violations()), (1, vec![]));
}

#[tokio::test]
async fn a_replica_whose_jwt_another_has_voided_takes_the_stored_one() {
    let seat = Seat::start().await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    read(&elsewhere).await.assert_ok();

    seat.sandbox.expire_jwts(ADA);
    read(&seat.ada).await.assert_ok();
    read(&elsewhere).await.assert_ok();

    assert_eq!(seat.count(RENEW), 1);
}

#[tokio::test]
async fn an_agents_key_is_exchanged_again_after_50_minutes() {
    let seat = Seat::start().await;
    let pip = seat.connect("pip", "").await;
    for (minutes, exchanges) in [(45, 1), (5, 2)] {
        seat.clock.advance(minutes * MINUTE);
        read(&pip).await.assert_ok();
        let renewed = format!("connections WHERE principal = 'agent' AND credential_version = {}", exchanges - 1);
        eventually(async || seat.world.count(&renewed).await == 1).await;
        assert_eq!(seat.count(EXCHANGE), exchanges);
    }
}

#[tokio::test]
async fn the_connection_ends_when_an_agents_key_is_revoked() {
    let seat = Seat::start().await;
    let pip = seat.connect("pip", "").await;
    read(&pip).await.assert_ok();

    seat.sandbox.revoke(seat.sandbox.person("pip").unwrap().id);

    assert_challenged(read(&pip).await);
    assert!(!pip.is_live().await);
}

#[tokio::test]
async fn a_refused_jwt_is_renewed_and_the_call_repeated_once_only() {
    let seat = Seat::start().await;
    let refusals = [
        Fault::reply(401, ""),
        Fault::reply(200, json!({ "error": "token_invalid" })),
        Fault::reply(403, json!({ "status": "error", "errors": "Too old", "error_code": "token_stale" })),
    ];
    for refusal in refusals {
        seat.call_with(refusal, "hubs_list", json!({})).await.assert_ok();
    }
    assert_eq!((seat.count(RENEW), seat.count("GET /user/hubs")), (3, 6));

    seat.sandbox.fault("GET /user/hubs", Fault::reply(401, "").always());
    assert_challenged(read(&seat.ada).await);
    assert_eq!((seat.count(RENEW), seat.count("GET /user/hubs")), (4, 8));
    assert!(seat.ada.is_live().await);
}

#[tokio::test]
async fn the_connection_ends_when_hubid_stops_renewing() {
    let seat = Seat::start().await;
    seat.clock.advance(14 * DAY + MINUTE);

    assert_challenged(read(&seat.ada).await);

    seat.ada.client.refresh(&seat.ada.refresh_token, &[]).await.assert_oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_renewal_that_fails_otherwise_logs_nobody_out() {
    let seat = Seat::start().await;
    seat.clock.advance(DAY - 4 * MINUTE);
    let early = seat.sandbox.fault(RENEW, Fault::unavailable().always());
    read(&seat.ada).await.assert_ok();
    early.arrived(1).await;
    eventually(async || seat.world.count("connections WHERE renewing_until = 0").await == 1).await;

    seat.clock.advance(HOUR);
    // The early renewal ends a moment after its lease. This call waits for it, so each later one has its own.
    read(&seat.ada).await.assert_error("try again");
    early.release();
    for (fault, words) in [
        (Fault::drop_connection(), "try again"),
        (Fault::reply(403, "<html>Blocked</html>"), "try again"),
        (Fault::reply(401, "<html>Blocked</html>"), "try again"),
        (Fault::reply(403, json!({ "message": "Forbidden" })), "try again"),
        (Fault::reply(200, json!({ "status": "error", "errors": ["Database is busy"] })), "try again"),
        (Fault::error(404, "Not Found"), "try again"),
        (success(json!([])), "try again"),
        (Fault::error(401, "Wrong public api key"), "operator"),
    ] {
        seat.sandbox.fault(RENEW, fault);
        read(&seat.ada).await.assert_error(words);
    }

    read(&seat.ada).await.assert_ok();
}

#[tokio::test]
async fn a_renewal_that_is_refused_in_hubids_own_words_ends_the_connection() {
    let seat = Seat::start().await;
    for (status, words) in [(401, "Unauthorized"), (400, "token_blacklisted"), (404, "user_not_found")] {
        let ada = seat.connect("ada", "").await;
        seat.sandbox.expire_jwts(ADA);
        seat.sandbox.fault(RENEW, Fault::reply(status, json!({ "error": words })));

        assert_challenged(read(&ada).await);
        assert!(!ada.is_live().await, "{words}");
    }
}

#[tokio::test]
async fn after_14_days_any_failure_to_renew_an_expired_jwt_ends_the_connection_unless_our_key_is_at_fault() {
    let seat = Seat::start().await;
    let faults = [Fault::error(404, "Not Found"), Fault::reply(405, ""), Fault::unavailable(), success(json!([]))];
    let connections = join_all(faults.iter().map(|_| seat.connect("ada", ""))).await;
    seat.clock.advance(14 * DAY - HOUR);
    read(&seat.ada).await.assert_ok();
    seat.clock.advance(2 * HOUR);

    seat.sandbox.fault(RENEW, Fault::error(401, "Wrong public api key"));
    read(&connections[0]).await.assert_error("operator");
    for (connection, fault) in connections.iter().zip(faults) {
        seat.sandbox.fault(RENEW, fault);
        assert_challenged(read(connection).await);
        assert!(!connection.is_live().await);
    }

    // This one's JWT was renewed in time, and has not expired.
    seat.clock.advance(DAY - 2 * HOUR - 4 * MINUTE);
    let failure = seat.sandbox.fault(RENEW, Fault::unavailable());
    read(&seat.ada).await.assert_ok();
    failure.arrived(1).await;
    eventually(async || seat.world.count("connections WHERE ended_at IS NULL AND renewing_until = 0").await == 1).await;
    read(&seat.ada).await.assert_ok();
}

#[tokio::test]
async fn calls_use_a_good_jwt_while_its_renewal_hangs() {
    let seat = Seat::of(setup().set("UPSTREAM_TIMEOUT_SECONDS", 600)).await;
    let (_replica, elsewhere) = seat.replica(&[]).await;
    seat.clock.advance(DAY - 4 * MINUTE);
    let held = seat.sandbox.fault(RENEW, Fault::hold());

    read(&seat.ada).await.assert_ok();
    held.arrived(1).await;
    read(&seat.ada).await.assert_ok();
    read(&elsewhere).await.assert_ok();

    held.release();
}

#[tokio::test]
async fn a_renewal_outlasts_the_call_that_began_it_and_keeps_its_lease() {
    // Ada signs in with the usual time-out, which a slow machine does not overrun.
    let seat = Seat::start().await;
    let impatient = [("UPSTREAM_TIMEOUT_SECONDS", "2")];
    let (_replica, ada) = seat.replica(&impatient).await;
    let (_other, elsewhere) = seat.replica(&impatient).await;
    seat.clock.advance(DAY);
    let held = seat.sandbox.fault(RENEW, Fault::hold().after_effect());

    read(&ada).await.assert_error("try again");
    seat.clock.advance(2 * MINUTE);
    let leased = format!("connections WHERE renewing_until > {}", seat.clock.now().millis());
    eventually(async || seat.world.count(&leased).await == 1).await;
    read(&elsewhere).await.assert_error("try again");
    held.release();

    for connection in [&ada, &elsewhere] {
        eventually(async || read(connection).await.data().is_some()).await;
    }
    assert_eq!(seat.count(RENEW), 1);
}

#[tokio::test]
async fn a_renewal_that_is_under_way_at_shutdown_is_stored() {
    let Seat { world, ada } = Seat::start().await;
    world.wait(DAY - 4 * MINUTE);
    let sandbox = world.sandbox.clone();
    let slow = sandbox.fault(RENEW, Fault::delay(2 * SECOND).after_effect());
    read(&ada).await;
    slow.arrived(1).await;

    let world = world.restart().await;

    read(&ada.at(&world.site)).await.assert_ok();
    assert_eq!(sandbox.requests(RENEW).len(), 1);
}

#[tokio::test]
async fn a_renewal_that_gets_429_is_not_repeated_until_hubid_allows() {
    let seat = Seat::start().await;
    seat.clock.advance(DAY);
    seat.sandbox.fault(RENEW, Fault::error(429, "Too Many Attempts.").header("retry-after", "600"));

    for _ in 0..3 {
        read(&seat.ada).await.assert_error("Rate limit");
        seat.clock.advance(3 * MINUTE);
    }
    assert_eq!(seat.count(RENEW), 1);

    seat.clock.advance(MINUTE);
    read(&seat.ada).await.assert_ok();
}

#[tokio::test]
async fn a_renewal_never_brings_a_revoked_connection_back() {
    let seat = Seat::start().await;
    let held = seat.sandbox.fault(RENEW, Fault::hold());
    seat.sandbox.expire_jwts(ADA);

    tokio::join!(read(&seat.ada), async {
        held.arrived(1).await;
        seat.ada.client.revoke(&seat.ada.refresh_token).await;
        held.release();
    });

    assert_challenged(read(&seat.ada).await);
}

#[tokio::test]
async fn a_batch_whose_connection_has_ended_gets_the_challenge() {
    let seat = Seat::start().await;
    seat.sandbox.revoke(ADA);
    let batch = json!([message("tools/call", json!({ "name": "hubs_list" }))]);
    assert_eq!(crate::support::Reply::to(seat.ada.post(&batch)).await.status, 401);
}
