use std::sync::Arc;
use std::sync::atomic::Ordering;

use actix_web::dev::{Service, ServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::http::ConnectionType;
use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::{App, Error};
use futures_util::future::Either;

use super::guard::{self, Verdict};
use super::{Services, health};
use crate::logs::{REQUEST_ID, RequestId};

const X_REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Every request is given an id and meets the guard. `/mcp` is answered there and then, without the router.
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
    app.wrap_fn(move |request, router| {
        let (services, id) = (services.clone(), RequestId::generate());
        let verdict = REQUEST_ID.sync_scope(id, || guard::judge(&services.cx.settings, request.head()));
        let Verdict { cors, answer } = verdict;
        let routed = match answer {
            None if !guard::is_mcp(request.path()) => Either::Left(router.call(request)),
            answer => Either::Right((request.into_parts(), answer)),
        };
        REQUEST_ID.scope(id, async move {
            let mut response = match routed {
                Either::Left(routed) => routed.await?,
                Either::Right(((request, _), Some(answer))) => ServiceResponse::new(request, answer),
                Either::Right(((request, payload), None)) => {
                    let answer = services.mcp.serve(request.head(), payload).await;
                    ServiceResponse::new(request, answer)
                }
            };
            tracing::debug!(method = %response.request().method(), path = response.request().path(), status = response.status().as_u16(), "request");
            let head = response.response_mut().head_mut();
            cors.add_to(&mut head.headers);
            if let Ok(id) = HeaderValue::from_str(id.as_str()) {
                head.headers.insert(X_REQUEST_ID, id);
            }
            if services.draining.load(Ordering::Relaxed) {
                head.set_connection_type(ConnectionType::Close);
            }
            Ok(response)
        })
    })
}
