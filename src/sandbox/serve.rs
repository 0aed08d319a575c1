//! One request's way through the sandbox: note it, check it, apply any fault, act, reply.

use std::cell::Cell;
use std::future::pending;
use std::io::{self, Read};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use actix_web::http::StatusCode;
use actix_web::http::header::{CONTENT_ENCODING, Date};
use actix_web::{HttpRequest, HttpResponse, rt};
use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::call::Call;
use super::diary::Diary;
use super::faults::{Action, Faults, Strike};
use super::journal::Journal;
use super::network::Network;
use super::replies::{Ending, Reply};
use super::route::Handler;
use super::seed;
use super::service::Service;
use crate::domain::{Clock, Time};

pub struct State {
    pub network: Network,
    pub faults: Faults,
    pub journal: Journal,
    pub diary: Option<Diary>,
}

#[derive(Clone)]
pub struct Shared {
    clock: Clock,
    /// How many seconds HubID's clock is ahead.
    pub hubid_skew: Arc<AtomicI64>,
    state: Arc<Mutex<State>>,
}

impl Shared {
    pub fn new(clock: Clock) -> Self {
        let state = State {
            network: seed::network(clock.now()),
            faults: Faults::default(),
            journal: Journal::default(),
            diary: None,
        };
        Self { clock, hubid_skew: Arc::default(), state: Arc::new(Mutex::new(state)) }
    }

    /// The time by a service's own clock.
    pub fn now(&self, service: Service) -> Time {
        let skew = if service == Service::HubId { self.hubid_skew.load(Ordering::Relaxed) } else { 0 };
        Time::from_millis(self.clock.now().millis().saturating_add(skew.saturating_mul(1000)))
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What is known of one TCP connection.
#[derive(Default)]
pub struct Connection {
    is_used: Cell<bool>,
}

pub async fn answer(shared: Shared, service: Service, request: HttpRequest, body: Bytes) -> HttpResponse {
    let mut call = Call::new(&request, &body, shared.now(service));
    let is_reused = request.conn_data::<Connection>().is_some_and(|connection| connection.is_used.replace(true));
    let (admitted, strike, entry) = {
        let State { network, faults, journal, .. } = &mut *shared.lock();
        let admitted = service.admit(network, journal, &mut call);
        let entry = journal.note(&call.request);
        (admitted, faults.strike(&call.request, is_reused), entry)
    };
    let accepts_gzip = call.header("accept-encoding").is_some_and(|encodings| encodings.contains("gzip"));
    let gzipped = accepts_gzip && strike.as_ref().is_some_and(|strike| strike.gzipped);
    let caller = Caller { shared: shared.clone(), entry };
    let work = Work { shared: shared.clone(), service, call, admitted };
    let reply = match strike {
        None => Some(work.act()),
        // In a task of its own, because a real service goes on working after its caller has hung up.
        Some(strike) => rt::spawn(work.spoil(strike)).await.ok(),
    };
    respond(reply.unwrap_or_else(Reply::dropped), gzipped, shared.now(service), caller).await
}

struct Work {
    shared: Shared,
    service: Service,
    call: Call,
    admitted: Result<Handler, Reply>,
}

impl Work {
    fn act(mut self) -> Reply {
        let State { network, journal, diary, .. } = &mut *self.shared.lock();
        self.call.now = self.shared.now(self.service);
        let (Ok(mut reply) | Err(mut reply)) = self.admitted.and_then(|handler| {
            let noted = diary.as_mut().map_or(Ok(()), |diary| diary.note(&self.call));
            noted.map_err(|error| Reply::error(500, &error.to_string()))?;
            handler(network, &self.call)
        });
        journal.blame(&self.call.request, reply.broken_rule.take());
        reply
    }

    async fn spoil(self, strike: Strike) -> Reply {
        if strike.after_effect {
            let reply = self.act();
            interfere(strike, || reply).await
        } else {
            interfere(strike, || self.act()).await
        }
    }
}

/// Delays, replaces or changes the route's own reply, as the fault says.
async fn interfere(strike: Strike, own_reply: impl FnOnce() -> Reply) -> Reply {
    strike.handle.count_arrival();
    match strike.action {
        Action::Delay(delay) => rt::time::sleep(delay).await,
        Action::Hold => strike.handle.released().await,
        Action::Replace(reply) => return reply,
        Action::Amend(status, fields) => return amended(own_reply(), fields).under(status),
    }
    own_reply()
}

fn amended(reply: Reply, fields: Value) -> Reply {
    let (Ok(Value::Object(mut body)), Value::Object(fields)) = (reply.body.parse(), fields) else { return reply };
    body.extend(fields);
    Reply { body: Value::Object(body).to_string(), ..reply }
}

fn gzip(body: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(body, Compression::fast()).read_to_end(&mut packed).expect("memory can be read and written");
    packed
}

async fn respond(reply: Reply, gzipped: bool, now: Time, caller: Caller) -> HttpResponse {
    let mut response = HttpResponse::build(StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY));
    response.insert_header(Date((SystemTime::UNIX_EPOCH + now.since(Time::default())).into()));
    for header in reply.headers {
        response.insert_header(header);
    }
    let body = Bytes::from(reply.body);
    let chunks = match reply.ending {
        Ending::Complete if gzipped => {
            caller.stayed();
            return response.insert_header((CONTENT_ENCODING, "gzip")).body(gzip(&body));
        }
        Ending::Complete => {
            caller.stayed();
            return response.body(body);
        }
        Ending::Dropped => {
            caller.stayed();
            // A body that fails at once makes actix close the socket before it has written the head.
            return response.streaming(stream::iter([Err::<Bytes, _>(io::Error::other("dropped by the sandbox"))]));
        }
        Ending::Silent => pending().await,
        Ending::Stalled => stream::iter([body]).chain(stream::pending()).boxed_local(),
        Ending::Endless => stream::repeat(body).boxed_local(),
    };
    response.streaming(chunks.map(move |chunk| {
        let _until_the_stream_is_dropped = &caller;
        Ok::<_, io::Error>(chunk)
    }))
}

/// Marks a recorded request as hung up, if actix drops it before its reply is complete.
struct Caller {
    shared: Shared,
    entry: Option<usize>,
}

impl Caller {
    fn stayed(mut self) {
        self.entry = None;
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        if let Some(entry) = self.entry {
            self.shared.lock().journal.requests[entry].hung_up = true;
        }
    }
}
