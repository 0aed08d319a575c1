//! What an operator's tools ask of a running server.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use actix_web::dev::Server;
use actix_web::web::{self, ServiceConfig};
use actix_web::{App, HttpResponse, HttpServer};

use super::services::Services;
use crate::context::Context;

pub(super) fn routes(services: &Arc<Services>, app: &mut ServiceConfig) {
    let services = services.clone();
    app.route("/healthz", web::to(async || "ok\n")).route("/readyz", web::to(move || readiness(services.clone())));
}

/// HubID is left out: when it is down, every replica is as good as any other.
async fn readiness(services: Arc<Services>) -> HttpResponse {
    if services.draining.load(Ordering::Relaxed) {
        return HttpResponse::ServiceUnavailable().body("draining\n");
    }
    match services.cx.store.ping().await {
        Ok(()) => HttpResponse::Ok().body("ready\n"),
        Err(_) => HttpResponse::ServiceUnavailable().body("the database does not answer\n"),
    }
}

/// On a listener of its own, so that the public one never shows it.
pub fn metrics_server(cx: &Context) -> io::Result<Option<Server>> {
    let Some(address) = cx.settings.metrics_address else { return Ok(None) };
    let metrics = cx.metrics.clone();
    let scrape = move || {
        let text = metrics.render();
        async {
            HttpResponse::Ok().content_type("application/openmetrics-text; version=1.0.0; charset=utf-8").body(text)
        }
    };
    let server = HttpServer::new(move || App::new().route("/metrics", web::get().to(scrape.clone())));
    Ok(Some(server.workers(1).shutdown_timeout(1).disable_signals().bind(address)?.run()))
}
