//! Profiles, alone and by the page.

use actix_web::web::Query;
use actix_web::{HttpRequest, HttpResponse, get};
use serde::Deserialize;

use crate::agents::caller;
use crate::{envelope, json_reply};

/// Whom the sends go to. Nobody else's profile is given without a wait.
pub const RECIPIENT: u32 = 3_000_000;
const PROFILE_REPLY_BYTES: usize = 600;

const FIELDS: &str = concat!(
    r#""name":"Mira Okafor","first":"Mira","last":"Okafor","email":"mira@example.com","#,
    r#""url":"https://hub.example/people/mira","location":"Lisbon","status":"active","#,
    r#""picture":{"thumbnail":"https://img.example/people/mira/thumbnail.jpg"},"ven_balance":{"balance":512.5},"#,
    r#""memberships":["Approved Member"],"is_merchant":false,"#,
    r#""statusInfo":{"message":"At the pavilion","timestamp":"2027-01-15T08:00:00.000Z"},"#,
    r#""profile":{"banking_iban":"XX00 0000 0000 0000","phone":"+000 000 000","about":"An invented member.""#,
);

fn user(id: u32) -> String {
    format!(r#"{{"id":{id},{FIELDS}}}}}"#)
}

/// One user's reply, padded with spaces so that its size does not depend on the id.
pub fn profile(id: u32) -> HttpResponse {
    let mut body = envelope(user(id)).into_bytes();
    body.resize(body.len().max(PROFILE_REPLY_BYTES), b' ');
    json_reply(body)
}

#[get("/user")]
pub async fn own_profile(request: HttpRequest) -> HttpResponse {
    caller(&request).map_or_else(|| HttpResponse::Unauthorized().finish(), profile)
}

#[derive(Deserialize)]
struct Paging {
    limit: Option<u8>,
}

#[get("/friends")]
pub async fn friends(paging: Query<Paging>) -> HttpResponse {
    let limit = paging.limit.unwrap_or(10);
    let items = (1..=limit.into()).map(user).collect::<Vec<_>>().join(",");
    json_reply(envelope(format_args!(
        r#"{{"total":500,"offset":0,"limit":{limit},"count":{limit},"items":[{items}]}}"#
    )))
}
