//! `hubid_get_profile`: one upstream request, cut down to a typed result.

use anyhow::Result;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, Url};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::settings::variable;

/// The tool's arguments.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    user_id: Option<u64>,
}

/// The tool's result.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Profile {
    id: u64,
    name: String,
    first: String,
    last: String,
    url: String,
    location: String,
    #[serde(deserialize_with = "thumbnail")]
    picture: String,
    status: String,
    #[serde(skip_deserializing, default = "agent")]
    principal: &'static str,
    email: String,
    #[serde(deserialize_with = "balance")]
    ven_balance: f64,
    memberships: Vec<String>,
    #[serde(rename = "statusInfo")]
    status_info: StatusInfo,
    is_merchant: bool,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct StatusInfo {
    message: String,
    timestamp: String,
}

fn agent() -> &'static str {
    "agent"
}

fn thumbnail<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Picture {
        thumbnail: String,
    }
    Ok(Picture::deserialize(input)?.thumbnail)
}

fn balance<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    #[derive(Deserialize)]
    struct Wallet {
        balance: f64,
    }
    Ok(Wallet::deserialize(input)?.balance)
}

#[derive(Deserialize)]
struct Envelope {
    data: Profile,
}

/// A pooled HubID client, with its URL and headers built once.
#[derive(Clone)]
pub struct HubId {
    client: Client,
    own_profile: Url,
}

impl HubId {
    /// Reads `HUBID_URL`, `HUBID_JWT` and `HUBID_PRIVATE_KEY`.
    pub fn from_environment() -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        headers.insert(AUTHORIZATION, format!("Bearer {}", variable("HUBID_JWT")?).parse()?);
        headers.insert("private-key", variable("HUBID_PRIVATE_KEY")?.parse()?);
        Ok(Self {
            client: Client::builder().default_headers(headers).no_proxy().build()?,
            own_profile: Url::parse(&variable("HUBID_URL")?)?.join("/user")?,
        })
    }

    /// Fetches the caller's profile, or that of `user_id`.
    pub async fn profile(&self, arguments: Arguments) -> reqwest::Result<Profile> {
        let request = match arguments.user_id {
            None => self.client.get(self.own_profile.clone()),
            Some(id) => self.client.get(format!("{}/{id}", self.own_profile)),
        };
        Ok(request.send().await?.error_for_status()?.json::<Envelope>().await?.data)
    }
}
