//! The payments interchange, through which Ven is bought. Every request is signed, and made in the role of buyer.

use std::sync::Arc;

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use http::Method;
use http::header::CONTENT_TYPE;
use serde::Serialize;
use sha2::Sha256;

use super::base::{Base, JSON};
use super::classify::{self, Asked};
use super::health::Health;
use super::target::Target;
use super::transport::secret_header;
use super::values::Moment;
use super::{Cause, Failure, Http, Lenient, Page};
use crate::config;
use crate::domain::{Clock, HubId, Ven};
use crate::secrets::{Digest, Secret};

const ROLE: &str = "buyer";

shape! {
    pub struct Quote {
        ven_amount: String,
        currency: String,
        fiat_amount: String,
        needs_approval: bool,
        rate: String,
        remaining_24h: String,
    }
}

shape! {
    pub struct Order {
        id: OrderId,
        status: String,
        ven_amount: String,
        currency: String,
        fiat_amount: String,
        payment_url: String,
        created_at: Moment,
    }
}

/// Nothing says whether orders are numbered.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum OrderId {
    Number(i64),
    Text(String),
}

impl Lenient for OrderId {
    fn from_text(text: &str) -> Option<Self> {
        Some(text.parse().map_or_else(|_| Self::Text(text.into()), Self::Number))
    }

    fn from_integer(number: i64) -> Option<Self> {
        Some(Self::Number(number))
    }
}

#[derive(Serialize)]
pub struct Buyer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_name: Option<String>,
}

#[derive(Serialize)]
struct Purchase {
    ven_amount: String,
    currency: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    buyer: Option<Buyer>,
}

enum Endpoint {
    Quote(Purchase),
    ListOrders,
    CreateOrder(Purchase),
}

impl Endpoint {
    fn parts(&self) -> (Method, &'static str, Option<&Purchase>) {
        match self {
            Self::Quote(purchase) => (Method::POST, "/v1/quote", Some(purchase)),
            Self::ListOrders => (Method::GET, "/v1/orders", None),
            Self::CreateOrder(purchase) => (Method::POST, "/v1/orders", Some(purchase)),
        }
    }

    fn is_write(&self) -> bool {
        matches!(self, Self::CreateOrder(_))
    }
}

pub struct Client {
    http: Arc<Http>,
    health: Health,
    base: Base,
    secret: Secret,
    clock: Clock,
}

impl Client {
    pub(super) fn new(http: Arc<Http>, health: Health, service: &config::Service, clock: Clock) -> Self {
        Self { http, health, base: Base::new(&service.url), secret: service.secret.clone(), clock }
    }

    pub async fn quote(&self, user: HubId, amount: Ven, currency: String) -> Result<Quote, Failure> {
        self.ask(user, Endpoint::Quote(Purchase { ven_amount: amount.to_string(), currency, buyer: None })).await
    }

    pub async fn orders(&self, user: HubId) -> Result<Page<Order>, Failure> {
        self.ask(user, Endpoint::ListOrders).await
    }

    /// During an outage, the order does not leave.
    pub async fn order(&self, user: HubId, amount: Ven, currency: String, buyer: Buyer) -> Result<Order, Failure> {
        self.health.admit_write(self.orders(user)).await?;
        let purchase = Purchase { ven_amount: amount.to_string(), currency, buyer: Some(buyer) };
        self.ask(user, Endpoint::CreateOrder(purchase)).await
    }

    /// A signed request needs a real buyer, so only `doctor --agent-key-file` can try the secret.
    pub async fn probe(&self) -> Result<(), Cause> {
        self.http.probe(self.base.get("/health")?).await
    }

    async fn ask<T: Lenient>(&self, user: HubId, endpoint: Endpoint) -> Result<T, Failure> {
        let is_write = endpoint.is_write();
        let exchange = async {
            let response = self.http.exchange(self.signed(user, &endpoint)?, self.http.timeout).await?;
            let asked = Asked { has_effect: is_write, secrets: &[self.secret.expose().as_bytes()] };
            classify::payments(&response, asked).into_result()
        };
        let data = self.health.record(exchange.await, is_write)?.into_data();
        data.ok().flatten().ok_or_else(|| self.health.failed(Cause::UnexpectedShape, is_write))
    }

    fn signed(&self, user: HubId, endpoint: &Endpoint) -> Result<reqwest::Request, Cause> {
        let (method, path, purchase) = endpoint.parts();
        let body = purchase.and_then(|purchase| serde_json::to_vec(purchase).ok()).map(Bytes::from);
        let timestamp = self.clock.now().seconds();
        let signature = signature(&self.secret, timestamp, &method, path, user, body.as_deref().unwrap_or_default());
        let mut request = self.base.request(method, &Target::new(path), body)?;
        let headers = request.headers_mut();
        headers.insert(CONTENT_TYPE, JSON);
        headers.insert("x-pay-timestamp", timestamp.into());
        headers.insert("x-pay-user", user.into());
        headers.insert("x-pay-role", ROLE.try_into()?);
        headers.insert("x-pay-signature", secret_header(&signature)?);
        Ok(request)
    }
}

/// `path` leaves out any prefix that `PAYMENTS_URL` has.
fn signature(secret: &Secret, timestamp: i64, method: &Method, path: &str, user: HubId, body: &[u8]) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.expose().as_bytes()).expect("HMAC takes a key of any length");
    mac.update(format!("{timestamp}\n{method}\n{path}\n{user}\n{ROLE}\n{}", Digest::of(body)).as_bytes());
    hex::encode(mac.finalize().into_bytes())
}

#[test]
fn the_signature_matches_a_known_one() {
    let body = br#"{"ven_amount":"200","currency":"USD"}"#;
    let signed = signature(&"test-secret".into(), 1_800_000_000, &Method::POST, "/v1/quote", 42, body);
    assert_eq!(signed, "e997ec1a98041778bac05ca4ab3a81d5eba221bdc5010cc746430c0fb4b4fe5d");
}
