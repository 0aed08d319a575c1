//! Admits bearer tokens from memory, and keeps that memory true by following the store's feed of changes.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use papaya::{HashMap, HashSet};
use tokio::sync::Mutex;

use super::last_use::LastUse;
use super::{Caller, Session};
use crate::context::Context;
use crate::domain::{Id, Scopes, Time, ToolError};
use crate::secrets::Digest;
use crate::store::{self, Changes, Connection};

/// Memory is trusted for this long after the feed was last read.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
struct KnownToken {
    session: Arc<Session>,
    scopes: Scopes,
    expires_at: Time,
    /// The generation in which the store was asked for it.
    read_in: u64,
}

pub struct Sessions {
    pub cx: Arc<Context>,
    tokens: HashMap<Digest, KnownToken>,
    sessions: HashMap<Id, Arc<Session>>,
    disabled_tools: HashSet<String>,
    /// Rises with each change, so that a row which was read before one is not trusted after it.
    generation: AtomicU64,
    all_changed_in: AtomicU64,
    /// The last entry of the feed that has been applied.
    applied: Mutex<Option<i64>>,
    started: Instant,
    /// In milliseconds after `started`.
    trusted_until: AtomicU64,
    last_use: LastUse,
}

impl Sessions {
    pub fn new(cx: Arc<Context>) -> Arc<Self> {
        Arc::new(Self {
            cx,
            tokens: HashMap::new(),
            sessions: HashMap::new(),
            disabled_tools: HashSet::new(),
            generation: AtomicU64::new(0),
            all_changed_in: AtomicU64::new(0),
            applied: Mutex::new(None),
            started: Instant::now(),
            trusted_until: AtomicU64::new(0),
            last_use: LastUse::default(),
        })
    }

    /// For a token seen before, this waits for nothing and takes no lock.
    pub async fn admit(&self, token: &str, now: Time) -> Result<Caller, ToolError> {
        if !self.is_trusted() {
            Box::pin(self.regain_trust()).await?;
        }
        let digest = Digest::of(token);
        let known = self.tokens.pin().get(&digest).filter(|known| self.is_current(known)).cloned();
        let KnownToken { session, scopes, expires_at, .. } = match known {
            Some(known) => known,
            None => Box::pin(self.load(digest, now)).await?,
        };
        if now >= expires_at {
            return Err(ToolError::SignedOut);
        }
        self.last_use.note(&session, now);
        Ok(Caller { session, scopes, token: digest })
    }

    pub fn is_switched_off(&self, tool: &str) -> bool {
        self.disabled_tools.pin().contains(tool)
    }

    fn is_current(&self, known: &KnownToken) -> bool {
        known.read_in >= known.session.changed_in.load(SeqCst).max(self.all_changed_in.load(SeqCst))
    }

    async fn load(&self, digest: Digest, now: Time) -> Result<KnownToken, ToolError> {
        let (read_in, settings) = (self.generation.load(SeqCst), &self.cx.settings);
        let token = self.cx.store.access_token(digest).await?;
        let Some(token) = token.filter(|token| token.connection.serves(&settings.resource, now)) else {
            self.tokens.pin().remove(&digest);
            return Err(ToolError::SignedOut);
        };
        let known = KnownToken {
            session: self.session(&token.connection)?,
            scopes: token.token_scopes & token.connection.held_scopes(settings.enabled_scopes),
            expires_at: token.token_expires_at,
            read_in,
        };
        self.tokens.pin().insert(digest, known.clone());
        Ok(known)
    }

    /// The one session that this process has for a connection.
    pub fn session(&self, connection: &Connection) -> Result<Arc<Session>, ToolError> {
        let sessions = self.sessions.pin();
        if let Some(session) = sessions.get(&connection.grant.id) {
            return Ok(session.clone());
        }
        let session = sessions.get_or_insert(connection.grant.id, Session::new(&self.cx, connection)?.into());
        // A change that came while its row was being read found no session to mark.
        session.changed_in.fetch_max(self.generation.load(SeqCst), SeqCst);
        Ok(session.clone())
    }

    /// Applies the changes that any process has committed so far.
    pub async fn follow_changes(&self) -> store::Result<()> {
        self.apply_changes(&mut *self.applied.lock().await).await
    }

    /// Makes a change that this process has just committed hold at once.
    pub async fn after_change(&self) {
        if self.follow_changes().await.is_err() {
            self.trusted_until.store(0, SeqCst);
        }
    }

    async fn regain_trust(&self) -> store::Result<()> {
        let catch_up = async {
            let mut applied = self.applied.lock().await;
            if self.is_trusted() { Ok(()) } else { self.apply_changes(&mut applied).await }
        };
        tokio::time::timeout(CATCH_UP_TIMEOUT, catch_up).await.unwrap_or(Err(store::StoreError::Slow))
    }

    async fn apply_changes(&self, applied: &mut Option<i64>) -> store::Result<()> {
        let (asked_at, store) = (self.started.elapsed(), &self.cx.store);
        let head = store.changes_head().await?;
        match *applied {
            Some(applied) if applied == head => {}
            Some(applied) if let Changes::Connections(ids) = store.changes(applied, head).await? => {
                let generation = self.generation.fetch_add(1, SeqCst) + 1;
                let sessions = self.sessions.pin();
                for session in ids.iter().filter_map(|id| sessions.get(id)) {
                    session.changed_in.fetch_max(generation, SeqCst);
                }
            }
            _ => {
                let disabled = store.disabled_tools().await?;
                self.all_changed_in.store(self.generation.fetch_add(1, SeqCst) + 1, SeqCst);
                let switches = self.disabled_tools.pin();
                switches.retain(|tool| disabled.contains(tool));
                for tool in disabled {
                    switches.insert(tool);
                }
            }
        }
        *applied = Some(head);
        self.trusted_until.store((asked_at + TRUSTED_FOR).as_millis() as u64, SeqCst);
        Ok(())
    }

    fn is_trusted(&self) -> bool {
        (self.started.elapsed().as_millis() as u64) < self.trusted_until.load(SeqCst)
    }

    /// Drops expired tokens, and the sessions that nothing holds any more.
    pub fn forget_expired(&self) {
        let now = self.cx.now();
        self.tokens.pin().retain(|_, known| now < known.expires_at && self.is_current(known));
        self.sessions.pin().retain(|_, session| {
            let held = Arc::strong_count(session) > 1;
            if !held {
                // A call that takes it just now must not go on trusting a session that no change can reach.
                session.changed_in.store(u64::MAX, SeqCst);
            }
            held
        });
    }

    /// A use that this process has seen, and may not have stored yet.
    pub fn last_use_here(&self, id: Id) -> Option<Time> {
        let noted_at = self.sessions.pin().get(&id)?.use_noted_at.load(SeqCst);
        (noted_at > 0).then_some(Time::from_millis(noted_at))
    }

    pub async fn record_last_use(&self) -> store::Result<()> {
        self.last_use.record(&self.cx).await
    }
}
