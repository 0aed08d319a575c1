//! Binding a form, and the address that shows it again, to the browser that it was made for.

use url::form_urlencoded::Serializer;

use super::notice::Unheeded;
use super::{PageError, Visit};
use crate::secrets::{Digest, Purpose};

const SIGNATURE: &str = "&signature=";

/// The fields of a form, to be carried in an address.
pub type Fields = Vec<(&'static str, String)>;

impl Visit {
    /// Behind a sign-in, a form is for its `owner` and not for one sign-in, which another tab may replace.
    pub fn form_token(&self, browser: Digest, owner: Option<Digest>) -> String {
        let for_owner = owner.map(|owner| format!(".{}", self.sign(browser, "owner", &owner.to_string())));
        format!("{}{}", self.sign(browser, "browser", ""), for_owner.unwrap_or_default())
    }

    /// The browser that the posted form was made for.
    pub fn browser_of_form(&self) -> Result<Digest, PageError> {
        let (for_browser, _) = self.posted_token()?;
        let mut browsers = self.cookies.browsers();
        browsers.find(|browser| self.sign(*browser, "browser", "").matches(for_browser)).ok_or(PageError::ForeignForm)
    }

    pub fn check_owner_of_form(&self, browser: Digest, owner: Digest) -> Result<(), PageError> {
        let (_, for_owner) = self.posted_token()?;
        let is_theirs = self.sign(browser, "owner", &owner.to_string()).matches(for_owner);
        if is_theirs { Ok(()) } else { Err(PageError::Unheeded(Unheeded::SomeoneElse)) }
    }

    /// An address that shows a form as it was filled in. It is signed, or a link could tick the boxes.
    pub fn signed_target(&self, path: &str, fields: &Fields) -> String {
        let target = format!("{path}?{}", Serializer::new(String::new()).extend_pairs(fields).finish());
        let signature = self.sign(self.cookies.browser(), "target", &target);
        format!("{target}{SIGNATURE}{signature}")
    }

    /// Whether this address is one that [`Self::signed_target`] made, in this browser.
    pub fn is_signed(&self) -> bool {
        self.target().rsplit_once(SIGNATURE).is_some_and(|(target, signature)| {
            self.cookies.browsers().any(|browser| self.sign(browser, "target", target).matches(signature))
        })
    }

    fn posted_token(&self) -> Result<(&str, &str), PageError> {
        let token = self.params.optional("form_token")?.unwrap_or_default();
        Ok(token.split_once('.').unwrap_or((token, "")))
    }

    fn sign(&self, browser: Digest, kind: &str, value: &str) -> Digest {
        self.cx().digests.digest(Purpose::Form, &[&browser.to_string(), kind, value])
    }
}
