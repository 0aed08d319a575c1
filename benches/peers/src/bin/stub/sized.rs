//! A feed and a Zeke stream, built ahead at the size that the benchmark asks for.

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpResponse, get, post, put};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{envelope, json_reply};

const ARTICLE_BYTES: usize = 1000;

#[derive(Default)]
pub struct Bodies {
    feed: Mutex<Bytes>,
    chat: Mutex<Bytes>,
}

fn article(id: u16) -> String {
    let start = format!(r#"{{"id":{id},"title":"Opening","user":{{"id":7,"name":"Mira Okafor"}},"content":""#);
    format!(r#"{start:x<width$}"}}"#, width = ARTICLE_BYTES - r#""},"#.len())
}

fn frame(event: &Value) -> String {
    format!("data: {event}\n\n")
}

#[put("/control/feed/{articles}")]
pub async fn resize_feed(bodies: Data<Bodies>, articles: Path<u16>) -> HttpResponse {
    let items = (1..=*articles).map(article).collect::<Vec<_>>().join(",");
    *bodies.feed.lock().await = envelope(format_args!("[{items}]")).into();
    HttpResponse::NoContent().finish()
}

#[put("/control/chat/{tokens}")]
pub async fn resize_chat(bodies: Data<Bodies>, tokens: Path<u16>) -> HttpResponse {
    let stream = [
        frame(&json!({ "event": "start", "thread_id": "thread-1" })),
        frame(&json!({ "event": "llm_token", "content": "word " })).repeat(usize::from(*tokens)),
        frame(&json!({ "event": "node_complete", "node": "answer", "content": format!("{tokens} tokens") })),
        frame(&json!({ "event": "done" })),
    ];
    *bodies.chat.lock().await = stream.concat().into();
    HttpResponse::NoContent().finish()
}

#[get("/zeke/{feed}/all")]
pub async fn feed(bodies: Data<Bodies>) -> HttpResponse {
    json_reply(bodies.feed.lock().await.clone())
}

#[post("/chat")]
pub async fn chat(bodies: Data<Bodies>, _question: Bytes) -> HttpResponse {
    HttpResponse::Ok().content_type("text/event-stream").body(bodies.chat.lock().await.clone())
}

#[get("/health")]
pub async fn health() -> HttpResponse {
    json_reply(r#"{"status":"PASS","checks":[],"capabilities":["read_only"]}"#)
}
