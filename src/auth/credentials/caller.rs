//! Calls HubID for a connection, and decides when its JWT is renewed and who waits for that.
//!
//! A renewal is a task of its own, one at a time for a session. A call waits for it only if it has no good JWT, and a
//! call that gives up leaves it running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::{agents, renewal};
use crate::auth::changes::ChangeFeed;
use crate::auth::session::{CurrentJwt, FailedRenewal, Session, Sessions};
use crate::auth::{AskError, AuthError};
use crate::context::Context;
use crate::domain::{AgentReport, HOUR};
use crate::store::{Agent, Connection};
use crate::upstream::hubid::{Jwt, Request, signin};
use crate::upstream::{Cause, Failure, Lenient, Reply};

/// While the old JWT still serves, a failed renewal is tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(20);
/// For a caller that is better off after a renewal, and can do without.
const BRIEF_WAIT: Duration = Duration::from_secs(2);

/// The right to renew a session's JWT.
type Turn = OwnedMutexGuard<Option<Box<FailedRenewal>>>;

pub struct Credentials {
    cx: Arc<Context>,
    sessions: Arc<Sessions>,
    changes: Arc<ChangeFeed>,
}

impl Credentials {
    pub(in crate::auth) fn new(cx: Arc<Context>, sessions: Arc<Sessions>, changes: Arc<ChangeFeed>) -> Self {
        Self { cx, sessions, changes }
    }

    /// The one session that this process has for a connection.
    pub fn session(&self, connection: &Connection) -> Result<Arc<Session>, AuthError> {
        self.sessions.open(connection, &self.cx.settings.keyring)
    }

    /// Sends a request as a session's principal. A refused JWT means that nothing was done, so even a write is
    /// then sent once more, with a new one.
    pub async fn ask<T: Lenient>(&self, session: &Arc<Session>, request: &Request<T>) -> Result<Reply<T>, AskError> {
        let hubid = &self.cx.upstream.hubid;
        if !request.needs_jwt() {
            return Ok(Box::pin(hubid.send(request, None)).await?);
        }
        let current = self.usable(session).await?;
        match hubid.send(request, Some(&current.jwt)).await {
            Err(Failure { cause: Cause::JwtRefused { .. }, .. }) => {
                let renewed = Box::pin(self.newer_than(current.version, session)).await?;
                Ok(Box::pin(hubid.send(request, Some(&renewed.jwt))).await?)
            }
            reply => Ok(reply?),
        }
    }

    /// A JWT for another service, which cannot ask again if a renewal voids it. So the store is asked whether one
    /// has, and one that is due gets a moment to end.
    pub async fn fresh_jwt(&self, session: &Arc<Session>) -> Result<Jwt, AuthError> {
        let known = session.jwt().clone();
        let stored = self.cx.store.connection(session.id).await?.ok_or(AuthError::SignedOut)?;
        if stored.credential.credential_version != known.version {
            self.newer_than(known.version, session).await?;
        } else if (known.renew_at..known.expires_at).contains(&self.cx.now()) {
            self.wait_briefly(known.version, session).await?;
        }
        Ok(self.usable(session).await?.jwt)
    }

    /// Reads a session's agent afresh. If Mandala does not answer, what was last known stands, and with nothing known
    /// it is an outage.
    pub async fn read_agent(&self, session: &Arc<Session>) -> Result<Agent, AuthError> {
        let (agent, _) = self.record_agent(session).await?;
        if agent.is_read() { Ok(agent) } else { Err(AuthError::Outage) }
    }

    /// For an approval, which a former owner must not be able to give while Mandala is away.
    pub async fn confirm_owner(&self, session: &Arc<Session>) -> Result<(), AuthError> {
        let (_, report) = self.record_agent(session).await?;
        report.owner_hubid.map(drop).ok_or(AuthError::Outage)
    }

    async fn record_agent(&self, session: &Arc<Session>) -> Result<(Agent, AgentReport), AuthError> {
        let report = match self.ask(session, &signin::agent()).await {
            Ok(reply) => agents::report_in(reply),
            Err(AskError::Auth(AuthError::SignedOut)) => return Err(AuthError::SignedOut),
            Err(_) => AgentReport::default(),
        };
        let agent = agents::record(&self.cx, session.principal.hubid, report.clone()).await?;
        self.changes.catch_up().await;
        Ok((agent, report))
    }

    /// For a caller that may not need a JWT at all. It fails only if the connection has ended.
    pub(in crate::auth) async fn renew_if_due(&self, session: &Arc<Session>) -> Result<(), AuthError> {
        let current = session.jwt().clone();
        if self.cx.now() >= current.expires_at {
            return self.wait_briefly(current.version, session).await;
        }
        self.usable(session).await.map(drop)
    }

    async fn usable(&self, session: &Arc<Session>) -> Result<CurrentJwt, AuthError> {
        let current = session.jwt().clone();
        let now = self.cx.now();
        if now >= current.expires_at {
            return Box::pin(self.newer_than(current.version, session)).await;
        }
        if now >= current.renew_at
            && let Ok(turn) = session.renewal.clone().try_lock_owned()
            && turn.as_ref().is_none_or(|failed| now >= failed.retry_at)
            && session.jwt().version == current.version
        {
            self.spawn_renewal(session, turn);
        }
        Ok(current)
    }

    async fn wait_briefly(&self, stale: i64, session: &Arc<Session>) -> Result<(), AuthError> {
        match timeout(BRIEF_WAIT, self.newer_than(stale, session)).await {
            Ok(Err(AuthError::SignedOut)) => Err(AuthError::SignedOut),
            _ => Ok(()),
        }
    }

    /// Waits for a JWT that is newer than version `stale`, as long as for any request.
    async fn newer_than(&self, stale: i64, session: &Arc<Session>) -> Result<CurrentJwt, AuthError> {
        let asked_at = Instant::now();
        let renewed = async {
            let turn = session.renewal.clone().lock_owned().await;
            let current = session.jwt().clone();
            let now = self.cx.now();
            match turn.as_deref() {
                _ if current.version != stale => Ok(current),
                Some(FailedRenewal { error: AuthError::RateLimited { .. }, retry_at, .. }) if now < *retry_at => {
                    Err(AuthError::RateLimited { seconds: retry_at.since(now).as_secs_f64().ceil() as u64 })
                }
                Some(failed) if failed.failed_at > asked_at => Err(failed.error.clone()),
                _ => self.spawn_renewal(session, turn).await.unwrap_or(Err(AuthError::Outage)),
            }
        };
        timeout(self.cx.settings.upstream_timeout, renewed).await.unwrap_or(Err(AuthError::Outage))
    }

    fn spawn_renewal(&self, session: &Arc<Session>, mut turn: Turn) -> JoinHandle<Result<CurrentJwt, AuthError>> {
        let cx = self.cx.clone();
        let changes = self.changes.clone();
        let session = session.clone();
        tokio::spawn(async move {
            let stale = session.jwt().version;
            let outcome = renewal::renew(&cx, session.id, stale).await;
            // The connection may have ended, and an agent's scopes may have changed.
            if session.principal.is_agent() || matches!(outcome, Err(AuthError::SignedOut)) {
                changes.catch_up().await;
            }
            match &outcome {
                Ok(renewed) => {
                    *session.jwt() = renewed.clone();
                    *turn = None;
                }
                Err(error) => {
                    let retry_at = cx.now() + pause_after(error);
                    *turn = Some(Box::new(FailedRenewal { error: error.clone(), failed_at: Instant::now(), retry_at }));
                }
            }
            outcome
        })
    }
}

fn pause_after(error: &AuthError) -> Duration {
    match error {
        AuthError::RateLimited { seconds } => Duration::from_secs((*seconds).max(1)).min(HOUR),
        _ => RETRY_AFTER,
    }
}
