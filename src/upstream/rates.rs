//! Ven's public rates. No credential is sent.

use std::sync::Arc;

use http::Method;
use url::Url;

use super::base::Base;
use super::reply::{Asked, interpret};
use super::target::Target;
use super::{Cause, Failure, Http, Market, Service};

pub struct Client {
    http: Arc<Http>,
    base: Base,
}

impl Client {
    pub fn new(http: Arc<Http>, url: &Url) -> Result<Self, http::Error> {
        Ok(Self { http, base: Base::new(url)? })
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
            let response = self.http.exchange(self.base.request(Method::GET, &target, None)?).await?;
            interpret(&response, &Asked::plainly(Service::Rates, &[]))?.into_data()?.ok_or(Cause::UnexpectedShape)
        };
        exchange.await.map_err(|cause| self.http.failed(Service::Rates, cause, false))
    }
}
