use std::collections::BTreeMap;

use hub_mcp::sandbox::Person;
use reqwest::header::{COOKIE, ORIGIN, SET_COOKIE};
use reqwest::{Method, RequestBuilder};
use scraper::{ElementRef, Html, Selector};

use super::{Reply, Site};

/// A cookie jar and a form filler. It follows a redirect only when asked to.
#[derive(Clone)]
pub struct Browser {
    pub site: Site,
    pub cookies: BTreeMap<String, String>,
}

impl Browser {
    pub fn new(site: Site) -> Self {
        Self { site, cookies: BTreeMap::new() }
    }

    pub async fn send(&mut self, request: RequestBuilder) -> Reply {
        self.try_send(request).await.unwrap()
    }

    pub async fn try_send(&mut self, request: RequestBuilder) -> reqwest::Result<Reply> {
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let reply = Reply::try_to(request.header(COOKIE, cookies.join("; "))).await?;
        for line in reply.headers.get_all(SET_COOKIE) {
            let (name, value) = line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
        Ok(reply)
    }

    pub async fn get(&mut self, target: &str) -> Reply {
        self.send(self.site.request(Method::GET, target)).await
    }

    pub async fn submit(&mut self, form: &Form) -> Reply {
        let fields: Vec<_> = form.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        self.send(self.site.form(&form.action, &fields).header(ORIGIN, &self.site.url)).await
    }

    /// Submits a form, and gives the page that it leads to, or its redirect to another site.
    pub async fn press(&mut self, form: &Form) -> Reply {
        let reply = self.submit(form).await;
        self.follow(reply).await
    }

    /// Opens an address, and gives the page that it leads to, or its redirect to another site.
    pub async fn go(&mut self, target: &str) -> Reply {
        let reply = self.get(target).await;
        self.follow(reply).await
    }

    /// Follows a redirect to one of the site's own pages, if that is what this is.
    pub async fn follow(&mut self, reply: Reply) -> Reply {
        match reply.header("location").filter(|url| url.starts_with(&format!("{}/", self.site.url))) {
            Some(url) => self.get(url).await,
            None => reply,
        }
    }

    /// Picks a member, or `deny`, at the sandbox's HubID, and gives the callback URL without opening it.
    pub async fn at_hubid(&self, redirect: &Reply, member: impl ToString) -> String {
        let url = redirect.header("location").unwrap_or_else(|| panic!("no redirect to HubID: {}", redirect.words()));
        let back = Reply::to(self.site.http.get(format!("{url}&member={}", member.to_string()))).await;
        back.header("location").unwrap().into()
    }

    /// Submits a consent or sign-in form as this person, and gives the last redirect.
    pub async fn decide_as(&mut self, who: &Person, form: Form) -> Reply {
        if let Some(key) = &who.agent_key {
            return self.submit(&form.set("decision", "agent").set("agent_key", key)).await;
        }
        let to_hubid = self.submit(&form.set("decision", "member")).await;
        let callback = self.at_hubid(&to_hubid, who.id).await;
        self.get(&callback).await
    }

    /// Opens a page that is behind a sign-in, and signs in if it asks.
    pub async fn open(&mut self, target: &str, who: &Person) -> Reply {
        let page = self.get(target).await;
        let Some(form) = Form::all(&page, "/sign-in").pop() else { return page };
        let signed_in = self.decide_as(who, form).await;
        self.follow(signed_in).await
    }
}

#[derive(Clone, Debug)]
pub struct Form {
    pub action: String,
    /// What it would send.
    pub fields: Vec<(String, String)>,
    /// Its checkboxes, ticked or not.
    pub offered: Vec<String>,
}

impl Form {
    /// The forms whose action begins so, as they stand untouched.
    pub fn all(page: &Reply, action: &str) -> Vec<Self> {
        let (html, [forms, inputs]) =
            (Html::parse_document(&page.text), ["form", "input[name]"].map(|css| Selector::parse(css).unwrap()));
        let pair = |input: ElementRef| {
            (input.attr("name").unwrap().to_owned(), input.attr("value").unwrap_or_default().to_owned())
        };
        let is_box = |input: &ElementRef| matches!(input.attr("type"), Some("checkbox" | "radio"));
        let is_checkbox = |input: &ElementRef| input.attr("type") == Some("checkbox");
        let read = |form: ElementRef| Self {
            action: form.attr("action").unwrap().into(),
            fields: form
                .select(&inputs)
                .filter(|input| !is_box(input) || input.attr("checked").is_some())
                .map(pair)
                .collect(),
            offered: form.select(&inputs).filter(is_checkbox).map(|input| pair(input).1).collect(),
        };
        html.select(&forms).map(read).filter(|form| form.action.starts_with(action)).collect()
    }

    #[track_caller]
    pub fn on(page: &Reply, action: &str) -> Self {
        Self::all(page, action)
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("no form for {action} on: {}", page.words()))
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        self.fields.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn set(self, name: &str, value: &str) -> Self {
        self.set_all(name, &[value])
    }

    /// With no values, removes the field.
    pub fn set_all(mut self, name: &str, values: &[impl AsRef<str>]) -> Self {
        self.fields.retain(|(key, _)| key != name);
        self.fields.extend(values.iter().map(|value| (name.into(), value.as_ref().into())));
        self
    }

    pub fn tick_all(self) -> Self {
        let offered = self.offered.clone();
        self.set_all("scope", &offered)
    }
}
