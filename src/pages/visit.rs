//! One request for a page: its parameters, the checks on every form, and the headers on every reply.

use std::cell::RefCell;
use std::net::IpAddr;
use std::sync::Arc;

use actix_web::cookie::Cookie;
use actix_web::http::header::{self, HeaderValue};
use actix_web::http::{Method, StatusCode};
use actix_web::{HttpRequest, HttpResponse, web};
use minijinja::{Value, context};
use url::Url;

use super::{PageError, Pages};
use crate::auth::oauth::OAuth;
use crate::context::Context;
use crate::domain::is_loopback;
use crate::http::request::{MAX_FORM_BYTES, Params, caller_address, header, read_body};

pub type Page = Result<HttpResponse, PageError>;

/// Three that are often advised would break a sign-in. Chromium applies `form-action` to the redirects after a form;
/// `no-referrer` makes a form's `Origin` null; and `Cross-Origin-Opener-Policy` makes a client think its popup closed.
const HEADERS: [(header::HeaderName, &str); 5] = [
    (header::CACHE_CONTROL, "no-store"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self' data:; font-src data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
];

pub struct Visit {
    pub pages: Arc<Pages>,
    pub request: HttpRequest,
    /// The form of a POST, else the query.
    pub params: Params,
    pub(super) cookies_to_set: RefCell<Vec<Cookie<'static>>>,
}

impl Visit {
    pub async fn serve(
        pages: Arc<Pages>,
        request: HttpRequest,
        payload: web::Payload,
        handler: impl AsyncFn(&Self) -> Page,
    ) -> HttpResponse {
        let params = Params::parse(request.query_string().as_bytes());
        let mut visit = Self { pages, request, params, cookies_to_set: RefCell::default() };
        let page = async {
            // An address that is not served is 404, whoever posts to it.
            if visit.request.match_pattern().is_none() {
                return handler(&visit).await;
            }
            if visit.request.method() == Method::POST {
                visit.params = visit.read_form(payload).await?;
            } else if let Some(url) = visit.under_our_own_name() {
                return see_other(url);
            }
            handler(&visit).await
        };
        let mut response = page.await.unwrap_or_else(|error| visit.error_page(&error));
        for (name, value) in HEADERS {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        for cookie in visit.cookies_to_set.take() {
            let _ = response.add_cookie(&cookie);
        }
        response
    }

    pub fn cx(&self) -> &Arc<Context> {
        &self.pages.oauth.cx
    }

    pub fn oauth(&self) -> &OAuth {
        &self.pages.oauth
    }

    pub fn address(&self) -> IpAddr {
        caller_address(self.request.head(), &self.cx().settings.trusted_proxies)
    }

    /// The path and the query.
    pub fn target(&self) -> &str {
        self.request.uri().path_and_query().map_or("/", |target| target.as_str())
    }

    pub fn render(&self, template: &str, variables: Value) -> Page {
        self.render_as(StatusCode::OK, template, variables)
    }

    pub fn render_as(&self, status: StatusCode, template: &str, variables: Value) -> Page {
        let html = self.pages.templates.render(template, variables).map_err(PageError::Broken)?;
        Ok(HttpResponse::build(status).content_type("text/html; charset=utf-8").body(html))
    }

    /// Sends the browser to one of our own pages.
    pub fn go_to(&self, target: &str) -> Page {
        see_other(self.cx().settings.url(target))
    }

    async fn read_form(&self, payload: web::Payload) -> Result<Params, PageError> {
        let head = self.request.head();
        let is_ours = |origin: &HeaderValue| origin == self.cx().settings.issuer.as_str();
        if !head.headers.get_all(header::ORIGIN).all(is_ours) {
            return Err(PageError::ForeignForm);
        }
        Ok(Params::parse(&read_body(head, payload.into_inner(), MAX_FORM_BYTES).await?))
    }

    /// A cookie set for `localhost` does not come back to `127.0.0.1`, so on loopback a browser is moved to the name
    /// in `PUBLIC_URL` before it is given one.
    fn under_our_own_name(&self) -> Option<String> {
        let ours = &self.cx().settings.public_url;
        let asked = Url::parse(&format!("http://{}", header(self.request.head(), header::HOST)?)).ok()?;
        let alias = ours.scheme() == "http"
            && is_loopback(&asked)
            && asked.port() == ours.port()
            && asked.host() != ours.host();
        alias.then(|| self.cx().settings.url(self.target()))
    }

    fn error_page(&self, error: &PageError) -> HttpResponse {
        let (status, title, advice) = error.explain();
        match error {
            PageError::Broken(cause) => tracing::error!(%cause, "a page could not be rendered"),
            _ => tracing::debug!(reason = %error, "showed an error page"),
        }
        let sign_in_at = if let PageError::SignedOut { return_to } = error { Some(return_to.clone()) } else { None };
        let variables = context! { title, message => error.to_string(), advice, sign_in_at, status => status.as_u16() };
        let plain =
            |_| HttpResponse::build(status).content_type("text/plain; charset=utf-8").body(format!("{error} {advice}"));
        let mut response = self.render_as(status, "error.html", variables).unwrap_or_else(plain);
        if let PageError::Limited(limit) = error {
            response.headers_mut().insert(header::RETRY_AFTER, limit.seconds.into());
        }
        response
    }
}

/// Always 303: a 307 would post the form, agent key and all, to the next site.
pub fn see_other(url: impl Into<String>) -> Page {
    Ok(HttpResponse::SeeOther().insert_header((header::LOCATION, url.into())).finish())
}
