use std::sync::Arc;

use actix_web::web::{self, ServiceConfig};

use super::post::endpoint;
use super::service::OAuth;
use super::{device, metadata, register, revoke, token};

/// The endpoints that a client's own code calls, and so the ones that a listed origin gets CORS on.
pub const CLIENT_PATHS: [&str; 4] = ["/token", "/register", "/revoke", "/device_authorization"];

impl OAuth {
    /// A feature that is off has no route.
    pub fn routes(self: &Arc<Self>, app: &mut ServiceConfig) {
        let settings = &self.cx.settings;
        for (path, document) in metadata::documents(settings) {
            app.service(web::resource(path).get(move || std::future::ready(web::Json(document.clone()))));
        }
        app.service(endpoint(self, "/token", token::exchange));
        app.service(endpoint(self, "/revoke", revoke::revoke));
        if settings.features.registration {
            app.service(endpoint(self, "/register", register::register));
        }
        if settings.features.device_flow {
            app.service(endpoint(self, "/device_authorization", device::start));
        }
    }
}
