//! The floor: a bare actix and reqwest proxy that checks nothing.

use actix_web::error::ErrorBadGateway;
use actix_web::http::header::ContentType;
use actix_web::web::{self, Bytes, Data};
use actix_web::{App, HttpResponse, HttpServer};
use hub_mcp_peers::profile::{Arguments, HubId};
use hub_mcp_peers::settings;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request<'a> {
    id: u64,
    method: &'a str,
    params: Params,
}

#[derive(Deserialize)]
struct Params {
    #[serde(default)]
    arguments: Arguments,
}

struct Floor {
    hubid: HubId,
    tool_list: String,
}

async fn answer(floor: Data<Floor>, body: Bytes) -> actix_web::Result<HttpResponse> {
    let Request { id, method, params } = serde_json::from_slice(&body)?;
    let reply = if method == "tools/list" {
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{}}}"#, floor.tool_list)
    } else {
        let profile = serde_json::to_string(&floor.hubid.profile(params.arguments).await.map_err(ErrorBadGateway)?)?;
        let content = format!(r#"[{{"type":"text","text":{}}}]"#, serde_json::to_string(&profile)?);
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":{content},"structuredContent":{profile}}}}}"#)
    };
    Ok(HttpResponse::Ok().content_type(ContentType::json()).body(reply))
}

#[actix_web::main]
async fn main() -> anyhow::Result<()> {
    let tool_list = json!({ "tools": settings::tools::<Value>()? }).to_string();
    let floor = Data::new(Floor { hubid: HubId::from_environment()?, tool_list });
    let app = move || App::new().app_data(floor.clone()).route("/mcp", web::post().to(answer));
    Ok(HttpServer::new(app).workers(1).tcp_nodelay(true).bind(settings::address()?)?.run().await?)
}
