//! The clients that an operator makes, and their Argon2 secrets.

use futures_util::future::join_all;

use crate::oauth::steps::{Consent, authorize};
use crate::support::{Client, Reply, World, run};

#[tokio::test]
async fn an_operators_client_is_shown_by_its_name_and_is_free_of_the_allowed_list() {
    let world = World::with(&[("ALLOWED_REDIRECT_URIS", "https://app.example/back")]).await;
    let confidential = world.operator_client("reports", &[]).await;
    let public = world.operator_client("kiosk", &["--public"]).await;
    assert!(confidential.secret.is_some() && public.secret.is_none());
    assert_eq!(world.count("clients WHERE secret_hash LIKE '$argon2id$%'").await, 1);
    for client in [confidential, public] {
        authorize(&client, &[]).await.assert_page(200, "Nightly reports wants to use");
        assert!(client.connect(&world.ada, &[]).await.is_live().await);
    }
}

#[tokio::test]
async fn basic_credentials_are_form_decoded() {
    let world = World::start().await;
    let client = world.operator_client("a+b:c", &[]).await;
    let request = world.site.form("/revoke", &[("token", "unknown")]).basic_auth("a%2Bb%3Ac", client.secret);
    assert_eq!(Reply::to(request).await.status, 200);
}

#[tokio::test]
async fn a_burst_of_the_right_secret_is_all_served_while_wrong_ones_are_checked() {
    let world = World::start().await;
    let client = world.operator_client("reports", &[]).await;
    let guessers: Vec<_> = (0..8).map(|n| Client { secret: Some(format!("wrong {n}")), ..client.clone() }).collect();
    let (wrong, right) = tokio::join!(
        join_all(guessers.iter().map(|guesser| guesser.revoke("unknown"))),
        join_all((0..100).map(|_| client.revoke("unknown"))),
    );
    wrong.iter().for_each(|reply| reply.assert_oauth_error(401, "invalid_client"));
    assert!(right.iter().all(|reply| reply.status == 200));
}

#[tokio::test]
async fn a_client_made_anew_under_an_old_id_inherits_nothing() {
    let world = World::start().await;
    let old = world.operator_client("reports", &[]).await;
    let ada = old.connect(&world.ada, &[]).await;
    let mut undecided = Consent::open(&old, world.site.browser()).await;

    run(&world.server.setup, &["clients", "delete", "reports"]).await.assert_done();
    let new = world.operator_client("reports", &[]).await;
    assert!(!ada.is_live().await);
    old.revoke("unknown").await.assert_oauth_error(401, "invalid_client");
    new.refresh(&ada.refresh_token, &[]).await.assert_invalid_grant();
    let over = undecided.allow_as(&world.pip).await;
    undecided.browser.follow(over).await.assert_page(400, "This sign-in is over");
}
