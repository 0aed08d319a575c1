//! What the endpoints that a client posts to have in common.

use std::net::IpAddr;
use std::sync::Arc;

use actix_web::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, HeaderValue, PRAGMA};
use actix_web::http::{Method, StatusCode};
use actix_web::{HttpRequest, HttpResponse, Resource, web};
use bytes::Bytes;

use super::error::{Code, OAuthError};
use super::service::OAuth;
use crate::http::request::{MAX_FORM_BYTES, Params, authorization, caller_address, has_content_type, read_body};

/// None of these may be repeated, whether or not the grant in use reads it (RFC 6749 §3.2).
const SINGLE: [&str; 11] = [
    "client_id",
    "client_secret",
    "code",
    "code_verifier",
    "device_code",
    "grant_type",
    "redirect_uri",
    "refresh_token",
    "scope",
    "token",
    "token_type_hint",
];

pub struct Post {
    pub oauth: Arc<OAuth>,
    pub request: HttpRequest,
    pub address: IpAddr,
    pub body: Bytes,
}

impl Post {
    pub fn form(&self) -> Result<Params, OAuthError> {
        let head = self.request.head();
        if head.headers.contains_key(CONTENT_TYPE) && !has_content_type(head, "application/x-www-form-urlencoded") {
            return Err(OAuthError::new(
                Code::InvalidRequest,
                "Content-Type must be application/x-www-form-urlencoded",
            ));
        }
        let form = Params::parse(&self.body);
        SINGLE.into_iter().try_for_each(|name| form.optional(name).map(drop))?;
        Ok(form)
    }
}

pub fn endpoint<F>(oauth: &Arc<OAuth>, path: &'static str, handler: fn(Post) -> F) -> Resource
where
    F: Future<Output = Result<HttpResponse, OAuthError>> + 'static,
{
    let oauth = oauth.clone();
    web::resource(path).to(move |request: HttpRequest, payload: web::Payload| {
        let oauth = oauth.clone();
        async move {
            let answer = async { handler(receive(&oauth, &request, payload).await?).await };
            let mut response = answer.await.unwrap_or_else(|error| {
                tracing::debug!(
                    path,
                    error = <&str>::from(error.code),
                    reason = error.description,
                    "refused an OAuth request"
                );
                oauth.cx.metrics.oauth_refusal(error.code.into());
                error.into_response(authorization(request.head(), "Basic").is_some())
            });
            if response.status() == StatusCode::METHOD_NOT_ALLOWED {
                response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST, OPTIONS"));
            }
            response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
            response.headers_mut().insert(PRAGMA, HeaderValue::from_static("no-cache"));
            response
        }
    })
}

async fn receive(oauth: &Arc<OAuth>, request: &HttpRequest, payload: web::Payload) -> Result<Post, OAuthError> {
    if request.method() != Method::POST {
        return Err(OAuthError::new(Code::InvalidRequest, "use POST").with_status(StatusCode::METHOD_NOT_ALLOWED));
    }
    Ok(Post {
        oauth: oauth.clone(),
        request: request.clone(),
        address: caller_address(request.head(), &oauth.cx.settings.trusted_proxies),
        body: read_body(request.head(), payload.into_inner(), MAX_FORM_BYTES).await?,
    })
}
