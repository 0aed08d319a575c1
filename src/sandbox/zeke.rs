//! Zeke: canned answers drawn from the network, as server-sent events.

use serde_json::{Value, json};

use super::access::Access::{Open, System};
use super::account::Account;
use super::call::Call;
use super::network::Network;
use super::replies::{Outcome, Reply, amount_text};
use super::route::Route;

pub const ROUTES: &[Route] = &[("GET /health", Open, health), ("POST /chat", System, chat)];

const CHANNEL: &str = "claude_connector";

fn health(network: &mut Network, _: &Call) -> Outcome {
    let capabilities: &[&str] = if network.zeke_read_only { &["read_only"] } else { &[] };
    Ok(Reply::json(200, json!({ "status": "PASS", "checks": [], "capabilities": capabilities })))
}

fn chat(network: &mut Network, call: &Call) -> Outcome {
    let (question, data) = (call.text("message")?, call.field("data"));
    if call.field("user_type") != CHANNEL || data["channel"] != CHANNEL {
        return Err(Reply::malformed("user_type", "and data.channel must be claude_connector"));
    }
    let thread = call.field("thread_id").as_str().map_or_else(|| hex::encode(rand::random::<[u8; 16]>()), String::from);
    let jwt = data["hub_auth"].as_str();
    let answer = answer(network, question, jwt.and_then(|jwt| network.signed_in(jwt, call.now).ok()));

    let mut events = vec![json!({ "event": "start", "thread_id": thread })];
    events.extend(answer.split_inclusive(' ').map(|token| json!({ "event": "llm_token", "content": token })));
    events.extend([
        json!({ "event": "node_complete", "node": "assistant", "content": answer }),
        json!({ "event": "node_complete", "node": "search_tool_node", "content": "raw tool output, not an answer" }),
        json!({ "event": "done" }),
    ]);
    let frames: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    let reply = Reply::new(200, "text/event-stream", format!(": connected\n\n{frames}"));
    if jwt.is_some() && !(network.zeke_read_only && data["read_only"] == true) {
        return Ok(reply.blaming("a JWT was given to a Zeke that could spend with it"));
    }
    Ok(reply)
}

fn answer(network: &Network, question: &str, asker: Option<&Account>) -> String {
    let question = question.to_lowercase();
    let facts = if question.contains("balance") || question.contains("wallet") {
        asker.map_or("I cannot see your wallet.".into(), |it| format!("You have {} Ven.", amount_text(it.balance)))
    } else if question.contains("event") {
        format!("The latest events are: {}.", listed(network.public_events(), "title"))
    } else if question.contains("pavilion") {
        format!("You can visit: {}.", listed(network.pavilions.values(), "name"))
    } else {
        "Hub Culture is a network of hubs and pavilions whose members pay each other in Ven. \
         Ask me about events, pavilions or your balance."
            .into()
    };
    let name = asker.map_or("there", |it| &it.first);
    format!("Hello {name}. {facts} (This is the sandbox's Zeke, with canned answers and invented data.)")
}

fn listed<'a>(items: impl Iterator<Item = &'a Value>, field: &str) -> String {
    items.take(5).filter_map(|item| item[field].as_str()).collect::<Vec<_>>().join(", ")
}
