//! Ven's public rates. No credential is sent.

use std::sync::Arc;

use reqwest::Method;
use reqwest::header::ACCEPT;
use url::Url;

use super::http::JSON;
use super::reply::{Asked, interpret};
use super::target::Target;
use super::{Cause, Failure, Http, Market, Service};

pub struct Client {
    http: Arc<Http>,
    url: Url,
}

impl Client {
    pub fn new(http: Arc<Http>, url: &Url) -> Self {
        Self { http, url: url.clone() }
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
        self.http.probe(reqwest::Request::new(Method::GET, Target::new("/api/ven/exchange").under(&self.url)?)).await
    }

    async fn get(&self, target: Option<Target>) -> Result<Market, Failure> {
        let exchange = async {
            let target = target.ok_or_else(|| Cause::Unreached("no such path".into()))?;
            let mut request = reqwest::Request::new(Method::GET, target.under(&self.url)?);
            request.headers_mut().insert(ACCEPT, JSON);
            let response = self.http.exchange(request).await?;
            interpret(&response, &Asked::plainly(Service::Rates, &[]))?.into_data()?.ok_or(Cause::UnexpectedShape)
        };
        exchange.await.map_err(|cause| self.http.failed(Service::Rates, cause, false))
    }
}
