//! Zeke: who it is told of, whose threads it resumes, and the stream of progress.

use hub_mcp::sandbox::Fault;
use reqwest::RequestBuilder;
use rmcp::model::{CallToolResult, ProgressNotificationParam};
use serde_json::{Value, json};

use crate::support::{Connection, DAY, MINUTE, Outcome, Reply};
use crate::tools::seat::*;

const CHAT: &str = "POST /chat";

async fn ask(connection: &Connection, thread: &Value) -> Outcome {
    connection.call("ask_zeke", json!({ "message": "What is my balance?", "thread_id": thread })).await
}

fn stream_of(events: &[Value]) -> Fault {
    Fault::reply(200, events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

fn said(node: &str, content: &str) -> Value {
    json!({ "event": "node_complete", "node": node, "content": content })
}

fn token(content: &str) -> Value {
    json!({ "event": "llm_token", "content": content })
}

fn with_progress(token: Value) -> Value {
    json!({ "name": "ask_zeke", "arguments": { "message": "Hello" }, "_meta": { "progressToken": token } })
}

fn in_both_eras(seat: &Seat, params: Value) -> [RequestBuilder; 2] {
    [seat.ada.request("tools/call", params.clone()), modern(&seat.ada, "tools/call", params)]
        .map(|request| request.header("accept", "application/json, text/event-stream"))
}

#[tokio::test]
async fn zeke_gets_the_jwt_only_while_it_says_that_it_is_read_only() {
    let seat = Seat::start().await;
    for _ in 0..2 {
        let answer = ask(&seat.ada, &Value::Null).await.assert_ok();
        assert!(answer["caller_context"] == true && answer["answer"].as_str().unwrap().contains("1250.00"));
    }
    assert_eq!(seat.count("GET /health"), 1);

    seat.sandbox.set_zeke_read_only(false);
    seat.clock.advance(5 * MINUTE);

    assert_eq!(ask(&seat.ada, &Value::Null).await.assert_ok()["caller_context"], false);
    seat.assert_no_leak(&seat.last(CHAT).body);
    assert!(!seat.last(CHAT).json["data"].to_string().contains("my balance"));
    assert_eq!(seat.sandbox.violations(), [""; 0]);
}

#[tokio::test]
async fn any_doubt_about_zekes_health_keeps_the_jwt_back() {
    let seat = Seat::start().await;
    for (health, trusted) in [
        (Fault::reply(503, json!({ "status": "FAIL", "capabilities": ["read_only"] })), true),
        (Fault::reply(200, json!({ "capabilities": "not read_only" })), false),
        (Fault::reply(200, json!({ "capabilities": ["read_only_soon"] })), false),
        (Fault::unavailable(), false),
        (Fault::drop_connection(), false),
    ] {
        seat.clock.advance(5 * MINUTE);
        seat.sandbox.fault("GET /health", health);
        assert_eq!(ask(&seat.ada, &Value::Null).await.assert_ok()["caller_context"], trusted);
        assert_eq!(seat.last(CHAT).caller.is_some(), trusted);
    }
}

#[tokio::test]
async fn a_thread_is_its_hubids_own_for_30_days() {
    let seat = Seat::start().await;
    let (pip, same_pip) = (seat.connect("pip", "").await, seat.connect("pip", "").await);
    let thread = ask(&pip, &Value::Null).await.assert_ok()["thread_id"].take();

    ask(&seat.ada, &thread).await.assert_error("leave it out");
    ask(&pip, &json!("made-up")).await.assert_error("leave it out");
    assert_eq!(ask(&same_pip, &thread).await.assert_ok()["thread_id"], thread);
    assert_eq!((seat.count(CHAT), &seat.last(CHAT).json["thread_id"]), (2, &thread));

    seat.clock.advance(30 * DAY);
    ask(&seat.connect("pip", "").await, &thread).await.assert_error("leave it out");
}

#[tokio::test]
async fn the_answer_is_the_last_thing_that_zeke_itself_said() {
    let seat = Seat::start().await;
    let (error, done) = (json!({ "event": "error", "detail": "Traceback" }), json!({ "event": "done" }));
    let jwt = seat.last("GET /user").headers["authorization"].replace("Bearer ", "");
    for (stream, answer) in [
        (stream_of(&[said("a", "One"), said("a", " Two\n"), said("a", " "), said("x_tool_node", "Raw")]), "Two"),
        (stream_of(&[token("One"), token(" and"), token(" two ")]), "One and two"),
        (stream_of(&[token("On"), said("a", "One"), token("e")]), "One"),
        (Fault::reply(200, r#"data: {"event":"node_complete","content":"One \ud83d"}"#), "One \u{fffd}"),
        (stream_of(&[said("a", "One"), done.clone(), said("a", "Two")]).stalled(), "One"),
        (Fault::reply(200, format!(": hello\r\n\r\ndata: {{oops\r\n\r\ndata: {}", said("a", "One"))), "One"),
        (stream_of(&[done]), "Zeke gave no answer."),
        (stream_of(&[said("a", &format!("It is {jwt}."))]), "It is [removed]."),
    ] {
        seat.sandbox.fault(CHAT, stream);
        assert_eq!(ask(&seat.ada, &Value::Null).await.assert_ok()["answer"], answer);
    }

    for (failure, words) in [
        (stream_of(&[said("a", "Let me look that up"), error.clone()]), "try again"),
        (stream_of(&[error]), "try again"),
        (Fault::reply(200, "<html>Maintenance</html>"), "try again"),
        (Fault::endless(), "try again"),
        (Fault::reply(401, json!({ "detail": "Bad token" })), "operator must fix"),
    ] {
        seat.sandbox.fault(CHAT, failure);
        ask(&seat.ada, &Value::Null).await.assert_error(words);
    }
    assert_eq!(seat.count(CHAT), 13, "a question was asked twice");
}

#[tokio::test]
async fn progress_rises_until_the_answer_ends_the_stream() {
    let seat = Seat::start().await;
    let [handshake, _] = in_both_eras(&seat, with_progress(json!("p1")));
    let [_, modern] = in_both_eras(&seat, with_progress(json!(7)));
    for (request, token) in [(handshake, json!("p1")), (modern, json!(7))] {
        let held = seat.sandbox.fault(CHAT, Fault::hold());
        let (mut response, mut text) = (request.send().await.unwrap(), String::new());
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        assert_eq!(response.headers()["x-accel-buffering"], "no");
        while let Some(chunk) = response.chunk().await.unwrap() {
            text += str::from_utf8(&chunk).unwrap();
            if text.matches("\n\n").count() >= 2 {
                held.release();
            }
        }

        let events = text.split_terminator("\n\n").map(|event| event.strip_prefix("data: ").unwrap().parse().unwrap());
        let mut events: Vec<Value> = events.collect();
        let result: CallToolResult = serde_json::from_value(events.pop().unwrap()["result"].take()).unwrap();
        assert_eq!(result.structured_content.unwrap()["caller_context"], true);
        let read =
            |event: &Value| serde_json::from_value::<ProgressNotificationParam>(event["params"].clone()).unwrap();
        assert!(events.len() >= 2 && events.iter().map(read).is_sorted_by(|a, b| a.progress < b.progress));
        assert!(
            events.iter().all(|it| it["method"] == "notifications/progress" && it["params"]["progressToken"] == token)
        );
    }
}

#[tokio::test]
async fn closing_the_stream_drops_the_request_to_zeke() {
    let seat = Seat::start().await;
    let hanging = seat.sandbox.fault(CHAT, Fault::hang().always());
    let streams = in_both_eras(&seat, with_progress(json!(1))).map(async |request| request.send().await.unwrap());
    let streams = futures_util::future::join_all(streams).await;
    hanging.arrived(2).await;

    drop(streams);

    eventually(async || seat.sandbox.requests(CHAT).iter().all(|request| request.hung_up)).await;
}

#[tokio::test]
async fn every_other_reply_is_plain_json() {
    let seat = Seat::start().await;
    let changed = |field: &str, value: Value| {
        let mut params = with_progress(json!(1));
        params[field] = value;
        in_both_eras(&seat, params)
    };
    let json_only = seat.ada.request("tools/call", with_progress(json!(1))).header("accept", "application/json");
    let batch = seat.ada.post(&json!([message("tools/call", with_progress(json!(1)))]));
    let others =
        [changed("_meta", json!({})), changed("arguments", json!({})), changed("name", json!("hubid_set_status"))];

    for request in others.into_iter().flatten().chain([json_only, batch]) {
        let reply = Reply::to(request).await;
        assert_eq!((reply.status, reply.header("content-type")), (200, Some("application/json")));
    }
}

#[tokio::test]
async fn a_stream_with_no_event_is_no_answer_and_a_page_is_an_outage() {
    let seat = Seat::start().await;
    seat.sandbox.fault(CHAT, Fault::reply(200, ": thinking\n\n").header("content-type", "text/event-stream"));
    assert_eq!(ask(&seat.ada, &Value::Null).await.assert_ok()["answer"], "Zeke gave no answer.");
    seat.sandbox.fault(CHAT, Fault::reply(200, "<h1>Back soon</h1>"));
    ask(&seat.ada, &Value::Null).await.assert_error("try again");
}
