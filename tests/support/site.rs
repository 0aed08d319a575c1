use std::net::SocketAddr;

use hub_mcp::sandbox::Person;
use hub_mcp::testing::TestServer;
use reqwest::header::{HOST, HeaderMap};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use super::{Browser, Client, Connection};

/// One process, reached at its own address under the name in `PUBLIC_URL`, as through a proxy.
#[derive(Clone)]
pub struct Site {
    pub address: SocketAddr,
    pub url: String,
    pub http: reqwest::Client,
}

impl From<&TestServer> for Site {
    fn from(server: &TestServer) -> Self {
        let url = server.setup.settings["PUBLIC_URL"].trim_end_matches('/').into();
        Self { address: server.address, url, http: server.http.clone() }
    }
}

impl Site {
    /// `target` is a path, or a URL under `PUBLIC_URL`.
    pub fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let path = target.strip_prefix(&self.url).unwrap_or(target);
        assert!(path.starts_with('/'), "{target} is not on this site");
        let host = self.url.split_once("://").unwrap().1;
        self.http.request(method, format!("http://{}{path}", self.address)).header(HOST, host)
    }

    pub async fn get(&self, target: &str) -> Reply {
        Reply::to(self.request(Method::GET, target)).await
    }

    pub fn form(&self, target: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.request(Method::POST, target)
            .header("content-type", "application/x-www-form-urlencoded")
            .body(encode(fields))
    }

    pub fn json(&self, target: &str, body: &Value) -> RequestBuilder {
        self.request(Method::POST, target).header("content-type", "application/json").body(body.to_string())
    }

    pub fn browser(&self) -> Browser {
        Browser::new(self.clone())
    }

    /// Registers a client and connects it with every scope. A person with an agent key signs in with that.
    pub async fn connect(&self, who: &Person) -> Connection {
        Client::register(self).await.connect(who, &[]).await
    }
}

pub fn encode(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null unless the body is JSON.
    pub json: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::try_to(request).await.unwrap()
    }

    pub async fn try_to(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        let (status, headers, text) = (response.status().as_u16(), response.headers().clone(), response.text().await?);
        Ok(Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// A parameter of the URL that this redirects to.
    pub fn redirect_param(&self, name: &str) -> Option<String> {
        let url: url::Url = self.header("location")?.parse().unwrap();
        url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    /// What a reader sees of a page.
    pub fn words(&self) -> String {
        let page = scraper::Html::parse_document(&self.text);
        let styles = scraper::Selector::parse("style").unwrap();
        let style: String = page.select(&styles).flat_map(|style| style.text()).collect();
        let text = page.root_element().text().collect::<String>().replacen(&style, "", 1);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn assert_oauth_error(&self, status: u16, error: &str) {
        assert_eq!((self.status, self.json["error"].as_str()), (status, Some(error)), "{}", self.text);
    }
}
