//! A cheap stand-in for HubID and Zeke. All of its data is invented, and it checks no credential.

mod agents;
mod hold;
mod people;
mod sized;
mod writes;

use std::fmt::Display;
use std::time::Duration;

use actix_web::http::header::ContentType;
use actix_web::web::Data;
use actix_web::{App, HttpResponse, HttpServer};
use hub_mcp_peers::settings;

/// HubID's success envelope around `data`.
fn envelope(data: impl Display) -> String {
    format!(r#"{{"status":"success","errors":[],"code":200,"time":0,"data":{data}}}"#)
}

fn json_reply(body: impl actix_web::body::MessageBody + 'static) -> HttpResponse {
    HttpResponse::Ok().content_type(ContentType::json()).body(body)
}

#[actix_web::main]
async fn main() -> anyhow::Result<()> {
    let (gate, bodies) = (Data::new(hold::Gate::default()), Data::new(sized::Bodies::default()));
    let app = move || {
        App::new()
            .app_data(gate.clone())
            .app_data(bodies.clone())
            .service((people::own_profile, people::friends, agents::exchange_key, agents::standing))
            .service((writes::send, writes::wall_post, writes::hub))
            .service((sized::feed, sized::chat, sized::health, sized::resize_feed, sized::resize_chat))
            .service((hold::slow_profile, hold::waiting, hold::release))
    };
    // The long keep-alive stops a pooled connection from closing as a contender's next round begins.
    let server = HttpServer::new(app).workers(1).backlog(4096).tcp_nodelay(true).keep_alive(Duration::from_secs(600));
    Ok(server.shutdown_timeout(0).bind(settings::address()?)?.run().await?)
}
