//! Agent sign-in. The key `magk_N` belongs to user N, so any number of agents exist.

use std::time::{SystemTime, UNIX_EPOCH};

use actix_web::http::header::AUTHORIZATION;
use actix_web::web::Json;
use actix_web::{HttpRequest, HttpResponse, get, post};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use serde_json::json;

use crate::{envelope, json_reply};

const JWT_SECONDS: u64 = 24 * 60 * 60;

#[derive(Deserialize)]
struct Exchange {
    key: String,
}

#[post("/mandala/key/token")]
pub async fn exchange_key(body: Json<Exchange>) -> HttpResponse {
    let Some(id) = body.key.strip_prefix("magk_").and_then(|id| id.parse::<u32>().ok()) else {
        return HttpResponse::Unauthorized().json(json!({ "error": "token_invalid" }));
    };
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let header = BASE64_URL_SAFE_NO_PAD.encode(r#"{"typ":"JWT","alg":"HS256"}"#);
    let claims = BASE64_URL_SAFE_NO_PAD.encode(json!({ "sub": id, "iat": now, "exp": now + JWT_SECONDS }).to_string());
    // The id stands in for the signature, where `caller` reads it without decoding anything.
    let token = format!("{header}.{claims}.{id:044}");
    json_reply(envelope(json!({ "token": token, "user_id": id, "email": "mira@example.com" })))
}

/// Every agent may do everything, and has the same owner.
#[get("/mandala/v1/me")]
pub async fn standing() -> HttpResponse {
    let scopes = ["identity:read", "hub:read", "ven:read", "ven:send", "ven:request", "messages:send"];
    json_reply(envelope(json!({ "scopes": scopes, "owner_hubid": 2_000_000 })))
}

/// The user whose JWT the request carries.
pub fn caller(request: &HttpRequest) -> Option<u32> {
    request.headers().get(AUTHORIZATION)?.to_str().ok()?.rsplit('.').next()?.parse().ok()
}
