//! Which address leads to which page.

use std::sync::Arc;

use actix_web::web::{self, ServiceConfig};
use actix_web::{HttpResponse, Route, guard};

use super::account::HOME;
use super::serve::serve;
use super::{
    Page, PageError, Pages, Visit, activate, activity, allowed, approval, approvals, callback, connections, consent,
    home, sign_in,
};

impl Pages {
    pub fn routes(self: &Arc<Self>, app: &mut ServiceConfig) {
        let get = |route: Route| route.guard(guard::Any(guard::Get()).or(guard::Head()));
        let post = |route: Route| route.guard(guard::Post());
        app.route("/", get(self.page(home::show)))
            .route("/style.css", get(self.page(stylesheet)))
            .route("/authorize", get(self.page(consent::ask)))
            .route("/consent", get(self.page(consent::ask_again)))
            .route("/consent", post(self.page(consent::decide)))
            .route(callback::PATH, get(self.page(callback::returned)))
            .route(callback::FAILURE_PATH, get(self.page(callback::failed)))
            .route("/sign-in", get(self.page(async |visit| visit.go_to(HOME))))
            .route("/sign-in", post(self.page(sign_in::submit)))
            .route("/sign-out", post(self.page(sign_in::sign_out)))
            .route("/connections", get(self.page(connections::show)))
            .route("/connections", post(self.page(connections::change)))
            .route(approvals::PATH, get(self.page(approvals::show)))
            .route(approvals::PATH, post(self.page(approvals::decide)))
            .route("/approvals/{id}", get(self.page(approval::show)))
            .route("/approvals/{id}", post(self.page(approval::decide)))
            .route("/allowed", get(self.page(allowed::show)))
            .route("/allowed", post(self.page(allowed::change)))
            .route("/activity", get(self.page(activity::show)))
            .default_service(self.page(async |_| Err(PageError::NotFound)));
        if self.oauth.cx.settings.features.device_flow {
            app.route("/activate", get(self.page(activate::show)))
                .route("/activate", post(self.page(activate::submit)));
        }
    }

    fn page(self: &Arc<Self>, handler: impl AsyncFn(&Visit) -> Page + Copy + 'static) -> Route {
        let pages = self.clone();
        web::to(move |request, payload| serve(Visit::new(pages.clone(), request), payload, handler))
    }
}

async fn stylesheet(visit: &Visit) -> Page {
    Ok(HttpResponse::Ok().content_type("text/css; charset=utf-8").body(visit.pages.templates.stylesheet.clone()))
}
