//! Writes, which always succeed and keep nothing.

use actix_web::web::Json;
use actix_web::{HttpResponse, get, post, routes};
use serde_json::{Value, json};

use crate::{envelope, json_reply};

#[routes]
#[post("/mandala/send")]
#[post("/transactions")]
pub async fn send(body: Json<Value>) -> HttpResponse {
    json_reply(envelope(json!({ "to": body["to"], "amount": body["amount"], "balance": 487.5 })))
}

#[post("/wall/group/{hub}/add")]
pub async fn wall_post(body: Json<Value>) -> HttpResponse {
    json_reply(envelope(json!({ "id": 1, "message": body["message"], "timestamp": 1_800_000_000 })))
}

/// The name that an allowed list keeps for the hub.
#[get("/group/id/{hub}")]
pub async fn hub() -> HttpResponse {
    json_reply(envelope(json!({ "id": 1, "name": "An invented hub" })))
}
