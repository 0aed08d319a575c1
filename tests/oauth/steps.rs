//! The steps that many stories of signing in share.

use hub_mcp::sandbox::Person;

use crate::support::{Browser, Client, Form, REDIRECT_URI, Reply, World, run};

pub const DEVICE_FLOW: (&str, &str) = ("DEVICE_AUTHORIZATION_ENABLED", "true");
pub const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

impl World {
    /// Made by `clients create`, and called "Nightly reports".
    pub async fn operator_client(&self, id: &str, options: &[&str]) -> Client {
        let create = ["clients", "create", "--json", "--name", "Nightly reports", "--redirect-uri", REDIRECT_URI];
        let created = run(&self.server.setup, &[&create, &["--client-id", id][..], options].concat()).await;
        let secret = created.assert_done().json()["client_secret"].as_str().map(String::from);
        Client { secret, ..Client::known_as(&self.site, id) }
    }

    /// A new client's request, open in a new browser.
    pub async fn consent(&self) -> Consent {
        Consent::open(&self.client().await, self.site.browser()).await
    }
}

/// A consent page that waits for its decision.
#[derive(Clone)]
pub struct Consent {
    pub client: Client,
    pub browser: Browser,
    pub form: Form,
    /// The address that the client sent the browser to.
    pub target: String,
    verifier: String,
}

impl Consent {
    pub async fn open(client: &Client, mut browser: Browser) -> Self {
        let request = client.authorization(&[]);
        let form = Form::on(&browser.get(&request.target).await, "/consent");
        Self { client: client.clone(), browser, form, target: request.target, verifier: request.verifier }
    }

    pub async fn post(&mut self, fields: &[(&str, &str)]) -> Reply {
        self.browser.press(&filled(&self.form, fields)).await
    }

    pub async fn allow_as(&mut self, who: &Person) -> Reply {
        self.browser.decide_as(who, self.form.clone()).await
    }

    /// Chooses HubID, and gives the callback URL that it sends `member` back to.
    pub async fn visit_hubid(&mut self, member: impl ToString) -> String {
        let redirect = self.post(&[("decision", "member")]).await;
        self.browser.at_hubid(&redirect, member).await
    }

    pub async fn exchange(&self, redirect: &Reply) -> Reply {
        let code = redirect.redirect_param("code").unwrap_or_else(|| panic!("no code: {redirect:?}"));
        self.client.exchange(&code, &self.verifier, &[]).await
    }
}

pub fn filled(form: &Form, fields: &[(&str, &str)]) -> Form {
    fields.iter().fold(form.clone(), |form, (name, value)| form.set(name, value))
}

/// What a client's browser gets at `/authorize`.
pub async fn authorize(client: &Client, params: &[(&str, &str)]) -> Reply {
    client.site.get(&client.authorization(params).target).await
}

impl Reply {
    /// A page, and so no redirect.
    #[track_caller]
    pub fn assert_page(&self, status: u16, words: &str) {
        assert_eq!((self.status, self.header("location")), (status, None), "{}", self.words());
        assert_eq!(self.header("content-type"), Some("text/html; charset=utf-8"));
        assert!(self.words().contains(words), "expected {words:?} in: {}", self.words());
    }

    #[track_caller]
    pub fn assert_sent_back(&self, error: &str) {
        assert_eq!((self.status, self.redirect_param("error").as_deref()), (303, Some(error)), "{self:?}");
        assert!(self.redirect_param("iss").is_some() && self.redirect_param("code").is_none());
    }

    #[track_caller]
    pub fn assert_invalid_grant(&self) {
        self.assert_oauth_error(400, "invalid_grant");
    }

    #[track_caller]
    pub fn assert_limited(&self) {
        assert_eq!(self.status, 429, "{}", self.text);
        assert!((1..=60).contains(&self.header("retry-after").unwrap().parse::<u32>().unwrap()));
    }
}
