//! Asking mid-call: the client opens the approval page and repeats its call, which decides nothing and makes nothing.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::money::payer::{Payer, payment, rekeyed, with};
use crate::support::{DAY, Outcome, Reply, World};
use crate::tools::random::{mutated, rng};
use crate::tools::seat::{MODERN, modern_message};

const ASK_FIRST: (&str, &str) = ("ASK_FIRST", "new");

/// A modern send from a client with these capabilities. `params` go beside the arguments.
fn send_message(capabilities: Value, payment: &Value, params: Value) -> Value {
    let mut message = modern_message("tools/call", with(&json!({ "name": "ven_send", "arguments": payment }), params));
    message["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
    message
}

fn opens_urls() -> Value {
    json!({ "elicitation": { "form": {}, "url": {} } })
}

fn answer(state: &str, action: &str) -> Value {
    json!({ "requestState": state, "inputResponses": { "approval": { "action": action } } })
}

async fn post(payer: &Payer, body: String) -> Outcome {
    let request = payer.connection.post(&Value::Null).body(body).header("mcp-protocol-version", MODERN);
    Outcome(Reply::to(request.header("mcp-method", "tools/call").header("mcp-name", "ven_send")).await)
}

async fn call(payer: &Payer, payment: &Value, params: Value) -> Outcome {
    post(payer, send_message(opens_urls(), payment, params).to_string()).await
}

/// Gives the URL that the client is asked to open, and the `requestState`.
async fn ask(payer: &Payer, payment: &Value) -> (String, String) {
    let result = call(payer, payment, json!({})).await.0.json["result"].take();
    let question = &result["inputRequests"]["approval"];
    assert_eq!(
        json!([result["resultType"], question["method"], question["params"]["mode"], result["content"]]),
        json!(["input_required", "elicitation/create", "url", null])
    );
    (question["params"]["url"].as_str().unwrap().into(), result["requestState"].as_str().unwrap().into())
}

#[track_caller]
fn assert_bad_state(Outcome(reply): &Outcome) {
    assert_eq!((reply.status, &reply.json["error"]["code"]), (200, &json!(-32602)), "{}", reply.text);
}

#[tokio::test]
async fn a_repeat_after_the_page_was_opened_waits_at_any_replica_and_gives_the_outcome() {
    let world = World::with(&[ASK_FIRST]).await;
    let replica = world.replica(&[]).await;
    let ada = world.member().await;
    let lantern = payment(12, "lantern");
    let (url, state) = ask(&ada, &lantern).await;

    let elsewhere = ada.at(&replica);
    let (repeat, _) = tokio::join!(call(&elsewhere, &lantern, answer(&state, "accept")), ada.decides(&url, "approve"));

    assert_eq!(repeat.assert_ok()["status"], "sent");
    assert_eq!(call(&ada, &lantern, answer(&state, "cancel")).await.assert_ok(), repeat.assert_ok());
    assert_eq!((world.moved(), world.count("actions").await), (vec![1200], 1));
}

#[tokio::test]
async fn only_the_page_decides_whatever_the_client_answers() {
    let world = World::with(&[ASK_FIRST]).await;
    let ada = world.member().await;
    let lantern = payment(12, "lantern");
    let (url, state) = ask(&ada, &lantern).await;

    for params in [answer(&state, "cancel"), answer(&state, "decline"), json!({ "requestState": state })] {
        let held = call(&ada, &lantern, params).await.assert_ok();
        assert_eq!((&held["status"], &held["approval_url"]), (&json!("pending_approval"), &json!(url)));
    }

    ada.decides(&url, "deny").await;
    call(&ada, &lantern, answer(&state, "accept")).await.assert_error("denied");
    assert_eq!((world.moved(), world.count("actions").await), (vec![], 1));
}

#[tokio::test]
async fn a_client_is_asked_only_if_it_can_open_a_url_and_only_about_a_new_action() {
    let world = World::with(&[ASK_FIRST]).await;
    let ada = world.member().await;
    let assert_pending = |outcome: Outcome| assert_eq!(outcome.assert_ok()["status"], "pending_approval");

    for (name, elicitation) in [("bare", json!({})), ("form", json!({ "form": {} })), ("null", json!({ "url": null }))]
    {
        let message = send_message(json!({ "elicitation": elicitation }), &payment(1, name), json!({}));
        assert_pending(post(&ada, message.to_string()).await);
    }
    assert_pending(call(&ada, &payment(1, "form"), json!({})).await);

    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": opens_urls() });
    let handshake = json!({ "name": "ven_send", "arguments": payment(1, "handshake"), "_meta": meta });
    assert_pending(Outcome(ada.connection.rpc("tools/call", handshake).await));

    let switched_off = world.replica(&[("ELICITATION_ENABLED", "false")]).await;
    assert_pending(call(&ada.at(&switched_off), &payment(1, "off"), json!({})).await);
}

#[tokio::test]
async fn a_request_state_serves_only_its_own_connection_and_arguments_until_its_action_expires() {
    let world = World::lasting(&[ASK_FIRST]).await;
    let ada = world.member().await;
    let lantern = payment(12, "lantern");
    let (_, state) = ask(&ada, &lantern).await;
    let repeat = || answer(&state, "cancel");

    assert_bad_state(&call(&world.connect(&ada.who, &[]).await, &lantern, repeat()).await);
    for other in [with(&lantern, json!({ "amount": 13 })), rekeyed(&lantern, "1"), json!({})] {
        assert_bad_state(&call(&ada, &other, repeat()).await);
    }
    let a_read = with(&repeat(), json!({ "name": "ven_get_balance" }));
    assert_bad_state(&Outcome(ada.connection.rpc("tools/call", a_read).await));
    call(&ada, &with(&lantern, json!({ "amount": "12.00" })), repeat()).await.assert_ok();

    world.wait(DAY);
    assert_bad_state(&call(&ada, &lantern, repeat()).await);
    assert_eq!((world.moved(), world.count("actions").await), (vec![], 1));
}

#[tokio::test]
async fn no_altered_request_state_opens_and_no_altered_repeat_moves_ven() {
    let world = World::with(&[ASK_FIRST, ("RATE_LIMIT_REQUESTS_PER_MINUTE", "10000")]).await;
    let ada = world.member().await;
    let lantern = payment(12, "lantern");
    let (_, state) = ask(&ada, &lantern).await;
    let mut rng = rng();

    for _ in 0..300 {
        let mut altered: Vec<char> = state.chars().collect();
        let place = rng.random_range(0..altered.len());
        let character = *['A', 'z', '0', '-', '_', '=', '+', ' ', '\0', '"', 'é', '🏮'].choose(&mut rng).unwrap();
        match rng.random_range(0..5) {
            0 => altered[place] = character,
            1 => altered.insert(place, character),
            2 => altered.truncate(place),
            3 => altered.rotate_left(place),
            _ => altered.extend_from_within(place..),
        }
        let altered = String::from_iter(altered);
        if altered != state {
            assert_bad_state(&call(&ada, &lantern, answer(&altered, "accept")).await);
        }
    }
    assert_eq!(world.count("actions").await, 1);

    let repeat = send_message(opens_urls(), &lantern, answer(&state, "cancel"));
    for _ in 0..300 {
        let Outcome(reply) = post(&ada, mutated(&mut rng, &repeat)).await;
        assert!(reply.status < 500, "{}", reply.text);
    }
    assert_eq!((world.moved(), world.count("actions").await), (vec![], 1));
}
