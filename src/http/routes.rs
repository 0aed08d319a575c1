//! What happens around every request: an id, the guard, and the headers that every reply gets.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use actix_web::dev::{Service, ServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::error::ErrorInternalServerError;
use actix_web::http::ConnectionType;
use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::{App, Error, HttpMessage, rt};
use tracing::Instrument;

use super::chunked::ChunkedBody;
use super::health;
use super::origin::{self, Cors, Verdict};
use super::services::Services;
use crate::telemetry::RequestId;

const X_REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

enum Route<F> {
    Answered(ServiceResponse),
    /// Nearly every request, so it does not go through the router.
    Mcp(ServiceRequest),
    Other(F),
}

pub fn app(
    services: &Arc<Services>,
) -> App<
    impl ServiceFactory<ServiceRequest, Config = (), Response = ServiceResponse, Error = Error, InitError = ()> + use<>,
> {
    let app = App::new().configure(|app| {
        health::routes(services, app);
        services.oauth.routes(app);
        services.pages.routes(app);
    });
    let services = services.clone();
    app.wrap_fn(move |mut request, router| {
        let services = services.clone();
        let id = RequestId::generate();
        let span = id.span();
        let chunked_body = ChunkedBody::of(&mut request);
        let Verdict { cors, answer } = span.in_scope(|| origin::judge(&services.cx.settings, request.head()));
        let route = match answer {
            Some(answer) => Route::Answered(request.into_response(answer)),
            None if origin::is_mcp(request.path()) => Route::Mcp(request),
            // In a task of its own, so that a hang-up cannot stop a sign-in or a revocation between two steps.
            None => Route::Other(rt::spawn(router.call(request).instrument(span.clone()))),
        };
        let respond = async move {
            let mut response = match route {
                Route::Answered(response) => response,
                Route::Other(routed) => routed.await.map_err(ErrorInternalServerError)??,
                Route::Mcp(mut request) => {
                    let payload = request.take_payload();
                    let answer = services.mcp.serve(request.head(), payload).await;
                    request.into_response(answer)
                }
            };
            if let Some(body) = chunked_body {
                response = body.held_by(response);
            }
            finish(&services, &mut response, id, cors);
            Ok(response)
        };
        // Boxed here, so that each of actix's wrappers moves a pointer and not the whole state of a call.
        Box::pin(respond.instrument(span))
    })
}

fn finish(services: &Services, response: &mut ServiceResponse, id: RequestId, cors: Cors) {
    let request = response.request();
    let status = response.status().as_u16();
    // Never the query: the callback's holds a JWT.
    tracing::debug!(method = %request.method(), path = request.path(), status, "request");
    let head = response.response_mut().head_mut();
    cors.add_to(&mut head.headers);
    if let Ok(id) = HeaderValue::from_str(id.as_str()) {
        head.headers.insert(X_REQUEST_ID, id);
    }
    if services.draining.load(Ordering::Relaxed) {
        head.set_connection_type(ConnectionType::Close);
    }
}
