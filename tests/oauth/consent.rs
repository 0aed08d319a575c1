//! The consent page and its form.

use hub_mcp::sandbox::{Fault, Sandbox};
use serde_json::json;

use crate::oauth::steps::{Consent, authorize, filled};
use crate::support::{Client, Form, MINUTE, Reply, World};

const AGENT: [(&str, &str); 2] = [("decision", "agent"), ("agent_key", Sandbox::AGENT_KEY)];

#[tokio::test]
async fn a_client_is_named_by_where_its_code_goes_and_its_own_name_is_only_a_claim() {
    let allowed =
        ("ALLOWED_REDIRECT_URIS", "https://claude.ai:* https://app.example:* https://b.example:* http://localhost:*");
    let world = World::with(&[allowed, ("CLIENT_NAMES", "app.example=The Example App")]).await;
    for (uri, name) in [
        ("https://claude.ai/back", "Claude"),
        ("https://app.example/back", "The Example App"),
        ("https://b.example/back", "b.example"),
        ("http://localhost/back", "An app on your computer"),
    ] {
        let metadata = json!({ "client_name": "<b>Your bank</b>", "redirect_uris": [uri] });
        let page = authorize(&Client::register_with(&world.site, metadata).await, &[]).await;
        page.assert_page(200, &format!("{name} wants to use"));
        page.assert_page(200, "not verified: <b>Your bank</b>");
        assert_eq!(page.words().contains("is your own computer"), uri.contains("localhost"));
    }
}

#[tokio::test]
async fn what_is_granted_is_what_was_offered_and_ticked_and_sending_starts_unticked() {
    let world = World::with(&[("DEFAULT_SCOPES", "hubs:read ven:read ven:send")]).await;
    let mut consent = world.consent().await;
    assert_eq!(consent.form.values("scope"), ["hubs:read", "ven:read"]);
    consent.form = consent.form.set_all("scope", &["ven:read", "messages:send"]);
    let back = consent.allow_as(&world.ada).await;
    assert_eq!(consent.exchange(&back).await.json["scope"], "ven:read");
}

#[tokio::test]
async fn a_request_is_over_once_denied_or_after_fifteen_minutes() {
    let world = World::start().await;
    let (mut denied, mut slow, mut late) = (world.consent().await, world.consent().await, world.consent().await);
    for _ in 0..2 {
        denied.post(&[("decision", "deny")]).await.assert_sent_back("access_denied");
    }
    denied.post(&AGENT).await.assert_page(400, "This sign-in is over");

    world.wait(14 * MINUTE);
    let back = slow.post(&AGENT).await;
    world.wait(2 * MINUTE);
    world.server.run_jobs().await;
    late.post(&AGENT).await.assert_page(400, "This sign-in is over");
    assert_eq!(slow.exchange(&back).await.status, 200);
}

#[tokio::test]
async fn a_double_click_makes_one_connection_whichever_answer_the_browser_follows() {
    let world = World::start().await;
    for who in [&world.ada, &world.pip] {
        let mut consent = world.consent().await;
        let mut again = consent.clone();
        let (first, second) = tokio::join!(consent.allow_as(who), again.allow_as(who));
        assert_eq!(first.header("location"), second.header("location"));
        assert_eq!(consent.exchange(&first).await.status, 200);
        assert_eq!(world.count(&format!("connections WHERE hubid = {}", who.id)).await, 1);
        consent.post(&AGENT).await.assert_page(400, "This sign-in is over");
    }
}

#[tokio::test]
async fn two_tabs_opened_at_once_can_both_finish() {
    let world = World::start().await;
    let (mut one, mut other) = (world.consent().await, world.consent().await);
    one.browser.cookies.extend(other.browser.cookies.clone());
    other.browser = one.browser.clone();
    for mut tab in [other, one] {
        let back = tab.allow_as(&world.ada).await;
        assert_eq!(tab.exchange(&back).await.status, 200);
    }
}

#[tokio::test]
async fn a_slip_shows_the_form_again_with_the_choices_kept_and_never_the_key() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    consent.form = filled(&consent.form, &[AGENT[0], AGENT[1], ("scope", "ven:send"), ("per_24h", "40")]);
    world.server.setup.sandbox.fault("POST /mandala/key/token", Fault::unavailable());
    for (slip, status, words) in [
        (("per_send", ""), 503, "HubID is not answering"),
        (("agent_key", "magk_sandbox_wrong"), 400, "was not accepted"),
        (("agent_key", ""), 200, "Nothing is allowed yet"),
        (("decision", "member"), 200, "Which did you mean?"),
        (("per_send", "100.01"), 400, "allows at most 100 Ven"),
        (("per_send", "1,000"), 400, "thousands or decimals"),
        (("per_send", "-5"), 400, "must not be negative"),
        (("per_send", "\"><b>"), 400, "must be an amount"),
        (("approve_above", &"9".repeat(40)), 400, "is too large"),
    ] {
        let page = consent.post(&[slip]).await;
        page.assert_page(status, words);
        let shown = Form::on(&page, "/consent");
        assert_eq!((shown.values("scope"), shown.values("per_24h")), (vec!["ven:send"], vec!["40"]));
        assert!(["agent_key", "decision"].contains(&slip.0) || shown.values(slip.0) == [slip.1]);
        assert!(!page.text.contains("magk_sandbox"));
    }
    consent.post(&[("scope", "")]).await.assert_page(400, "Tick at least one");

    let back = consent.post(&[("agent_key", &format!(" {}\r\n", Sandbox::AGENT_KEY))]).await;
    assert_eq!(consent.exchange(&back).await.json["scope"], "ven:send");
}

#[tokio::test]
async fn a_form_from_elsewhere_changes_nothing() {
    let world = World::start().await;
    let mut consent = world.consent().await;
    let denial = consent.form.clone().set("decision", "deny");
    let mut stranger = Consent::open(&consent.client, world.site.browser()).await;

    assert_eq!(world.site.browser().submit(&denial).await.status, 403);
    assert_eq!(stranger.browser.submit(&denial).await.status, 403);
    let theirs = stranger.post(&[("request", denial.values("request")[0]), ("decision", "deny")]).await;
    theirs.assert_page(400, "another browser");
    assert_eq!(consent.browser.submit(&denial.clone().set("form_token", "")).await.status, 403);
    let fields: Vec<_> = denial.fields.iter().map(|(name, value)| (&**name, &**value)).collect();
    for origin in ["https://claude.ai", "null"] {
        assert_eq!(
            consent.browser.send(world.site.form("/consent", &fields).header("origin", origin)).await.status,
            403
        );
    }
    world.site.get("/consent").await.assert_page(400, "connect again");

    let back = consent.allow_as(&world.ada).await;
    assert_eq!(consent.exchange(&back).await.status, 200);
}

#[tokio::test]
async fn every_page_has_the_protective_headers_and_none_that_breaks_a_sign_in() {
    let world = World::with(&[("PUBLIC_URL", "https://mcp.example")]).await;
    let consent = authorize(&world.client().await, &[]).await;
    let cookie = consent.header("set-cookie").unwrap();
    assert!(cookie.starts_with("__Host-"));
    assert!(["HttpOnly", "SameSite=Lax", "Secure", "Path=/"].iter().all(|flag| cookie.contains(flag)), "{cookie}");

    let refused = Reply::to(world.site.form("/consent", &[])).await;
    for page in [consent, refused, world.site.get("/").await, world.site.get("/nowhere").await] {
        assert_eq!(page.header("cache-control"), Some("no-store"));
        assert_eq!(page.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(page.header("referrer-policy"), Some("same-origin"));
        assert_eq!(page.header("cross-origin-opener-policy"), None);
        let policy = page.header("content-security-policy").unwrap();
        assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("form-action"));
    }
}
