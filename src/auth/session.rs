//! Connections as this process holds them in memory.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use papaya::HashMap;

use super::credential::Credential;
use super::error::AuthError;
use crate::domain::{Id, Principal, Time};
use crate::secrets::Keyring;
use crate::store::Connection;
use crate::upstream::hubid::Jwt;

pub struct Session {
    pub id: Id,
    pub principal: Principal,
    pub(super) use_noted_at: AtomicI64,
    /// Locked while the JWT is renewed. It keeps the failure of the last renewal, if that failed.
    pub(super) renewal: Arc<tokio::sync::Mutex<Option<Box<FailedRenewal>>>>,
    /// What was read of this connection before this generation is out of date.
    changed_in: AtomicU64,
    jwt: Mutex<CurrentJwt>,
}

#[derive(Clone)]
pub(super) struct CurrentJwt {
    pub jwt: Jwt,
    pub version: i64,
    pub renew_at: Time,
    pub expires_at: Time,
}

pub(super) struct FailedRenewal {
    pub error: AuthError,
    pub failed_at: Instant,
    pub retry_at: Time,
}

impl CurrentJwt {
    pub fn of(credential: &Credential, version: i64) -> Self {
        Self { jwt: credential.jwt.clone(), version, renew_at: credential.renew_at, expires_at: credential.expires_at }
    }

    pub fn stored_in(connection: &Connection, keyring: &Keyring) -> Result<Self, AuthError> {
        Ok(Self::of(&Credential::stored_in(connection, keyring)?, connection.credential.credential_version))
    }
}

impl Session {
    pub(super) fn jwt(&self) -> MutexGuard<'_, CurrentJwt> {
        self.jwt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The one session that this process has for each connection in use, and when each last changed in the store.
#[derive(Default)]
pub(super) struct Sessions {
    by_id: HashMap<Id, Arc<Session>>,
    /// Rises with each change, so that a row which was read before one is not trusted after it.
    generation: AtomicU64,
    all_changed_in: AtomicU64,
}

impl Sessions {
    pub fn get(&self, id: Id) -> Option<Arc<Session>> {
        self.by_id.pin().get(&id).cloned()
    }

    pub fn open(&self, connection: &Connection, keyring: &Keyring) -> Result<Arc<Session>, AuthError> {
        let id = connection.grant.id;
        if let Some(session) = self.get(id) {
            return Ok(session);
        }
        let session = Session {
            id,
            principal: connection.grant.principal,
            use_noted_at: connection.last_used_at.unwrap_or_default().millis().into(),
            renewal: Arc::default(),
            changed_in: 0.into(),
            jwt: CurrentJwt::stored_in(connection, keyring)?.into(),
        };
        let session = self.by_id.pin().get_or_insert(id, session.into()).clone();
        // A change that came while its row was being read found no session to mark.
        session.changed_in.fetch_max(self.generation(), SeqCst);
        Ok(session)
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    pub fn is_unchanged_since(&self, generation: u64, session: &Session) -> bool {
        generation >= session.changed_in.load(SeqCst).max(self.all_changed_in.load(SeqCst))
    }

    pub fn mark_changed(&self, ids: &[Id]) {
        let generation = self.generation.fetch_add(1, SeqCst) + 1;
        for session in ids.iter().filter_map(|id| self.get(*id)) {
            session.changed_in.fetch_max(generation, SeqCst);
        }
    }

    pub fn mark_all_changed(&self) {
        self.all_changed_in.store(self.generation.fetch_add(1, SeqCst) + 1, SeqCst);
    }

    pub fn forget_unused(&self) {
        self.by_id.pin().retain(|_, session| {
            let in_use = Arc::strong_count(session) > 1;
            if !in_use {
                // A call that takes it just now must not go on trusting a session that no change can reach.
                session.changed_in.store(u64::MAX, SeqCst);
            }
            in_use
        });
    }
}
