//! What one address may do in a minute.

use futures_util::future::join_all;
use serde_json::json;

use crate::oauth::steps::{authorize, filled};
use crate::support::{Client, Form, REDIRECT_URI, Reply, Site, World};

const THREE: (&str, &str) = ("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "3");

async fn register_from(site: &Site, forwarded_for: &str) -> Reply {
    let request = site.json("/register", &json!({ "redirect_uris": [REDIRECT_URI] }));
    Reply::to(request.header("x-forwarded-for", forwarded_for)).await
}

#[tokio::test]
async fn registrations_are_counted_across_replicas_and_a_forged_address_changes_nothing() {
    let world = World::with(&[THREE]).await;
    let other = world.replica(&[]).await;
    world.next_minute();
    for (site, forged) in [(&world.site, "192.0.2.1"), (&other.site, "192.0.2.2"), (&world.site, "192.0.2.3")] {
        assert_eq!(register_from(site, forged).await.status, 201);
    }
    register_from(&other.site, "192.0.2.4").await.assert_limited();

    world.next_minute();
    let burst = join_all((0..12).map(|n| register_from([&world.site, &other.site][n % 2], ""))).await;
    assert!(burst.iter().all(|reply| matches!(reply.status, 201 | 429)));
    assert!(burst.iter().filter(|reply| reply.status == 201).count() <= 3);

    world.next_minute();
    assert_eq!(register_from(&other.site, "").await.status, 201);
}

#[tokio::test]
async fn behind_a_trusted_proxy_the_last_outside_hop_counts_and_ipv6_by_its_network() {
    let proxies = ("TRUSTED_PROXIES", "127.0.0.1 10.0.0.0/8");
    let world = World::with(&[("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "1"), proxies]).await;
    world.next_minute();
    for (forwarded_for, status) in [
        ("192.0.2.1", 201),
        ("192.0.2.9, 192.0.2.1, 10.1.1.1", 429),
        ("192.0.2.1:4000", 429),
        ("::ffff:192.0.2.1", 429),
        ("192.0.2.1, 192.0.2.2", 201),
        ("2001:db8:0:1::1", 201),
        ("2001:db8:0:1:ffff::2", 429),
        ("2001:db8:0:2::1", 201),
    ] {
        assert_eq!(register_from(&world.site, forwarded_for).await.status, status, "{forwarded_for}");
    }
}

#[tokio::test]
async fn sign_ins_begun_are_limited_apart_from_refreshes() {
    let world = World::with(&[THREE]).await;
    world.next_minute();
    let mut ada = world.site.connect(&world.ada).await;
    assert_eq!(authorize(&ada.client, &[]).await.status, 200);
    assert_eq!(world.site.browser().open("/connections", &world.pip).await.status, 200);
    authorize(&ada.client, &[]).await.assert_limited();
    for _ in 0..3 {
        ada = ada.refreshed().await;
    }
    assert!(ada.is_live().await);
}

#[tokio::test]
async fn wrong_agent_keys_are_limited_on_both_forms_together_and_empty_ones_are_not_counted() {
    let world = World::with(&[THREE]).await;
    world.next_minute();
    let mut consent = world.consent().await;
    let sign_in = Form::on(&consent.browser.get("/connections").await, "/sign-in");
    let key = |key| [("decision", "agent"), ("agent_key", key)];
    for _ in 0..4 {
        consent.post(&key(" ")).await.assert_page(200, "Nothing is allowed yet");
        consent.browser.press(&filled(&sign_in, &key(""))).await.assert_page(400, "Paste the agent's key");
    }
    for form in [&consent.form, &sign_in, &consent.form] {
        consent.browser.press(&filled(form, &key("magk_wrong"))).await.assert_page(400, "was not accepted");
    }
    consent.allow_as(&world.pip).await.assert_limited();

    world.next_minute();
    let back = consent.allow_as(&world.pip).await;
    assert_eq!(consent.exchange(&back).await.status, 200);
}

#[tokio::test]
async fn wrong_secrets_are_limited_for_their_own_client_and_never_lock_out_the_right_one() {
    let world = World::with(&[THREE]).await;
    let metadata = json!({ "redirect_uris": [REDIRECT_URI], "token_endpoint_auth_method": "client_secret_post" });
    let clients = [world.operator_client("reports", &[]).await, Client::register_with(&world.site, metadata).await];
    world.next_minute();
    for client in clients {
        let guesser = Client { secret: Some("wrong".into()), ..client.clone() };
        assert_eq!(client.revoke("token").await.status, 200);
        for _ in 0..3 {
            guesser.revoke("token").await.assert_oauth_error(401, "invalid_client");
        }
        guesser.revoke("token").await.assert_limited();
        assert_eq!(client.revoke("token").await.status, 200);
    }
}
