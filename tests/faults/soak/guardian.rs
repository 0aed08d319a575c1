//! A guardian at the approval page, who tries again until the page shows that the action no longer waits.

use std::cell::RefCell;

use super::browsing::{open, submit, through_hubid};
use super::client::until_some;
use super::state::{ALLOWANCE, Soak};
use crate::support::{Browser, Form};

pub struct Guardian<'a> {
    soak: &'a Soak,
    member: u64,
    signed_in: RefCell<Option<Browser>>,
}

impl<'a> Guardian<'a> {
    pub fn new(soak: &'a Soak, member: u64) -> Self {
        Self { soak, member, signed_in: RefCell::default() }
    }

    pub async fn decide(&self, approval_url: &str, decision: &str) {
        until_some(decision, async || self.try_deciding(approval_url, decision).await).await;
    }

    async fn try_deciding(&self, approval_url: &str, decision: &str) -> Option<()> {
        let soak = self.soak;
        let signed_in = self.signed_in.borrow().clone();
        let mut browser = signed_in.or_else(|| Some(soak.site()?.browser()))?;
        loop {
            let page = open(soak, &mut browser, approval_url).await?;
            assert_eq!(page.status, 200, "{}", page.words());
            if let Some(form) = Form::all(&page, "/sign-in").pop() {
                through_hubid(soak, &mut browser, form, self.member).await?;
            } else if page.text.contains(r#"value="deny""#) {
                // Only now: a copy made after a failed sign-in would keep its notice, and be shown it for ever.
                self.signed_in.replace(Some(browser.clone()));
                let form = Form::on(&page, "/approvals/").set("allow_per_24h", &(ALLOWANCE / 100).to_string());
                let pressed = submit(soak, &mut browser, &form.set("decision", decision)).await?;
                assert_eq!(pressed.status, 303, "{}", pressed.words());
            } else {
                return Some(());
            }
        }
    }
}
