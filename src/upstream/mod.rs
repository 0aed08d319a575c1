//! Typed clients for the four services. They are handed a credential, and never fetch one.

#[macro_use]
pub mod shape;

mod base;
mod budget;
mod classify;
mod failure;
mod flights;
mod health;
mod html;
pub mod hubid;
mod lenient;
mod lists;
mod market;
pub mod payments;
pub mod rates;
mod reply;
mod response;
mod target;
mod text;
mod transport;
mod values;
pub mod zeke;

use std::sync::Arc;

pub use failure::{Cause, Failure, Service};
pub use lenient::{Lenient, Reading};
pub use lists::{Counts, Feed, Page, Record};
pub use market::{Market, MarketObject};
pub use reply::Reply;
pub use response::read_body;
pub use transport::Http;
pub use values::{Amount, Moment};

use self::health::Health;
use crate::config::Settings;
use crate::domain::Clock;
use crate::telemetry::metrics::Metrics;

pub struct Upstream {
    pub http: Arc<Http>,
    pub hubid: hubid::Client,
    pub rates: rates::Client,
    pub payments: Option<payments::Client>,
    pub zeke: Option<zeke::Client>,
}

impl Upstream {
    pub fn new(settings: &Settings, clock: Clock, metrics: Arc<Metrics>) -> anyhow::Result<Self> {
        let http = Arc::new(Http::new(settings)?);
        let health = |service| Health::new(service, metrics.clone());
        let payments = |service| payments::Client::new(http.clone(), health(Service::Payments), service, clock.clone());
        let zeke = |service| {
            zeke::Client::new(http.clone(), health(Service::Zeke), service, settings.zeke_timeout, clock.clone())
        };
        Ok(Self {
            hubid: hubid::Client::new(http.clone(), health(Service::HubId), &settings.hubid)?,
            rates: rates::Client::new(http.clone(), health(Service::Rates), &settings.rates_url),
            payments: settings.payments.as_ref().map(payments),
            zeke: settings.zeke.as_ref().map(zeke),
            http,
        })
    }
}
