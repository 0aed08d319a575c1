//! Seeded mutations of good requests and replies: never a 500, a panic or a leak. `SEED=n` tries others.

use hub_mcp::sandbox::{Fault, Sandbox};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{Reply, setup};
use crate::tools::catalog::examples_with_definitions;
use crate::tools::schemas::assert_fits;
use crate::tools::seat::*;

/// JSON as text, since some of it is more than a `Value` can hold.
const AWKWARD: &str = r#"null true 0 -0 -1 1.5 1e2 1e-40 1e999 0e99999999999 9223372036854775807 -9223372036854775808
    18446744073709551616 79228162514264337593543950336 "" "0" "7" "1e3" ".." "\u0000" "\ud83d" "\r\n" "é🏮" "%2F?#" "\""
    "error" "success" [] [[]] [null] [1,"a"] {} {"id":{}} {"0":1} {"a":1,"a":2}"#;
const SLOT: &str = "slot for an awkward value";

pub fn rng() -> StdRng {
    StdRng::seed_from_u64(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// The JSON with one of its values, at any depth, replaced by an awkward one.
pub fn mutated(rng: &mut StdRng, json: &Value) -> String {
    fn mark(rng: &mut StdRng, value: &mut Value, depth: u32) {
        let inner = match value {
            _ if depth > 0 && rng.random_bool(0.25) => None,
            Value::Object(fields) => fields.values_mut().choose(rng),
            Value::Array(items) => items.iter_mut().choose(rng),
            _ => None,
        };
        match inner {
            Some(inner) => mark(rng, inner, depth + 1),
            None => *value = SLOT.into(),
        }
    }
    let mut json = json.clone();
    mark(rng, &mut json, 0);
    json.to_string().replace(&format!("\"{SLOT}\""), AWKWARD.split_whitespace().choose(rng).unwrap())
}

async fn call_with_text(seat: &Seat, tool: &str, arguments: &str) -> Reply {
    let body = message("tools/call", json!({ "name": tool, "arguments": SLOT })).to_string();
    Reply::to(seat.ada.post(&Value::Null).body(body.replace(&format!("\"{SLOT}\""), arguments))).await
}

#[tokio::test]
async fn any_envelope_gets_an_answer_in_json() {
    let (seat, mut rng) = (Seat::start().await, rng());
    let params = json!({ "name": "hubs_get", "arguments": { "hub": 11 }, "_meta": { "progressToken": 1 } });
    let initialize = message("initialize", json!({ "protocolVersion": "2025-06-18" }));
    let batch = json!([message("ping", json!({})), message("tools/call", params.clone())]);
    let seeds = [(modern_message("tools/call", params), MODERN), (initialize, "2025-11-25"), (batch, "2025-03-26")];

    for _ in 0..600 {
        let (seed, version) = seeds.choose(&mut rng).unwrap();
        let mut body = mutated(&mut rng, seed).into_bytes();
        let place = rng.random_range(0..body.len());
        match rng.random_range(0..8) {
            0 => body.truncate(place),
            1 => body[place] = rng.random(),
            _ => {}
        }
        let request = seat.ada.post(seed).header("mcp-protocol-version", *version).header("mcp-method", "tools/call");
        let reply = Reply::to(request.header("mcp-name", "hubs_get").body(body.clone())).await;

        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&reply.text).is_ok();
        let answered = reply.status == 202 || ([200, 400, 404].contains(&reply.status) && is_json);
        assert!(answered, "{} got {reply:?}", String::from_utf8_lossy(&body));
        seat.assert_no_leak(&reply.text);
    }
}

#[tokio::test]
async fn any_arguments_give_a_result_that_fits_or_an_error() {
    let (seat, mut rng) = (Seat::start().await, rng());
    for ((name, good, ..), tool) in examples_with_definitions(&seat.ada).await {
        for _ in 0..10 * good.as_object().unwrap().len() {
            let arguments = mutated(&mut rng, &good);
            let reply = call_with_text(&seat, &name, &arguments).await;

            assert_eq!(reply.status, 200, "{name} {arguments}");
            match reply.json["result"].get("structuredContent") {
                Some(result) => assert_fits(result, &tool["outputSchema"]),
                None => assert_eq!(reply.json["result"]["isError"], true, "{name} {arguments}"),
            }
            seat.assert_no_leak(&reply.text);
        }
    }
    let strayed: Vec<_> = seat.sandbox.violations().into_iter().filter(|rule| rule.contains("no such route")).collect();
    assert_eq!(strayed, [""; 0]);
}

#[tokio::test]
async fn an_amount_in_any_notation_moves_exactly_or_not_at_all() {
    let (seat, mut rng) = (Seat::of(setup().set("VEN_SEND_PER_DAY", 1_000_000)).await, rng());
    seat.sandbox.set_balance(ADA, i64::MAX / 2);
    let mut expected = Vec::new();

    for turn in 0..200 {
        // In ten-thousandths, of which most are whole hundredths.
        let fine: i64 = rng.random_range(-500..11_000) * 100 + *[0, 0, 0, 1, 10, 99].choose(&mut rng).unwrap();
        let plain = format!("{}{}.{:04}", if fine < 0 { "-" } else { "" }, fine.abs() / 10_000, fine.abs() % 10_000);
        let notations =
            [format!("{fine}e-4"), format!("{plain}E+0"), format!("\"{plain}\""), format!("{plain}00000"), plain];
        let amount = notations.choose(&mut rng).unwrap();
        let arguments = format!(
            r#"{{"to_user_id":102,"amount":{amount},"purpose":"turn {turn}","idempotency_key":"key of turn {turn}"}}"#
        );

        let reply = call_with_text(&seat, "ven_send", &arguments).await;

        let allowed = fine % 100 == 0 && (1..=1_000_000).contains(&fine);
        assert_eq!((reply.status, reply.json["result"]["isError"] != true), (200, allowed), "{amount}: {}", reply.text);
        expected.extend(allowed.then_some(fine / 100));
    }
    assert_eq!(seat.sandbox.transfers().iter().map(|transfer| transfer.hundredths).collect::<Vec<_>>(), expected);
}

/// What a service might send for a result of this schema, with a private field in every object.
fn reply_for(schema: &Value) -> Value {
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    match schema["type"].as_str() {
        Some("object") => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            let private = ("phone".to_owned(), json!(Sandbox::PRIVATE_MARKER));
            fields.map(|(name, field)| (name.clone(), reply_for(field))).chain([private]).collect()
        }
        Some("array") => json!([reply_for(&schema["items"])]),
        Some("string") => json!("text"),
        _ => json!(1),
    }
}

#[tokio::test]
async fn any_reply_gives_a_result_that_fits_or_an_error() {
    let (seat, mut rng) = (Seat::start().await, rng());
    // Market figures pass unchanged, and Zeke's replies are not JSON.
    let open = ["ven_get_price", "ven_get_rate_history", "ven_get_supply_stats", "ask_zeke"];
    for ((name, mut arguments, route, ..), tool) in examples_with_definitions(&seat.ada).await {
        let data = reply_for(&tool["outputSchema"]);
        let good = if route.contains("/v1/") {
            data
        } else {
            json!({ "status": "success", "errors": [], "code": 200, "data": data })
        };
        for turn in (1..=20).filter(|_| !open.contains(&name.as_str())) {
            if let Some(amount) = arguments.get_mut("amount") {
                *amount = turn.into();
            }
            if let Some(key) = arguments.get_mut("idempotency_key") {
                *key = format!("key of turn {turn}").into();
            }
            let (status, body) =
                (*[200, 200, 200, 200, 202, 400, 500].choose(&mut rng).unwrap(), mutated(&mut rng, &good));
            seat.sandbox.fault(&route, Fault::reply(status, &body));

            let outcome = seat.ada.call(&name, arguments.clone()).await;

            match outcome.data() {
                // An invitation whose outcome is unknown is part of a result, as is a list that could not be read.
                Some(result) if status < 300 || result.get("unknown").is_some() || result["complete"] == false => {
                    assert_fits(result, &tool["outputSchema"])
                }
                _ => assert!(outcome.error().is_some(), "{name} made {outcome:?} of {status} {body}"),
            }
            seat.assert_no_leak(&outcome.0.text);
            seat.sandbox.clear_faults();
        }
    }
}
