//! The three cookies. One names the browser, one is a sign-in to the pages, and one carries a notice to the next page.

use std::cell::{OnceCell, RefCell};
use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::header::COOKIE;

use crate::domain::MINUTE;
use crate::secrets::{Digest, Secret};

const BROWSER: &str = "hub-mcp-browser-";
const SESSION: &str = "hub-mcp-session";
const NOTICE: &str = "hub-mcp-notice";

/// Those that came with a request, and those to set in its reply.
pub struct Cookies {
    received: Vec<Cookie<'static>>,
    to_set: RefCell<Vec<Cookie<'static>>>,
    browser: OnceCell<Digest>,
    is_https: bool,
}

impl Cookies {
    /// Other sites on the domain may have set malformed ones, which are passed over.
    pub fn of(request: &HttpRequest, is_https: bool) -> Self {
        let pairs = request.headers().get_all(COOKIE).flat_map(|header| header.as_bytes().split(|byte| *byte == b';'));
        let received = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?.to_owned()).ok()).collect();
        Self { received, to_set: RefCell::default(), browser: OnceCell::new(), is_https }
    }

    /// This browser, which is given a cookie if it has none.
    pub fn browser(&self) -> Digest {
        *self.browser.get_or_init(|| {
            self.browsers().next().unwrap_or_else(|| {
                let secret = Secret::random();
                self.set(&format!("{BROWSER}{:08x}", rand::random::<u32>()), secret.expose(), None);
                secret.digest()
            })
        })
    }

    /// Two tabs that open at once each get a cookie, so a browser can go by several.
    pub fn browsers(&self) -> impl Iterator<Item = Digest> {
        self.values(BROWSER).map(Digest::of)
    }

    pub fn is_browser(&self, browser: Digest) -> bool {
        self.browsers().any(|own| own == browser)
    }

    pub fn session(&self) -> Option<Digest> {
        self.values(SESSION).next().map(Digest::of)
    }

    pub fn set_session(&self, value: &Secret, lifetime: Duration) {
        self.set(SESSION, value.expose(), Some(lifetime));
    }

    pub fn remove_session(&self) {
        self.set(SESSION, "", Some(Duration::ZERO));
    }

    pub fn notice(&self) -> Option<&str> {
        self.values(NOTICE).next()
    }

    pub fn set_notice(&self, value: &str) {
        self.set(NOTICE, value, Some(MINUTE));
    }

    pub fn remove_notice(&self) {
        self.set(NOTICE, "", Some(Duration::ZERO));
    }

    pub fn take_changes(&self) -> Vec<Cookie<'static>> {
        self.to_set.take()
    }

    /// Of the cookies whose names begin so.
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let name = self.full_name(name);
        let named = self.received.iter().filter(move |cookie| cookie.name().starts_with(&name));
        named.map(Cookie::value).filter(|value| !value.is_empty())
    }

    fn set(&self, name: &str, value: &str, lifetime: Option<Duration>) {
        let mut cookie = Cookie::build(self.full_name(name), value.to_owned())
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_https)
            .finish();
        cookie.set_max_age(lifetime.and_then(|lifetime| lifetime.try_into().ok()));
        self.to_set.borrow_mut().push(cookie);
    }

    /// `__Host-` keeps a neighbouring subdomain from planting one.
    fn full_name(&self, name: &str) -> String {
        [if self.is_https { "__Host-" } else { "" }, name].concat()
    }
}
