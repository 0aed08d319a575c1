//! One call's allowance of requests and time.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use crate::scan::{self, Gap, Reader};
use crate::tools::call::Call;
use crate::upstream::Lenient;
use crate::upstream::hubid::Request;

const MAX_REQUESTS: usize = 80;
const REQUESTS_PER_READ: usize = 10;
/// Well within the time after which the pipeline gives up, so that a slow HubID still yields a partial result.
const MAX_TIME: Duration = Duration::from_secs(40);

pub struct Gatherer<'a> {
    call: &'a Call,
    deadline: Instant,
    turns: Semaphore,
    /// The requests made, or why no more may be.
    made: Mutex<Result<usize, Gap>>,
}

impl<'a> Gatherer<'a> {
    pub const MAX_AT_ONCE: usize = scan::MAX_AT_ONCE;

    pub fn new(call: &'a Call) -> Self {
        let turns = Semaphore::new(Self::MAX_AT_ONCE);
        Self { call, deadline: Instant::now() + MAX_TIME, turns, made: Mutex::new(Ok(0)) }
    }

    pub fn requests_left(&self) -> usize {
        self.made().as_ref().map_or(0, |made| MAX_REQUESTS - made)
    }

    /// Why no request is left.
    pub fn why_stopped(&self) -> Gap {
        self.made().clone().err().unwrap_or(Gap::Spent)
    }

    fn count_request(&self) -> Result<(), Gap> {
        let mut made = self.made();
        *made = match made.clone()? {
            MAX_REQUESTS => Err(Gap::Spent),
            // The pipeline has counted the first read.
            count if count > 0 && count % REQUESTS_PER_READ == 0 => {
                self.call.count_read(self.call.cx().now()).map(|()| count + 1).map_err(Gap::Failed)
            }
            count => Ok(count + 1),
        };
        made.clone().map(drop)
    }

    fn made(&self) -> MutexGuard<'_, Result<usize, Gap>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reader for Gatherer<'_> {
    async fn read<T: Lenient + Send>(&self, request: Request<T>) -> Result<T, Gap> {
        let _turn = self.turns.acquire().await;
        self.count_request()?;
        let data = match timeout_at(self.deadline, self.call.read(request)).await {
            Ok(data) => data.map_err(Gap::Failed),
            Err(_) => Err(Gap::Spent),
        };
        data.inspect_err(|gap| {
            if gap.is_pause() {
                *self.made() = Err(gap.clone());
            }
        })
    }
}
