//! What HubID and Mandala say of an agent: that it is one, its scopes, and its owner.

use hub_mcp::sandbox::{Fault, Person};
use serde_json::{Value, json};

use crate::support::{Connection, Form, HOUR, Reply, World, eventually};
use crate::tools::seat::success;

const ME: &str = "GET /mandala/v1/me";

async fn message(world: &World, agent: &Connection) -> Reply {
    agent.call("messages_send", json!({ "recipients": [world.bram.id], "content": "Hello" })).await.0
}

async fn can_message(agent: &Connection) -> bool {
    agent.tool_names().await.contains(&"messages_send".into())
}

async fn owns_pip(world: &World, owner: &Person) -> bool {
    world.count(&format!("agents WHERE hubid = {} AND owner_hubid = {}", world.pip.id, owner.id)).await == 1
}

/// Lets the agent's JWT expire, and has it read, which takes a key exchange.
async fn exchange_key(world: &World, agent: &Connection) {
    world.wait(HOUR);
    agent.call("messages_list", json!({})).await.assert_ok();
}

/// Consents as `who`, and gives the page or the redirect that this ends with.
async fn consent_as(world: &World, who: &Person) -> Reply {
    let mut browser = world.site.browser();
    let page = browser.get(&world.client().await.authorization(&[]).target).await;
    let decided = browser.decide_as(who, Form::on(&page, "/consent")).await;
    browser.follow(decided).await
}

#[tokio::test]
async fn an_agent_that_hubid_marks_cannot_pass_as_a_member_though_its_key_was_never_used() {
    let world = World::start().await;
    let as_member = Person { agent_key: None, ..world.pip.clone() };
    consent_as(&world, &as_member).await.assert_sent_back("access_denied");

    for profile in [json!({ "profile_type": "bot" }), json!({ "parent_user_id": "101" })] {
        world.sandbox.fault("GET /user", success(json!({ "id": 900, "profile": profile })));
        consent_as(&world, &world.bram).await.assert_sent_back("access_denied");
    }
    assert_eq!(world.count("connections").await, 0);

    let unmarked = json!({ "id": 900, "profile": { "profile_type": "person", "parent_user_id": "0" } });
    world.sandbox.fault("GET /user", success(unmarked));
    assert!(consent_as(&world, &world.bram).await.redirect_param("code").is_some());
}

#[tokio::test]
async fn an_unmarked_agent_passes_as_a_member_only_until_its_key_is_used() {
    let world = World::start().await;
    world.sandbox.set_agent_owner(world.pip.id, None);
    let as_member = Person { agent_key: None, ..world.pip.clone() };
    let passed = world.site.connect(&as_member).await;

    assert!(world.site.connect(&world.pip).await.is_live().await);
    assert_eq!(world.count("agents WHERE owner_hubid IS NULL AND scopes IS NOT NULL").await, 1);

    eventually(async || !passed.is_live().await).await;
    consent_as(&world, &as_member).await.assert_sent_back("access_denied");
}

#[tokio::test]
async fn each_scope_that_mandala_denies_takes_away_its_own_tools() {
    let world = World::start().await;
    let tools = [
        ("identity:read", "hubid_get_profile"),
        ("hub:read", "hubs_list"),
        ("ven:read", "ven_get_balance"),
        ("ven:send", "ven_send"),
        ("ven:request", "ven_request"),
        ("messages:send", "messages_send"),
    ];
    for (denied, _) in tools {
        world.sandbox.deny_agent_scopes(world.pip.id, &[denied]);
        let listed = world.site.connect(&world.pip).await.tool_names().await;
        for (scope, tool) in tools {
            assert_eq!(listed.contains(&tool.into()), scope != denied, "{tool} without {denied}");
        }
    }

    world.sandbox.deny_agent_scopes(world.pip.id, &tools.map(|(scope, _)| scope));
    let listed = world.site.connect(&world.pip).await.tool_names().await;
    assert!(listed.contains(&"messages_list".into()) && !listed.contains(&"messages_send".into()));
    assert_eq!(world.sandbox.violations(), [""; 0]);
}

#[tokio::test]
async fn a_scope_that_mandala_gives_back_works_on_the_same_token_even_if_every_call_was_refused() {
    let world = World::lasting(&[]).await;
    world.sandbox.deny_agent_scopes(world.pip.id, &["messages:send"]);
    let pip = world.site.connect(&world.pip).await.refreshed().await;
    let refused = message(&world, &pip).await;
    assert!(refused.status == 403 && refused.text.contains("at Mandala"), "{}", refused.text);

    world.sandbox.deny_agent_scopes(world.pip.id, &[]);
    world.wait(HOUR);

    eventually(async || message(&world, &pip).await.status == 200).await;
    assert_eq!(world.sandbox.deliveries().len(), 1);
}

#[tokio::test]
async fn a_scope_lost_at_a_key_exchange_goes_from_every_connection_on_every_replica() {
    let world = World::lasting(&[]).await;
    let replica = world.replica(&[]).await;
    let pip = world.site.connect(&world.pip).await;
    let other = world.site.connect(&world.pip).await.at(&replica.site);
    assert!(can_message(&other).await);

    world.sandbox.deny_agent_scopes(world.pip.id, &["messages:send"]);
    world.sandbox.fault("GET /user", Fault::reply(401, ""));
    pip.call("hubid_get_profile", json!({})).await.assert_ok();

    assert_eq!(message(&world, &other).await.status, 403);
    assert!(!can_message(&pip).await);
    eventually(async || !can_message(&other).await).await;
    assert!(world.sandbox.deliveries().is_empty());
}

#[tokio::test]
async fn a_write_heeds_a_lost_scope_that_its_replica_has_not_heard_of() {
    let world = World::start().await;
    let pip = world.site.connect(&world.pip).await;
    assert!(can_message(&pip).await);

    world.sql("UPDATE agents SET scopes = 'ven:read'").await;

    assert_eq!(message(&world, &pip).await.status, 403);
}

#[tokio::test]
async fn what_a_reading_does_not_give_stays_as_it_was_last_known() {
    let world = World::lasting(&[]).await;
    world.sandbox.deny_agent_scopes(world.pip.id, &["ven:send"]);
    let pip = world.site.connect(&world.pip).await;
    let tools = pip.tool_names().await;

    let lacking = [json!([]), json!({ "id": 1 }), json!({ "scopes": null, "owner_hubid": { "id": 102 } })];
    for fault in lacking.map(success).into_iter().chain([Fault::unavailable(), Fault::error(401, "Unknown")]) {
        let reading = world.sandbox.fault(ME, fault);
        exchange_key(&world, &pip).await;
        assert_eq!((reading.arrivals(), &pip.tool_names().await), (1, &tools));
        assert!(owns_pip(&world, &world.ada).await);
    }

    let read_as = async |data: Value| {
        world.sandbox.fault(ME, success(data));
        exchange_key(&world, &pip).await;
    };
    read_as(json!({ "owner_hubid": world.bram.id.to_string() })).await;
    assert!(owns_pip(&world, &world.bram).await && can_message(&pip).await);
    read_as(json!({ "scopes": [] })).await;
    assert!(owns_pip(&world, &world.bram).await && !can_message(&pip).await);
    read_as(json!({ "owner_hubid": null })).await;
    assert_eq!(world.count("agents WHERE owner_hubid IS NULL").await, 1);
}

#[tokio::test]
async fn a_first_sign_in_is_an_outage_unless_the_agent_is_read_whole() {
    let world = World::start().await;
    for fault in [Fault::unavailable(), success(json!({ "scopes": [] })), success(json!({ "owner_hubid": 101 }))] {
        world.sandbox.fault(ME, fault);
        assert_eq!(consent_as(&world, &world.pip).await.status, 503);
    }
    assert_eq!(world.count("connections").await, 0);

    world.site.connect(&world.pip).await;
    world.sandbox.fault(ME, Fault::unavailable());
    assert!(world.site.connect(&world.pip).await.is_live().await);
}

#[tokio::test]
async fn a_connected_agent_that_was_never_read_is_read_before_its_first_call() {
    let world = World::start().await;
    let pip = world.site.connect(&world.pip).await;
    world.sql("UPDATE agents SET name = NULL, scopes = NULL, owner_hubid = NULL").await;
    world.sandbox.deny_agent_scopes(world.pip.id, &["messages:send"]);

    world.sandbox.fault(ME, Fault::unavailable());
    assert_eq!(message(&world, &pip).await.status, 503);

    assert_eq!(message(&world, &pip).await.status, 403);
    assert!(owns_pip(&world, &world.ada).await);
}

#[tokio::test]
async fn a_proxys_refusal_of_a_good_key_is_an_outage() {
    let world = World::start().await;
    for fault in [
        Fault::reply(401, "<h1>401 Authorization Required</h1>"),
        Fault::reply(403, json!({ "message": "Forbidden" })),
        Fault::reply(404, json!({ "message": "no Route matched" })),
    ] {
        world.sandbox.fault("POST /mandala/key/token", fault);
        assert_eq!(consent_as(&world, &world.pip).await.status, 503);
    }
    let wrong = Person { agent_key: Some("magk_wrong".into()), ..world.pip.clone() };
    assert_eq!(consent_as(&world, &wrong).await.status, 400);
}
