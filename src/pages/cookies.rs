//! The two cookies, and the hidden field that binds a form to a browser.
//!
//! One cookie names the browser. The other is a sign-in to the pages, and is new each time.

use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::header::COOKIE;

use super::{PageError, Visit};
use crate::secrets::{Digest, Purpose, Secret};

const BROWSER: &str = "hub-mcp-browser-";
const SESSION: &str = "hub-mcp-session";

impl Visit {
    /// This browser, which is given a cookie if it has none.
    pub fn browser(&self) -> Digest {
        self.cookies(BROWSER).next().unwrap_or_else(|| {
            // Two tabs that open at once each get a cookie, so each has a name of its own.
            let (name, secret) = (format!("{BROWSER}{:08x}", rand::random::<u32>()), Secret::random());
            self.set_cookie(&name, secret.expose(), None);
            secret.digest()
        })
    }

    pub fn is_browser(&self, browser: Digest) -> bool {
        self.cookies(BROWSER).any(|own| own == browser)
    }

    pub fn session_cookie(&self) -> Option<Digest> {
        self.cookies(SESSION).next()
    }

    pub fn set_session_cookie(&self, value: &str, lifetime: std::time::Duration) {
        self.set_cookie(SESSION, value, lifetime.try_into().ok());
    }

    /// Behind a sign-in, a form is for its `owner` and not for one sign-in, which another tab may replace.
    pub fn form_token(&self, browser: Digest, owner: Option<Digest>) -> Digest {
        let owner = owner.map(|owner| owner.to_string()).unwrap_or_default();
        self.cx().digests.digest(Purpose::Form, &[&browser.to_string(), &owner])
    }

    /// The browser that the posted form was made for.
    pub fn browser_of_form(&self, owner: Option<Digest>) -> Result<Digest, PageError> {
        let token = self.params.optional("form_token")?.unwrap_or_default();
        self.cookies(BROWSER)
            .find(|browser| self.form_token(*browser, owner).matches(token))
            .ok_or(PageError::ForeignForm)
    }

    /// The digests of the cookies whose names begin so. Other sites on the domain may have set malformed ones.
    fn cookies(&self, name: &str) -> impl Iterator<Item = Digest> {
        let name = self.full_name(name);
        let pairs =
            self.request.headers().get_all(COOKIE).flat_map(|header| header.as_bytes().split(|byte| *byte == b';'));
        let cookies = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?).ok());
        cookies
            .filter(move |cookie| cookie.name().starts_with(&name) && !cookie.value().is_empty())
            .map(|cookie| Digest::of(cookie.value()))
    }

    fn set_cookie(&self, name: &str, value: &str, max_age: Option<Duration>) {
        let mut cookie = Cookie::build(self.full_name(name), value.to_owned())
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_https())
            .finish();
        cookie.set_max_age(max_age);
        self.cookies_to_set.borrow_mut().push(cookie);
    }

    /// `__Host-` keeps a neighbouring subdomain from planting one.
    fn full_name(&self, name: &str) -> String {
        [if self.is_https() { "__Host-" } else { "" }, name].concat()
    }

    fn is_https(&self) -> bool {
        self.cx().settings.public_url.scheme() == "https"
    }
}
