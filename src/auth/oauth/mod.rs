//! The OAuth 2.1 authorization server. What a browser sees of it is in `pages`.

pub mod authorize;
mod client_auth;
pub mod device;
pub mod documents;
mod error;
pub mod headless;
mod metadata;
mod post;
mod register;
mod revoke;
mod token;

use std::sync::Arc;

use actix_web::web::{self, ServiceConfig};

use crate::auth::credentials::Sessions;
use crate::auth::limits::Limiter;
use crate::context::Context;
use client_auth::SlowSecrets;
use documents::Documents;
use post::endpoint;

/// The endpoints that a client's own code calls, and so the ones that a listed origin gets CORS on.
pub const CLIENT_PATHS: [&str; 4] = ["/token", "/register", "/revoke", "/device_authorization"];

pub struct OAuth {
    pub cx: Arc<Context>,
    pub sessions: Arc<Sessions>,
    pub limiter: Arc<Limiter>,
    pub documents: Documents,
    slow_secrets: SlowSecrets,
}

impl OAuth {
    pub fn new(sessions: Arc<Sessions>, limiter: Arc<Limiter>, documents: Documents) -> Arc<Self> {
        Arc::new(Self { cx: sessions.cx.clone(), sessions, limiter, documents, slow_secrets: SlowSecrets::default() })
    }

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
