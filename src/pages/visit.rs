//! One request for a page: what came with it, and the ways to answer it.

use std::cell::RefCell;
use std::net::IpAddr;
use std::sync::Arc;

use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse};
use minijinja::Value;
use minijinja::value::Serde;

use super::cookies::Cookies;
use super::error::PageError;
use super::notice::Notice;
use super::safeguards;
use super::state::Pages;
use crate::auth::oauth::OAuth;
use crate::context::Context;
use crate::http::request::{Params, caller_address};

pub type Page = Result<HttpResponse, PageError>;

pub struct Visit {
    pub pages: Arc<Pages>,
    pub request: HttpRequest,
    /// The form of a POST, else the query.
    pub params: Params,
    pub cookies: Cookies,
    /// What the request before this one had to tell it.
    pub notice: Option<Notice>,
    warnings: RefCell<Vec<String>>,
}

impl Visit {
    pub fn new(pages: Arc<Pages>, request: HttpRequest) -> Self {
        let cookies = Cookies::of(&request, pages.oauth.cx.settings.public_url.scheme() == "https");
        let notice = cookies.notice().filter(|_| request.method() == Method::GET);
        let notice = notice.and_then(|cookie| Notice::decode(cookie, request.path()));
        if notice.is_some() {
            cookies.remove_notice();
        }
        let params = Params::parse(request.query_string().as_bytes());
        Self { pages, request, params, cookies, notice, warnings: RefCell::default() }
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

    /// Gives a warning for the template to place. If it does not, the warning goes at the top of the page.
    pub fn warning(&self, variables: Value) -> Result<Value, PageError> {
        let (template, _) = safeguards::WARNING_TEMPLATE;
        let html = self.pages.templates.render(template, variables).map_err(PageError::Broken)?;
        self.warnings.borrow_mut().push(html.clone());
        Ok(Value::from_safe_string(html))
    }

    pub fn render(&self, template: &str, variables: Value) -> Page {
        self.render_form(template, variables, false)
    }

    pub fn render_form(&self, template: &str, variables: Value, has_mistakes: bool) -> Page {
        let status = self.notice.as_ref().map_or(StatusCode::OK, Notice::status);
        self.render_as(if has_mistakes { StatusCode::BAD_REQUEST } else { status }, template, variables)
    }

    pub fn render_as(&self, status: StatusCode, template: &str, variables: Value) -> Page {
        if let Some(notice @ (Notice::Unheeded(_) | Notice::Postponed(_))) = &self.notice {
            self.warning(Serde(notice).into())?;
        }
        let warnings = self.warnings.take();
        let html = self.pages.templates.render(template, variables).map_err(PageError::Broken)?;
        Ok(HttpResponse::build(status)
            .content_type("text/html; charset=utf-8")
            .body(safeguards::apply(html, &warnings)))
    }

    /// Sends the browser to one of our own pages.
    pub fn go_to(&self, target: &str) -> Page {
        see_other(self.cx().settings.url(target))
    }

    pub fn go_with(&self, target: &str, notice: Notice) -> Page {
        self.cookies.set_notice(&notice.encode(path_of(target)));
        self.go_to(target)
    }
}

pub fn path_of(target: &str) -> &str {
    target.split_once('?').map_or(target, |(path, _)| path)
}

/// Always 303: a 307 would post the form, agent key and all, to the next site.
pub fn see_other(url: impl Into<String>) -> Page {
    Ok(HttpResponse::SeeOther().insert_header((header::LOCATION, url.into())).finish())
}
