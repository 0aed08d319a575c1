//! A device that asks, and a user who decides at `/activate`.

use futures_util::future::join_all;
use hub_mcp::sandbox::Person;
use serde_json::{Value, json};

use crate::oauth::steps::{DEVICE_FLOW, DEVICE_GRANT};
use crate::support::{Browser, Client, Connection, DAY, Form, MINUTE, Reply, SECOND, World, run};

struct Device {
    client: Client,
    started: Value,
}

impl Device {
    async fn start(client: &Client) -> Self {
        let reply = client.post("/device_authorization", &[("scope", "profile:read ven:send openid")]).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
        Self { client: client.clone(), started: reply.json }
    }

    fn field(&self, name: &str) -> &str {
        self.started[name].as_str().unwrap()
    }

    async fn poll(&self) -> Reply {
        self.client.post("/token", &[("grant_type", DEVICE_GRANT), ("device_code", self.field("device_code"))]).await
    }

    /// Follows the device's link, and gives the page that asks for a decision.
    async fn show(&self, browser: &mut Browser, who: &Person) -> Reply {
        let entry = browser.open(self.field("verification_uri_complete"), who).await;
        browser.press(&Form::on(&entry, "/activate")).await
    }

    async fn decide(&self, who: &Person, decision: &str) -> Reply {
        let mut browser = self.client.site.browser();
        let form = Form::on(&self.show(&mut browser, who).await, "/activate").set("decision", decision);
        let decided = browser.submit(&form).await;
        browser.follow(decided).await
    }
}

/// A world with the flow on, and a client whose document lists the grant.
async fn world_and_client() -> (World, Client) {
    let world = World::with(&[DEVICE_FLOW]).await;
    let client = Client::known_as(&world.site, &world.web.publish("/tv", "", json!({ "grant_types": [DEVICE_GRANT] })));
    (world, client)
}

#[tokio::test]
async fn a_member_or_an_agent_approves_a_device_and_it_collects_its_tokens_once() {
    let (world, _) = world_and_client().await;
    let client = world.operator_client("tv", &[]).await;
    for who in [&world.ada, &world.pip] {
        let device = Device::start(&client).await;
        assert_eq!([&device.started["expires_in"], &device.started["interval"]], [600, 5]);
        assert_eq!(device.field("verification_uri"), format!("{}/activate", world.site.url));
        let page = device.show(&mut world.site.browser(), who).await;
        for words in ["Nightly reports wants", "If someone sent you", device.field("user_code"), "127.0.0.1"] {
            page.assert_page(200, words);
        }
        device.poll().await.assert_oauth_error(400, "authorization_pending");

        device.decide(who, "approve").await.assert_page(200, "The device is allowed");
        let polls = join_all((0..4).map(|_| device.poll())).await;
        let (won, lost): (Vec<_>, Vec<_>) = polls.into_iter().partition(|reply| reply.status == 200);
        assert_eq!((won.len(), &won[0].json["scope"]), (1, &json!("profile:read")));
        lost.iter().for_each(Reply::assert_invalid_grant);
        let connection = Connection::new(&client, &won[0]).refreshed().await;
        assert_eq!(connection.call("hubid_get_profile", json!({})).await.assert_ok()["id"], who.id);
        world.wait(10 * MINUTE);
        device.poll().await.assert_invalid_grant();
    }
}

#[tokio::test]
async fn only_a_client_that_someone_vouches_for_may_start() {
    let (world, described) = world_and_client().await;
    for client in [world.client().await, world.operator_client("kiosk", &["--public"]).await] {
        client.post("/device_authorization", &[]).await.assert_oauth_error(400, "unauthorized_client");
    }
    let foreign = described.post("/device_authorization", &[("resource", "https://evil.example")]).await;
    foreign.assert_oauth_error(400, "invalid_target");
    let device = Device::start(&described).await;
    assert_eq!(world.web.fetches(), 0);
    let page = device.show(&mut world.site.browser(), &world.ada).await;
    page.assert_page(200, "app.example wants");
    assert!(!page.text.contains("Example app"));
}

#[tokio::test]
async fn a_document_that_does_not_list_the_grant_cannot_be_approved() {
    let (world, _) = world_and_client().await;
    let device = Device::start(&Client::known_as(&world.site, &world.web.publish("/web", "", json!({})))).await;
    let mut browser = world.site.browser();
    let page = device.show(&mut browser, &world.ada).await;
    let forced = Form::on(&page, "/activate").set("decision", "approve").set("scope", "profile:read");
    browser.press(&forced).await.assert_page(400, "This device cannot be connected");
    device.poll().await.assert_oauth_error(400, "authorization_pending");
}

#[tokio::test]
async fn a_device_that_polls_too_fast_is_slowed_and_another_client_learns_nothing() {
    let world = World::with(&[DEVICE_FLOW, ("DEVICE_POLL_SECONDS", "60")]).await;
    let device = Device::start(&Client::known_as(&world.site, "https://app.example/tv")).await;
    let stranger = Device { client: world.client().await, started: device.started.clone() };
    stranger.poll().await.assert_invalid_grant();
    for (seconds, error) in
        [(0, "authorization_pending"), (30, "slow_down"), (30, "authorization_pending"), (0, "slow_down")]
    {
        world.wait(seconds * SECOND);
        device.poll().await.assert_oauth_error(400, error);
    }
    device.client.post("/token", &[("grant_type", DEVICE_GRANT)]).await.assert_oauth_error(400, "invalid_request");
}

#[tokio::test]
async fn nobody_else_can_overrule_a_denial() {
    let (world, client) = world_and_client().await;
    let device = Device::start(&client).await;
    let mut bram = world.site.browser();
    let approval = Form::on(&device.show(&mut bram, &world.bram).await, "/activate").set("decision", "approve");
    device.decide(&world.ada, "deny").await.assert_page(200, "The device was denied");
    bram.press(&approval).await.assert_page(400, "No device is waiting");
    device.poll().await.assert_oauth_error(400, "access_denied");
}

#[tokio::test]
async fn a_code_expires_after_ten_minutes_and_is_forgotten_a_day_later() {
    let (world, client) = world_and_client().await;
    let (ignored, uncollected) = (Device::start(&client).await, Device::start(&client).await);
    world.wait(9 * MINUTE);
    uncollected.decide(&world.ada, "approve").await.assert_page(200, "The device is allowed");
    world.wait(MINUTE);
    world.server.run_jobs().await;
    ignored.show(&mut world.site.browser(), &world.ada).await.assert_page(400, "No device is waiting");
    for device in [&ignored, &uncollected] {
        device.poll().await.assert_oauth_error(400, "expired_token");
    }
    world.wait(DAY + SECOND);
    world.server.run_jobs().await;
    ignored.poll().await.assert_invalid_grant();
}

#[tokio::test]
async fn an_approval_that_is_revoked_before_it_is_collected_gives_no_token() {
    let (world, client) = world_and_client().await;
    let device = Device::start(&client).await;
    device.decide(&world.ada, "approve").await;
    run(&world.server.setup, &["grants", "revoke", "--all"]).await.assert_done();
    device.poll().await.assert_invalid_grant();
}

#[tokio::test]
async fn a_double_click_approves_once_and_a_members_next_device_takes_a_new_sign_in() {
    let (world, client) = world_and_client().await;
    let (first, second) = (Device::start(&client).await, Device::start(&client).await);
    let mut browser = world.site.browser();
    let approve = |page: Reply| Form::on(&page, "/activate").set("decision", "approve");
    let forms = [first.show(&mut browser, &world.ada).await, second.show(&mut browser, &world.ada).await].map(approve);
    let mut again = browser.clone();
    let clicks = tokio::join!(browser.submit(&forms[0]), again.submit(&forms[0]));
    for click in [clicks.0, clicks.1] {
        browser.follow(click).await.assert_page(200, "The device is allowed");
    }
    browser.press(&forms[1]).await.assert_page(200, "Sign in to connect a device");
    assert_eq!(world.count("connections").await, 1);

    let form = approve(second.show(&mut browser, &world.ada).await);
    assert_eq!(browser.submit(&form).await.status, 303);
    assert_eq!([first.poll().await.status, second.poll().await.status], [200; 2]);
}

#[tokio::test]
async fn a_principal_gets_ten_wrong_codes_a_minute_and_right_ones_are_free() {
    let (world, client) = world_and_client().await;
    let (device, mut browser) = (Device::start(&client).await, world.site.browser());
    let form = Form::on(&browser.open("/activate", &world.ada).await, "/activate");
    let right = form.clone().set("user_code", &device.field("user_code").to_lowercase().replace('-', " "));
    world.next_minute();
    for _ in 0..10 {
        assert_eq!(browser.press(&right).await.status, 200);
        browser.press(&form.clone().set("user_code", "0000-0000")).await.assert_page(400, "No device is waiting");
    }
    device.show(&mut world.site.browser(), &world.ada).await.assert_limited();
    assert_eq!(device.show(&mut world.site.browser(), &world.bram).await.status, 200);
}

#[tokio::test]
async fn until_the_device_hears_the_latest_decision_stands() {
    let (world, client) = world_and_client().await;
    let [narrowed, denied, allowed] =
        [Device::start(&client).await, Device::start(&client).await, Device::start(&client).await];
    let mut browser = world.site.browser();
    let all = |form: &Form| form.clone().tick_all().set("decision", "approve");
    let little = |form: &Form| form.clone().set("decision", "approve");
    let deny = |form: &Form| form.clone().set("decision", "deny");

    let form = Form::on(&narrowed.show(&mut browser, &world.ada).await, "/activate");
    browser.press(&all(&form)).await;
    browser.press(&little(&form)).await.assert_page(200, "The device is allowed");
    assert_eq!(narrowed.poll().await.json["scope"], "profile:read");
    let late = browser.press(&deny(&form)).await;
    late.assert_page(200, "too late to change anything");
    late.assert_page(200, "It has connected");

    let form = Form::on(&denied.show(&mut browser, &world.ada).await, "/activate");
    browser.press(&all(&form)).await;
    browser.press(&deny(&form)).await.assert_page(200, "The device was denied");
    denied.poll().await.assert_oauth_error(400, "access_denied");
    browser.press(&all(&form)).await.assert_page(200, "The device was denied");
    denied.poll().await.assert_oauth_error(400, "access_denied");

    let form = Form::on(&allowed.show(&mut browser, &world.ada).await, "/activate");
    browser.press(&deny(&form)).await;
    browser.press(&little(&form)).await.assert_page(200, "The device is allowed");
    assert_eq!(allowed.poll().await.status, 200);
    assert_eq!(world.count("connections").await, 2);
}

#[tokio::test]
async fn a_link_only_fills_in_the_code_and_a_lapsed_sign_in_keeps_it() {
    let world = World::with(&[DEVICE_FLOW, ("DEVICE_CODE_SECONDS", "1800")]).await;
    let device = Device::start(&world.operator_client("tv", &[]).await).await;
    let link = device.field("verification_uri_complete");
    let mut browser = world.site.browser();
    browser.get(link).await.assert_page(200, "Sign in to connect a device");
    let approval = Form::on(&device.show(&mut browser, &world.ada).await, "/activate").set("decision", "approve");
    for claim in ["done=approved", "step=done", "step=correct&scope=ven:send&signature=0"] {
        browser.get(&format!("{link}&{claim}")).await.assert_page(200, "The code on the device");
    }

    world.wait(15 * MINUTE);
    let lapsed = browser.press(&approval).await;
    lapsed.assert_page(200, "Your sign-in had ended");
    let back = browser.decide_as(&world.ada, Form::on(&lapsed, "/sign-in")).await;
    assert_eq!(back.header("location"), Some(link));
}
