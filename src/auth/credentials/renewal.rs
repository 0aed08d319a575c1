//! Renews a connection's JWT, once across all processes.
//!
//! A renewal may void the old JWT. So it runs under a lease in the store; once begun it runs to its end, even while
//! the process stops; and the new JWT is stored before it is used.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::agents;
use crate::auth::credential::Credential;
use crate::auth::error::AuthError;
use crate::auth::session::CurrentJwt;
use crate::context::Context;
use crate::domain::{Id, MINUTE, Time};
use crate::store::{self, Connection, Selection, Tx};
use crate::upstream::Failure;
use crate::upstream::hubid::Jwt;

/// A reply that we stop waiting for may hold the only JWT that still works.
const REPLY_TIMEOUT: Duration = Duration::from_secs(150);
/// A lease outlasts its holder by this long at most, since only a living one extends it.
const LEASE: Duration = Duration::from_secs(15);
const EXTEND_LEASE_EVERY: Duration = Duration::from_secs(2);
/// A lease may have run out only because the store was away, so its holder gets this long to be heard from.
const LAPSED_LEASE_GRACE: Duration = Duration::from_secs(4);
const FIRST_POLL: Duration = Duration::from_millis(25);
const MAX_POLL: Duration = Duration::from_millis(400);
const MAX_WAIT_FOR_LEASE: Duration = MINUTE.saturating_mul(3);
/// A renewed JWT exists nowhere else, so storing it is tried for this long.
const STORE_PATIENCE: Duration = MINUTE.saturating_mul(10);

/// Gives a JWT that is newer than version `stale`: the one that another process stores, or else our own.
pub(super) async fn renew(cx: &Arc<Context>, id: Id, stale: i64) -> Result<CurrentJwt, AuthError> {
    let began = Instant::now();
    let mut poll = FIRST_POLL;
    while began.elapsed() < MAX_WAIT_FOR_LEASE {
        let connection = cx.store.connection(id).await?.ok_or(AuthError::SignedOut)?;
        let old = Credential::stored_in(&connection, &cx.settings.keyring)?;
        let version = connection.credential.credential_version;
        if version != stale && cx.now() < old.expires_at {
            return Ok(CurrentJwt::of(&old, version));
        }
        let renewal = Renewal { cx: cx.clone(), id, version, connection, old };
        let attempt = cx.spawn_tracked(renewal.attempt(began.elapsed() >= LAPSED_LEASE_GRACE));
        if let Some(renewed) = attempt.await.unwrap_or(Err(AuthError::Outage))? {
            return Ok(renewed);
        }
        tokio::time::sleep(poll).await;
        poll = MAX_POLL.min(2 * poll);
    }
    Err(AuthError::Outage)
}

/// The renewal of one version of a connection's credential.
struct Renewal {
    cx: Arc<Context>,
    id: Id,
    version: i64,
    connection: Connection,
    old: Credential,
}

impl Renewal {
    /// Gives nothing if another process has the lease.
    async fn attempt(self, take_lapsed_lease: bool) -> Result<Option<CurrentJwt>, AuthError> {
        let Self { id, version, .. } = self;
        let now = self.cx.now();
        let free_by = if take_lapsed_lease { now } else { Time::default() };
        let take_lease = move |tx: Tx| async move { tx.lease_renewal(id, version, now + LEASE, free_by).await };
        if !self.cx.store.write(take_lease).await? {
            return Ok(None);
        }
        tokio::select! {
            renewed = self.under_lease() => renewed.map(Some),
            never = self.keep_lease() => match never {},
        }
    }

    async fn keep_lease(&self) -> Infallible {
        let Self { id, version, .. } = *self;
        loop {
            tokio::time::sleep(EXTEND_LEASE_EVERY).await;
            let until = self.cx.now() + LEASE;
            let extend = move |tx: Tx| async move { tx.extend_renewal_lease(id, version, until).await };
            if let Err(error) = self.cx.store.write(extend).await {
                tracing::warn!(%error, "cannot extend a renewal's lease");
            }
        }
    }

    async fn under_lease(&self) -> Result<CurrentJwt, AuthError> {
        let Self { id, version, .. } = *self;
        let hubid = &self.cx.upstream.hubid;
        let issued = match &self.old.agent_key {
            Some(key) => hubid.exchange_agent_key(key).await.map(|(_, jwt)| jwt),
            None => hubid.renew(&self.old.jwt, REPLY_TIMEOUT.max(self.cx.settings.upstream_timeout)).await,
        };
        match issued {
            Ok(jwt) => self.store(jwt).await,
            Err(failure) if self.is_final(&failure) => self.end_unless_renewed().await,
            Err(failure) => {
                tracing::warn!(connection = %id, cause = %failure.cause, "a renewal failed, and the connection stays");
                self.cx.store.write(move |tx| async move { tx.finish_renewal(id, version, None).await }).await?;
                Err(AuthError::passing(&failure))
            }
        }
    }

    /// HubID has many ways to refuse a JWT that is too old, so for one of those any failure is its answer, unless
    /// the fault is our own key's.
    fn is_final(&self, failure: &Failure) -> bool {
        let now = self.cx.now();
        let too_old = self.old.is_beyond_renewal(self.connection.started_at.unwrap_or(now), now);
        failure.is_verdict_on_credential()
            || (too_old && !matches!(AuthError::passing(failure), AuthError::OurKeyRefused))
    }

    async fn store(&self, jwt: Jwt) -> Result<CurrentJwt, AuthError> {
        let Self { id, version, .. } = *self;
        let cx = &self.cx;
        let principal = self.connection.grant.principal;
        if principal.is_agent()
            && let Err(error) = agents::read_after_exchange(cx, principal.hubid, &jwt).await
        {
            tracing::error!(%error, "cannot store an agent's scopes and owner");
        }
        let renewed = Credential::new(jwt, self.old.agent_key.clone(), cx.now());
        let sealed = renewed.seal(&cx.settings.keyring, &id.to_string());
        let finish = || {
            let sealed = sealed.clone();
            cx.store.write(move |tx| async move { tx.finish_renewal(id, version, Some(&sealed)).await })
        };
        store::retry(STORE_PATIENCE, finish).await?;
        Ok(CurrentJwt::of(&renewed, version + 1))
    }

    /// HubID also refuses a JWT that an earlier holder of the lease has replaced, and was late to store.
    async fn end_unless_renewed(&self) -> Result<CurrentJwt, AuthError> {
        let Self { id, version, .. } = *self;
        let now = self.cx.now();
        let renewed = self.cx.store.write(move |tx| async move {
            match tx.lock_connection(id).await? {
                Some(connection) if connection.credential.credential_version != version => Ok(Some(connection)),
                _ => tx.end_connections(&Selection::One(id), now).await.map(|_| None),
            }
        });
        let Some(renewed) = renewed.await? else {
            tracing::info!(connection = %id, "HubID will not renew the JWT, so the connection ends");
            return Err(AuthError::SignedOut);
        };
        CurrentJwt::stored_in(&renewed, &self.cx.settings.keyring)
    }
}
