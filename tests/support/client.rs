use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hub_mcp::sandbox::Person;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::site::encode;
use super::{Connection, Form, Reply, Site};

/// Never requested.
pub const REDIRECT_URI: &str = "http://127.0.0.1:9/callback";

/// An OAuth client. In any list of parameters, a later one replaces an earlier, and an empty one is left out.
#[derive(Clone)]
pub struct Client {
    pub site: Site,
    pub id: String,
    pub secret: Option<String>,
    pub redirect_uri: String,
}

pub struct Authorization {
    pub target: String,
    pub verifier: String,
}

impl Client {
    pub fn known_as(site: &Site, id: &str) -> Self {
        Self { site: site.clone(), id: id.into(), secret: None, redirect_uri: REDIRECT_URI.into() }
    }

    pub async fn register(site: &Site) -> Self {
        Self::register_with(site, json!({ "client_name": "Test client", "redirect_uris": [REDIRECT_URI] })).await
    }

    pub async fn register_with(site: &Site, metadata: Value) -> Self {
        let reply = Reply::to(site.json("/register", &metadata)).await;
        assert_eq!(reply.status, 201, "{}", reply.text);
        let text = |value: &Value| value.as_str().map(String::from);
        let known = Self::known_as(site, reply.json["client_id"].as_str().unwrap());
        Self {
            secret: text(&reply.json["client_secret"]),
            redirect_uri: text(&reply.json["redirect_uris"][0]).unwrap(),
            ..known
        }
    }

    /// The same client, talking to another replica.
    pub fn at(&self, site: &Site) -> Self {
        Self { site: site.clone(), ..self.clone() }
    }

    pub fn authorization(&self, params: &[(&str, &str)]) -> Authorization {
        let verifier = BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", &self.redirect_uri),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
            ("state", "some state"),
        ];
        Authorization { target: format!("/authorize?{}", encode(&merged(&usual, params))), verifier }
    }

    /// Consents to every scope offered, and gives the code and its verifier. `fields` go into the consent form;
    /// `scope` among them is what the client asks for.
    pub async fn code(&self, who: &Person, fields: &[(&str, &str)]) -> (String, String) {
        let (asked, typed): (Vec<_>, Vec<_>) = fields.iter().copied().partition(|(name, _)| *name == "scope");
        let (mut browser, Authorization { target, verifier }) = (self.site.browser(), self.authorization(&asked));
        let form = Form::on(&browser.get(&target).await, "/consent").tick_all();
        let back = browser.decide_as(who, typed.iter().fold(form, |form, (name, value)| form.set(name, value))).await;
        (back.redirect_param("code").unwrap_or_else(|| panic!("no code: {back:?}")), verifier)
    }

    pub async fn connect(&self, who: &Person, fields: &[(&str, &str)]) -> Connection {
        let (code, verifier) = self.code(who, fields).await;
        Connection::new(self, &self.exchange(&code, &verifier, &[]).await)
    }

    pub async fn post(&self, path: &str, params: &[(&str, &str)]) -> Reply {
        let own = [("client_id", self.id.as_str()), ("client_secret", self.secret.as_deref().unwrap_or_default())];
        Reply::to(self.site.form(path, &merged(&own, params))).await
    }

    pub async fn exchange(&self, code: &str, verifier: &str, params: &[(&str, &str)]) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", &self.redirect_uri),
        ];
        self.post("/token", &merged(&usual, params)).await
    }

    pub async fn refresh(&self, token: &str, params: &[(&str, &str)]) -> Reply {
        self.post("/token", &merged(&[("grant_type", "refresh_token"), ("refresh_token", token)], params)).await
    }

    pub async fn revoke(&self, token: &str) -> Reply {
        self.post("/revoke", &[("token", token)]).await
    }
}

fn merged<'a>(usual: &[(&'a str, &'a str)], given: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let kept = usual.iter().filter(|(name, _)| !given.iter().any(|(other, _)| other == name));
    kept.chain(given).copied().filter(|(_, value)| !value.is_empty()).collect()
}
