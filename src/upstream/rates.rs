//! Ven's public rates. No credential is sent.

use std::sync::Arc;

use http::Method;
use url::Url;

use super::base::Base;
use super::classify;
use super::failure::{Cause, Failure};
use super::health::Health;
use super::market::Market;
use super::target::Target;
use super::transport::Http;

pub struct Client {
    http: Arc<Http>,
    health: Health,
    base: Base,
}

impl Client {
    pub(super) fn new(http: Arc<Http>, health: Health, url: &Url) -> Self {
        Self { http, health, base: Base::new(url) }
    }

    pub async fn exchange(&self) -> Result<Market, Failure> {
        self.get(Some(Target::new("/api/ven/exchange"))).await
    }

    pub async fn baskets(&self) -> Result<Market, Failure> {
        self.get(Some(Target::new("/api/ven/baskets"))).await
    }

    pub async fn summary(&self, currency: &str) -> Result<Market, Failure> {
        self.get(Target::new("/api/ven/rates-summary").segment(currency)).await
    }

    pub async fn probe(&self) -> Result<(), Cause> {
        self.http.probe(self.base.get("/api/ven/exchange")?).await
    }

    async fn get(&self, target: Option<Target>) -> Result<Market, Failure> {
        let exchange = async {
            let target = target.ok_or_else(|| Cause::Unreached("no such path".into()))?;
            let request = self.base.request(Method::GET, &target, None)?;
            let response = self.http.fetch_public(request, self.http.timeout).await?;
            classify::rates(&response).into_result()?.into_data()?.ok_or(Cause::UnexpectedShape)
        };
        exchange.await.map_err(|cause| self.health.failed(cause, false))
    }
}
