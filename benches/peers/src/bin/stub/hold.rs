//! The slow route: another person's profile is held back until the benchmark releases it.

use std::time::Duration;

use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, get, put};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::people::{RECIPIENT, profile};

const LONGEST_HOLD: Duration = Duration::from_secs(120);

/// Each held request subscribes, so the subscribers are the count of those waiting.
#[derive(Default)]
pub struct Gate(watch::Sender<()>);

#[get("/user/{id}")]
pub async fn slow_profile(gate: Data<Gate>, id: Path<u32>) -> HttpResponse {
    if *id == RECIPIENT {
        return profile(RECIPIENT);
    }
    match timeout(LONGEST_HOLD, gate.0.subscribe().changed()).await {
        Ok(_) => profile(*id),
        Err(_) => HttpResponse::GatewayTimeout().finish(),
    }
}

#[get("/control/waiting")]
pub async fn waiting(gate: Data<Gate>) -> String {
    gate.0.receiver_count().to_string()
}

#[put("/control/release")]
pub async fn release(gate: Data<Gate>) -> HttpResponse {
    gate.0.send_replace(());
    HttpResponse::NoContent().finish()
}
