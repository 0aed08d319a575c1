//! All that a browser sees, rendered from `templates/`. Every form works without JavaScript.

mod activate;
mod approvals;
mod callback;
mod choices;
mod connections;
mod consent;
mod cookies;
mod error;
mod home;
mod sends;
mod sign_in;
mod templates;
mod visit;

use std::sync::Arc;

use actix_web::web::{self, ServiceConfig};
use actix_web::{HttpResponse, Route, guard};

pub use templates::Templates;

use crate::auth::oauth::OAuth;
use error::PageError;
use visit::{Page, Visit};

pub struct Pages {
    oauth: Arc<OAuth>,
    templates: Templates,
}

impl Pages {
    pub fn new(oauth: Arc<OAuth>, templates: Templates) -> Arc<Self> {
        Arc::new(Self { oauth, templates })
    }

    pub fn routes(self: &Arc<Self>, app: &mut ServiceConfig) {
        let get = |route: Route| route.guard(guard::Any(guard::Get()).or(guard::Head()));
        let post = |route: Route| route.guard(guard::Post());
        app.route("/", get(self.page(home::show)))
            .route("/style.css", get(self.page(stylesheet)))
            .route("/authorize", get(self.page(consent::ask)))
            .route("/consent", post(self.page(consent::decide)))
            .route(callback::PATH, get(self.page(callback::returned)))
            .route("/sign-in", post(self.page(sign_in::submit)))
            .route("/sign-out", post(self.page(sign_in::sign_out)))
            // A form that is shown again leaves its address in the tab, where it may be opened anew.
            .route("/consent", get(self.page(async |_| Err(PageError::RequestOver))))
            .route("/sign-in", get(self.page(async |visit| visit.go_to(sign_in::HOME))))
            .route("/connections", get(self.page(connections::show)))
            .route("/connections", post(self.page(connections::change)))
            .route("/approvals/{id}", get(self.page(approvals::show)))
            .route("/approvals/{id}", post(self.page(approvals::decide)))
            .default_service(self.page(async |_| Err(PageError::NotFound)));
        if self.oauth.cx.settings.features.device_flow {
            app.route("/activate", get(self.page(activate::ask))).route("/activate", post(self.page(activate::submit)));
        }
    }

    fn page(self: &Arc<Self>, handler: impl AsyncFn(&Visit) -> Page + Copy + 'static) -> Route {
        let pages = self.clone();
        web::to(move |request, payload| Visit::serve(pages.clone(), request, payload, handler))
    }
}

async fn stylesheet(visit: &Visit) -> Page {
    Ok(HttpResponse::Ok().content_type("text/css; charset=utf-8").body(visit.pages.templates.stylesheet.clone()))
}
