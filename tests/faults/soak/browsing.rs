//! A browser that meets a different replica at each step. A step gives nothing if it must be begun again.

use reqwest::header::ORIGIN;
use reqwest::{Method, RequestBuilder};

use super::state::Soak;
use crate::support::{Browser, Form, Reply, Site};

/// Gives nothing if the reply is lost, or says that the server or HubID is unavailable.
pub async fn ask(soak: &Soak, browser: &mut Browser, request: impl FnOnce(&Site) -> RequestBuilder) -> Option<Reply> {
    let reply = browser.try_send(request(&soak.site()?)).await.ok()?;
    assert_ne!(reply.status, 500, "{}", reply.text);
    (reply.status < 500).then_some(reply)
}

pub async fn open(soak: &Soak, browser: &mut Browser, target: &str) -> Option<Reply> {
    ask(soak, browser, |site| site.request(Method::GET, target)).await
}

pub async fn submit(soak: &Soak, browser: &mut Browser, form: &Form) -> Option<Reply> {
    let fields: Vec<_> = form.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    ask(soak, browser, |site| site.form(&form.action, &fields).header(ORIGIN, &site.url)).await
}

/// Submits a consent or sign-in form as a member, and gives the callback's reply.
pub async fn through_hubid(soak: &Soak, browser: &mut Browser, form: Form, member: u64) -> Option<Reply> {
    let to_hubid = submit(soak, browser, &form.set("decision", "member")).await?;
    let at_hubid = browser.site.http.get(format!("{}&member={member}", to_hubid.header("location")?));
    let from_hubid = Reply::try_to(at_hubid).await.ok()?;
    open(soak, browser, from_hubid.header("location")?).await
}
