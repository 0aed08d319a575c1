//! What happens around every page: reading its form, showing its error, and the headers on its reply.

use std::sync::LazyLock;

use actix_web::http::Method;
use actix_web::http::header::{self, HeaderValue};
use actix_web::{HttpResponse, web};
use minijinja::context;
use url::Url;

use super::notice::Notice;
use super::safeguards::STYLE_SOURCE;
use super::visit::see_other;
use super::{Page, PageError, Visit};
use crate::domain::is_loopback;
use crate::http::request::{MAX_FORM_BYTES, Params, header, read_body};

static CONTENT_SECURITY_POLICY: LazyLock<String> = LazyLock::new(|| {
    format!(
        "default-src 'none'; style-src 'self' {}; img-src 'self' data:; font-src data:; base-uri 'none'; \
         frame-ancestors 'none'",
        *STYLE_SOURCE
    )
});

pub async fn serve(mut visit: Visit, payload: web::Payload, handler: impl AsyncFn(&Visit) -> Page) -> HttpResponse {
    let mut response = match answer(&mut visit, payload, handler).await {
        Ok(response) => response,
        Err(error) => explain(&visit, &error).await,
    };
    protect(&mut response);
    for cookie in visit.cookies.take_changes() {
        let _ = response.add_cookie(&cookie);
    }
    response
}

async fn answer(visit: &mut Visit, payload: web::Payload, handler: impl AsyncFn(&Visit) -> Page) -> Page {
    // An address that is not served is 404, whoever posts to it.
    if visit.request.match_pattern().is_none() {
        return handler(visit).await;
    }
    if visit.request.method() == Method::POST {
        visit.params = read_form(visit, payload).await?;
    } else if let Some(url) = under_our_own_name(visit) {
        return see_other(url);
    }
    match handler(visit).await {
        Err(PageError::Unheeded(why)) => visit.go_with(&visit.return_to(), Notice::Unheeded(why)),
        page => page,
    }
}

async fn read_form(visit: &Visit, payload: web::Payload) -> Result<Params, PageError> {
    let head = visit.request.head();
    let is_ours = |origin: &HeaderValue| origin == visit.cx().settings.issuer.as_str();
    if !head.headers.get_all(header::ORIGIN).all(is_ours) {
        return Err(PageError::ForeignForm);
    }
    Ok(Params::parse(&read_body(head, payload.into_inner(), MAX_FORM_BYTES).await?))
}

/// A cookie set for `localhost` does not come back to `127.0.0.1`, so on loopback a browser is moved to the name in
/// `PUBLIC_URL` before it is given one.
fn under_our_own_name(visit: &Visit) -> Option<String> {
    let ours = &visit.cx().settings.public_url;
    let asked = Url::parse(&format!("http://{}", header(visit.request.head(), header::HOST)?)).ok()?;
    let is_alias =
        ours.scheme() == "http" && is_loopback(&asked) && asked.port() == ours.port() && asked.host() != ours.host();
    is_alias.then(|| visit.cx().settings.url(visit.target()))
}

async fn explain(visit: &Visit, error: &PageError) -> HttpResponse {
    error.log();
    let (status, title, advice) = error.explain();
    // These two can come of being signed in as the wrong person, or no longer at all.
    let concerns_sign_in = matches!(error, PageError::NotFound | PageError::ForeignForm) && visit.is_behind_sign_in();
    let user = if concerns_sign_in { visit.signed_in().await.unwrap_or_default() } else { None };
    let variables = context! {
        title,
        message => error.to_string(),
        advice,
        status => status.as_u16(),
        sign_in_at => (concerns_sign_in && user.is_none()).then(|| visit.return_to()),
        account => user.map(|user| visit.account(&user)),
    };
    let plain =
        |_| HttpResponse::build(status).content_type("text/plain; charset=utf-8").body(format!("{error} {advice}"));
    let mut response = visit.render_as(status, "error.html", variables).unwrap_or_else(plain);
    if let PageError::Limited(limit) = error {
        response.headers_mut().insert(header::RETRY_AFTER, limit.seconds.into());
    }
    response
}

/// Three that are often advised would break a sign-in. Chromium applies `form-action` to the redirects after a form;
/// `no-referrer` makes a form's `Origin` null; and `Cross-Origin-Opener-Policy` makes a client think its popup closed.
fn protect(response: &mut HttpResponse) {
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY.as_str()),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
}
