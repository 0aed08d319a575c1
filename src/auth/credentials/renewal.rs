//! Calls HubID for a connection, and renews its JWT when that is due or HubID refuses it.
//!
//! A renewal may void the old JWT. So one runs at a time for a connection, across all processes; it runs to its end
//! whoever hangs up; and the new JWT is stored before it is used.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::session::{CurrentJwt, stored_credential};
use super::{Credential, Session, Sessions};
use crate::domain::{Id, MINUTE, Time, ToolError};
use crate::secrets::Sealed;
use crate::store::{Selection, Tx, retry};
use crate::upstream::hubid::{Jwt, Request};
use crate::upstream::{Cause, Failure, Lenient, Reply, Service};

/// While the old JWT still serves, a failed renewal is tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(20);
const LEASE_POLL: Duration = Duration::from_millis(50);
/// A lease may have run out only because the store was away, so its holder gets this long to store what it has.
const LAPSED_LEASE_GRACE: Duration = Duration::from_secs(4);
/// A renewed JWT exists nowhere else, so storing it is tried for this long.
const STORE_PATIENCE: Duration = MINUTE.saturating_mul(10);

impl Sessions {
    /// Sends a request as a session's principal. A refused JWT means that nothing was done, so even a write is
    /// then sent once more, with a new one.
    pub async fn ask<T: Lenient>(
        self: &Arc<Self>,
        session: &Arc<Session>,
        request: &Request<T>,
    ) -> Result<Reply<T>, ToolError> {
        let hubid = &self.cx.upstream.hubid;
        if !request.needs_jwt() {
            return Ok(Box::pin(hubid.send(request, None)).await?);
        }
        let current = self.usable(session).await?;
        match hubid.send(request, Some(&current.jwt)).await {
            Err(Failure { cause: Cause::JwtRefused { .. }, .. }) => {
                let renewed = self.renewed(session, current.version).await?;
                Ok(Box::pin(hubid.send(request, Some(&renewed.jwt))).await?)
            }
            reply => Ok(reply?),
        }
    }

    /// A JWT for another service to use. The store is asked, since another process may have voided ours.
    pub async fn fresh_jwt(self: &Arc<Self>, session: &Arc<Session>) -> Result<Jwt, ToolError> {
        let known = session.current().version;
        let stored = self.cx.store.connection(session.id).await?.ok_or(ToolError::SignedOut)?;
        if stored.credential.credential_version != known {
            self.renewed(session, known).await?;
        }
        Ok(self.usable(session).await?.jwt)
    }

    async fn usable(self: &Arc<Self>, session: &Arc<Session>) -> Result<CurrentJwt, ToolError> {
        let current = session.current();
        if self.cx.now() < current.renew_at {
            return Ok(current);
        }
        match self.renewed(session, current.version).await {
            Err(error) if !matches!(error, ToolError::SignedOut) && self.cx.now() < current.expires_at => Ok(current),
            renewed => renewed,
        }
    }

    /// A JWT that is newer than version `stale`.
    async fn renewed(self: &Arc<Self>, session: &Arc<Session>, stale: i64) -> Result<CurrentJwt, ToolError> {
        let (this, session, asked_at) = (self.clone(), session.clone(), Instant::now());
        let renewal = self.cx.spawn_tracked(async move {
            let mut last_failure = session.renewing.lock().await;
            let current = session.current();
            if current.version != stale {
                return Ok(current);
            }
            if let Some((failed_at, error)) = last_failure.as_deref()
                && *failed_at > asked_at
            {
                return Err(error.clone());
            }
            this.renew(session.id, stale).await.map(|renewed| session.keep(renewed)).inspect_err(|error| {
                *last_failure = Some(Box::new((Instant::now(), error.clone())));
                session.keep(CurrentJwt { renew_at: current.expires_at.min(this.cx.now() + RETRY_AFTER), ..current });
            })
        });
        renewal.await.map_err(ToolError::internal)?
    }

    /// Takes the lease and renews, or waits for the process that has it.
    async fn renew(&self, id: Id, stale: i64) -> Result<CurrentJwt, ToolError> {
        let cx = &self.cx;
        let lease = cx.settings.upstream_timeout + Duration::from_secs(5);
        let began = Instant::now();
        while began.elapsed() < lease + 10 * LEASE_POLL {
            let now = cx.now();
            let connection = cx.store.connection(id).await?.ok_or(ToolError::SignedOut)?;
            let (credential, version) = (stored_credential(cx, &connection)?, connection.credential.credential_version);
            if version != stale && now < credential.expires_at {
                return Ok(CurrentJwt::of(&credential, version));
            }
            let free_by = if began.elapsed() < LAPSED_LEASE_GRACE { Time::default() } else { now };
            let take = move |tx: Tx| async move { tx.lease_renewal(id, version, now + lease, free_by).await };
            if cx.store.write(take).await? {
                return self.renew_under_lease(id, version, credential).await;
            }
            tokio::time::sleep(LEASE_POLL).await;
        }
        Err(ToolError::Outage(Service::HubId.title()))
    }

    async fn renew_under_lease(&self, id: Id, version: i64, old: Credential) -> Result<CurrentJwt, ToolError> {
        let cx = &self.cx;
        let issued = match &old.agent_key {
            Some(key) => cx.upstream.hubid.exchange_agent_key(key).await.map(|(_, jwt)| jwt),
            None => cx.upstream.hubid.renew(&old.jwt).await,
        };
        match issued {
            Ok(jwt) => {
                let renewed = Credential::new(jwt, old.agent_key, cx.now());
                self.store_renewed(id, version, renewed.seal(&cx.settings.keyring, &id.to_string())).await?;
                Ok(CurrentJwt::of(&renewed, version + 1))
            }
            Err(failure) if failure.is_verdict_on_credential() => self.end_unless_renewed(id, version).await,
            Err(failure) => {
                cx.store.write(move |tx| async move { tx.finish_renewal(id, version, None).await }).await?;
                Err(match failure.cause {
                    Cause::OurKeyRefused | Cause::RateLimited { .. } => failure.into(),
                    _ => ToolError::Outage(Service::HubId.title()),
                })
            }
        }
    }

    /// HubID also refuses a JWT that an earlier holder of the lease has replaced, and was late to store.
    async fn end_unless_renewed(&self, id: Id, version: i64) -> Result<CurrentJwt, ToolError> {
        let now = self.cx.now();
        let renewed = self.cx.store.write(move |tx| async move {
            match tx.lock_connection(id).await? {
                Some(connection) if connection.credential.credential_version != version => Ok(Some(connection)),
                _ => tx.end_connections(&Selection::One(id), now).await.map(|_| None),
            }
        });
        let Some(renewed) = renewed.await? else {
            tracing::info!(connection = %id, "HubID will not renew the JWT, so the connection ends");
            self.after_change().await;
            return Err(ToolError::SignedOut);
        };
        Ok(CurrentJwt::of(&stored_credential(&self.cx, &renewed)?, renewed.credential.credential_version))
    }

    async fn store_renewed(&self, id: Id, version: i64, sealed: Sealed) -> Result<(), ToolError> {
        let store = || {
            let sealed = sealed.clone();
            self.cx.store.write(move |tx| async move { tx.finish_renewal(id, version, Some(&sealed)).await })
        };
        Ok(retry(STORE_PATIENCE, store).await?)
    }
}
