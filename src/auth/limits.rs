//! Rate limits, counted by the minute.
//!
//! Each process counts in memory, and shares through the store every count that passes a tenth of its limit. The
//! limit on writes is not here: it is counted in the transaction that claims a write.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::mpsc;

use crate::context::Context;
use crate::domain::{Id, Time, ToolError};
use crate::secrets::Digest;
use crate::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    Requests,
    Reads,
    /// Bounds the look-ups made for writes that the store, which counts exactly, would then refuse.
    WritePlans,
    Refreshes,
    Registrations,
    SignIns,
    HubidRedirects,
    HubidCallbacks,
    WrongAgentKeys,
    WrongClientSecrets,
    WrongUserCodes,
    DocumentFetches,
}

/// A limit, and whom it is counted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meter(Limit, [u8; 16]);

impl Limit {
    pub fn of_connection(self, id: Id) -> Meter {
        Meter(self, id.bits().to_be_bytes())
    }

    pub fn of_address(self, address: IpAddr) -> Meter {
        self.of(address_group(address))
    }

    pub fn of(self, subject: impl AsRef<[u8]>) -> Meter {
        Meter(self, Digest::of(subject).0.first_chunk().copied().unwrap_or_default())
    }
}

/// One household or server has a whole IPv6 /64.
pub fn address_group(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}

impl Meter {
    fn name(self) -> String {
        format!("{}:{}", <&str>::from(self.0), hex::encode(self.1))
    }

    fn named(name: &str) -> Option<Self> {
        let (limit, subject) = name.split_once(':')?;
        Some(Self(limit.parse().ok()?, hex::FromHex::from_hex(subject).ok()?))
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("too many requests: try again in {seconds} seconds")]
pub struct Limited {
    pub seconds: u64,
}

impl From<Limited> for ToolError {
    fn from(limited: Limited) -> Self {
        Self::RateLimited(limited.seconds)
    }
}

#[derive(Default)]
struct Count {
    minute: i64,
    here: i64,
    elsewhere: i64,
    unshared: bool,
}

pub struct Limiter {
    cx: Arc<Context>,
    process: Id,
    counts: papaya::HashMap<Meter, Mutex<Count>>,
    to_share: mpsc::UnboundedSender<Meter>,
    /// Held while counts are written, so that an older one from `share` cannot land on an exact one.
    unshared: tokio::sync::RwLock<mpsc::UnboundedReceiver<Meter>>,
}

impl Limiter {
    pub fn new(cx: Arc<Context>) -> Arc<Self> {
        let (to_share, unshared) = mpsc::unbounded_channel();
        Arc::new(Self {
            cx,
            process: Id::generate(),
            counts: papaya::HashMap::new(),
            to_share,
            unshared: unshared.into(),
        })
    }

    /// Counts one, without waiting for anything.
    pub fn take(&self, meter: Meter, now: Time) -> Result<(), Limited> {
        self.change(meter, now, 1).map(drop)
    }

    /// Counts one, and asks the store at once what the other processes have counted.
    pub async fn take_exactly(self: &Arc<Self>, meter: Meter) -> Result<(), Limited> {
        let now = self.cx.now();
        let here = self.change(meter, now, 1)?;
        let _not_sharing = self.unshared.read().await;
        let this = self.clone();
        let elsewhere = self.cx.store.write(move |tx| async move {
            tx.lock(meter.name()).await?;
            let latest = this.with_count(meter, now, |count| count.here);
            tx.share_count(now.minute(), &meter.name(), this.process, latest).await?;
            tx.count_elsewhere(now.minute(), &meter.name(), this.process).await
        });
        // If the store is down, so is whatever the caller does next.
        self.judge(meter, here + elsewhere.await.unwrap_or(0), now)
    }

    /// Takes back one that turned out not to count, such as a key that was right.
    pub fn give_back(&self, meter: Meter) {
        let _ = self.change(meter, self.cx.now(), -1);
    }

    /// Whether one more could be counted.
    pub fn check(&self, meter: Meter) -> Result<(), Limited> {
        let now = self.cx.now();
        self.judge(meter, self.with_count(meter, now, |count| count.here + count.elsewhere) + 1, now)
    }

    fn change(&self, meter: Meter, now: Time, by: i64) -> Result<i64, Limited> {
        self.with_count(meter, now, |count| {
            if by > 0 {
                self.judge(meter, count.here + count.elsewhere + by, now)?;
            }
            count.here = (count.here + by).max(0);
            if !count.unshared && (by < 0 || count.here > self.allowed(meter.0) / 10) {
                count.unshared = self.to_share.send(meter).is_ok();
            }
            Ok(count.here)
        })
    }

    fn judge(&self, Meter(limit, _): Meter, total: i64, now: Time) -> Result<(), Limited> {
        if total <= self.allowed(limit) {
            return Ok(());
        }
        self.cx.metrics.rate_limited(limit.into());
        Err(Limited { seconds: now.seconds_left_of_minute() })
    }

    fn allowed(&self, limit: Limit) -> i64 {
        use Limit::*;
        let per_minute = &self.cx.settings.per_minute;
        i64::from(match limit {
            Requests => per_minute.requests,
            Reads => per_minute.reads,
            WritePlans => per_minute.writes.saturating_mul(2),
            Refreshes => per_minute.anonymous,
            Registrations | SignIns | HubidRedirects | HubidCallbacks | WrongAgentKeys | WrongClientSecrets => {
                per_minute.anonymous
            }
            WrongUserCodes => per_minute.wrong_user_codes,
            DocumentFetches => per_minute.document_fetches,
        })
    }

    fn with_count<T>(&self, meter: Meter, now: Time, act: impl FnOnce(&mut Count) -> T) -> T {
        let counts = self.counts.pin();
        let mut count = counts.get_or_insert_with(meter, Mutex::default).lock().unwrap_or_else(PoisonError::into_inner);
        // A caller that read the clock just before the minute turned counts in the new one.
        if !(count.minute - 1..=count.minute).contains(&now.minute()) {
            *count = Count { minute: now.minute(), ..Count::default() };
        }
        act(&mut count)
    }

    /// Writes this process's larger counts, and reads those of the others.
    pub async fn share(&self) -> store::Result<()> {
        let (now, process) = (self.cx.now(), self.process);
        let mut meters = self.unshared.write().await;
        let latest = |meter: Meter| {
            self.with_count(meter, now, |count| {
                count.unshared = false;
                (meter.name(), count.here)
            })
        };
        let counts: Vec<_> = std::iter::from_fn(|| meters.try_recv().ok()).take(5000).map(latest).collect();
        if !counts.is_empty() {
            let share = move |tx: store::Tx| async move {
                for (name, count) in counts {
                    tx.share_count(now.minute(), &name, process, count).await?;
                }
                Ok(())
            };
            self.cx.store.write(share).await?;
        }
        drop(meters);
        for (name, elsewhere) in self.cx.store.counts_elsewhere(now.minute(), process).await? {
            if let Some(meter) = Meter::named(&name) {
                self.with_count(meter, now, |count| {
                    count.elsewhere = if count.minute == now.minute() { elsewhere } else { 0 }
                });
            }
        }
        Ok(())
    }

    pub fn forget_idle(&self) {
        let minute = self.cx.now().minute();
        self.counts.pin().retain(|_, count| count.lock().is_ok_and(|count| count.minute >= minute - 1));
    }
}
