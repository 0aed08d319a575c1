//! Admits bearer tokens, from memory for as long as the change feed says that it is true.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use papaya::HashMap;

use super::last_use::LastUse;
use crate::auth::changes::ChangeFeed;
use crate::auth::credentials::Credentials;
use crate::auth::error::AuthError;
use crate::auth::session::{Session, Sessions};
use crate::context::Context;
use crate::domain::{Id, Scopes, Time};
use crate::secrets::Digest;
use crate::store;

/// An admitted bearer token.
#[derive(Clone)]
pub struct Caller {
    pub session: Arc<Session>,
    /// The token's scopes, cut to those that its connection holds.
    pub scopes: Scopes,
    pub token: Digest,
}

#[derive(Clone)]
struct KnownToken {
    session: Arc<Session>,
    scopes: Scopes,
    expires_at: Time,
    /// The generation in which the store was asked for it.
    read_in: u64,
}

pub struct Tokens {
    cx: Arc<Context>,
    sessions: Arc<Sessions>,
    changes: Arc<ChangeFeed>,
    credentials: Arc<Credentials>,
    known: HashMap<Digest, KnownToken>,
    last_use: LastUse,
}

impl Tokens {
    pub(in crate::auth) fn new(
        cx: Arc<Context>,
        sessions: Arc<Sessions>,
        changes: Arc<ChangeFeed>,
        credentials: Arc<Credentials>,
    ) -> Self {
        Self { cx, sessions, changes, credentials, known: HashMap::new(), last_use: LastUse::default() }
    }

    /// For a member's token that was seen before, this waits for nothing and takes no lock.
    pub async fn admit(&self, token: &str, now: Time) -> Result<Caller, AuthError> {
        let digest = Digest::of(token);
        let mut known = self.look_up(digest, now).await?;
        // An agent's scopes are read at its key exchange, so one that is due comes before they are judged.
        if known.session.principal.is_agent() && now >= known.session.jwt().renew_at {
            Box::pin(self.credentials.renew_if_due(&known.session)).await?;
            known = Box::pin(self.look_up(digest, now)).await?;
        }
        self.last_use.note(&known.session, now);
        Ok(Caller { session: known.session, scopes: known.scopes, token: digest })
    }

    async fn look_up(&self, digest: Digest, now: Time) -> Result<KnownToken, AuthError> {
        if !self.changes.is_trusted() {
            Box::pin(self.changes.regain_trust()).await?;
        }
        let remembered = self.known.pin().get(&digest).filter(|known| self.is_current(known)).cloned();
        let known = match remembered {
            Some(known) => known,
            None => Box::pin(self.load(digest, now)).await?,
        };
        if now < known.expires_at { Ok(known) } else { Err(AuthError::SignedOut) }
    }

    fn is_current(&self, known: &KnownToken) -> bool {
        self.sessions.is_unchanged_since(known.read_in, &known.session)
    }

    async fn load(&self, digest: Digest, now: Time) -> Result<KnownToken, AuthError> {
        let read_in = self.sessions.generation();
        let settings = &self.cx.settings;
        let stored = self.cx.store.access_token(digest).await?;
        let Some(mut token) =
            stored.filter(|token| now < token.token_expires_at && token.connection.serves(&settings.resource, now))
        else {
            self.known.pin().remove(&digest);
            return Err(AuthError::SignedOut);
        };
        let session = self.credentials.session(&token.connection)?;
        if session.principal.is_agent() && token.connection.agent_scopes.is_none() {
            token.connection.agent_scopes = self.credentials.read_agent(&session).await?.scopes;
        }
        let known = KnownToken {
            session,
            scopes: token.token_scopes & token.connection.held_scopes(settings.enabled_scopes),
            expires_at: token.token_expires_at,
            read_in,
        };
        self.known.pin().insert(digest, known.clone());
        Ok(known)
    }

    /// Drops expired tokens, and the sessions that nothing uses any more.
    pub fn forget_expired(&self) {
        let now = self.cx.now();
        self.known.pin().retain(|_, known| now < known.expires_at && self.is_current(known));
        self.sessions.forget_unused();
    }

    /// A use that this process has seen, and may not have stored yet.
    pub fn last_use_here(&self, id: Id) -> Option<Time> {
        let noted_at = self.sessions.get(id)?.use_noted_at.load(Relaxed);
        (noted_at > 0).then_some(Time::from_millis(noted_at))
    }

    pub async fn record_last_use(&self) -> store::Result<()> {
        self.last_use.record(&self.cx).await
    }
}
