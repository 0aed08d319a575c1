//! Who is signed in to the pages, and where a sign-in leads back to.

use actix_web::http::Method;
use minijinja::{Value, context};

use super::notice::Unheeded;
use super::visit::path_of;
use super::{Page, PageError, Visit};
use crate::auth::credentials::Identity;
use crate::auth::oauth::device::UserCode;
use crate::auth::sign_in::{PAGE_SESSION_LIFETIME, start_page_session};
use crate::domain::HubId;
use crate::store::PageSession;

pub const HOME: &str = "/connections";
const MAX_RETURN_BYTES: usize = 512;

impl Visit {
    pub async fn signed_in(&self) -> Result<Option<PageSession>, PageError> {
        let Some(cookie) = self.cookies.session() else { return Ok(None) };
        Ok(self.cx().store.page_session(&cookie.to_string(), self.cx().now()).await?)
    }

    pub async fn sign_in(&self, who: &Identity, return_to: &str) -> Page {
        let cookie = start_page_session(self.cx(), who, self.cookies.session()).await?;
        self.cookies.set_session(&cookie, PAGE_SESSION_LIFETIME);
        self.go_to(return_to)
    }

    /// Who posted a form that was made for them, in this browser.
    pub async fn poster(&self) -> Result<PageSession, PageError> {
        let browser = self.browser_of_form()?;
        let user = self.signed_in().await?.ok_or(PageError::Unheeded(Unheeded::SignedOut))?;
        self.check_owner_of_form(browser, user.owner)?;
        Ok(user)
    }

    /// What every page behind a sign-in knows of it.
    pub fn account(&self, user: &PageSession) -> Value {
        context! {
            name => user.name.clone(),
            hubid => user.principal.hubid,
            agent => user.principal.is_agent(),
            form_token => self.form_token(self.cookies.browser(), Some(user.owner)),
            return_to => self.return_to(),
        }
    }

    pub fn is_behind_sign_in(&self) -> bool {
        asks_for_sign_in(self.request.path())
    }

    /// This page, or the one that the posted form was on. A device's code is not lost on the way, nor whose
    /// allowed list it was.
    pub fn return_to(&self) -> String {
        let page = own_page(self.target());
        let is_post = self.request.method() == Method::POST;
        let posted = |name| self.params.all(name).next().filter(|_| is_post);
        let query = match page {
            "/activate" => posted("user_code").and_then(UserCode::parse).map(|code| format!("?user_code={code}")),
            "/allowed" => posted("agent").and_then(|id| id.parse::<HubId>().ok()).map(|id| format!("?agent={id}")),
            _ => None,
        };
        format!("{page}{}", query.unwrap_or_default())
    }
}

/// A sign-in leads back only to a page that asks for one.
pub fn own_page(target: &str) -> &str {
    let path = path_of(target);
    if !asks_for_sign_in(path) || !target.bytes().all(|byte| byte.is_ascii_graphic()) {
        return HOME;
    }
    [target, path].into_iter().find(|page| page.len() <= MAX_RETURN_BYTES).unwrap_or(HOME)
}

fn asks_for_sign_in(path: &str) -> bool {
    let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    [HOME, "/activate", "/activity", "/allowed", "/approvals"].contains(&path)
        || path.strip_prefix("/approvals/").is_some_and(is_id)
}
