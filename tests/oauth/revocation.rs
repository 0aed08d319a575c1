//! `/revoke`.

use crate::support::{Reply, World};

#[track_caller]
fn assert_says_nothing(reply: Reply) {
    assert_eq!((reply.status, reply.text.as_str()), (200, ""));
}

#[tokio::test]
async fn an_access_token_is_revoked_alone() {
    let world = World::start().await;
    let first = world.site.connect(&world.ada).await;
    let second = first.refreshed().await;
    assert!(first.is_live().await);
    let misleading = [("token", first.access_token.as_str()), ("token_type_hint", "refresh_token")];
    assert_says_nothing(first.client.post("/revoke", &misleading).await);
    assert!(!first.is_live().await);
    assert!(second.is_live().await && second.refreshed().await.is_live().await);
}

#[tokio::test]
async fn a_refresh_token_ends_its_connection_and_no_grace_brings_it_back() {
    let world = World::start().await;
    let first = world.site.connect(&world.ada).await;
    let (second, other) = (first.refreshed().await, first.client.connect(&world.ada, &[]).await);
    assert!(second.is_live().await);
    assert_says_nothing(first.client.revoke(&second.refresh_token).await);
    for dead in [first, second] {
        assert!(!dead.is_live().await);
        dead.client.refresh(&dead.refresh_token, &[]).await.assert_invalid_grant();
    }
    assert!(other.is_live().await);
}

#[tokio::test]
async fn a_refresh_that_races_a_revocation_leaves_no_working_token() {
    let world = World::start().await;
    let client = world.client().await;
    for _ in 0..5 {
        let mut pip = client.connect(&world.pip, &[]).await;
        let (refresh, revoke) =
            tokio::join!(client.refresh(&pip.refresh_token, &[]), client.revoke(&pip.refresh_token));
        assert_says_nothing(revoke);
        match refresh.json["access_token"].as_str() {
            Some(token) => pip.access_token = token.into(),
            None => refresh.assert_invalid_grant(),
        }
        assert!(!pip.is_live().await);
    }
}

#[tokio::test]
async fn another_clients_token_is_answered_like_an_unknown_one_and_left_alone() {
    let world = World::start().await;
    let (ada, stranger) = (world.site.connect(&world.ada).await, world.client().await);
    for token in [&ada.access_token, &ada.refresh_token, "unknown"] {
        assert_says_nothing(stranger.revoke(token).await);
    }
    stranger.revoke("").await.assert_oauth_error(400, "invalid_request");
    assert!(ada.is_live().await && ada.refreshed().await.is_live().await);
}
