//! Connections. Each records who allowed which client to do what, and every token descends from one.

use sqlx::{AssertSqlSafe, FromRow};

use super::{Db, Result, Tx};
use crate::domain::{HubId, Id, Principal, Scopes, SendLimits, Time};
use crate::secrets::{Digest, Sealed};

/// Two statements that each take many rows, in no fixed order, would deadlock.
const MANY_CONNECTIONS: &str = "many connections";

/// What was consented to.
#[derive(Clone, Debug, FromRow)]
pub struct Grant {
    pub id: Id,
    #[sqlx(flatten)]
    pub principal: Principal,
    pub owner: Digest,
    #[sqlx(flatten)]
    pub client: ClientLabel,
    pub audience: String,
    #[sqlx(flatten)]
    pub choices: Choices,
    /// Until the client collects its first token, the time that it has to do so.
    pub expires_at: Time,
    pub ends_at: Time,
}

#[derive(Clone, Debug, FromRow)]
pub struct ClientLabel {
    pub client_id: String,
    /// A name that someone other than the client vouches for.
    pub client_name: String,
    /// What the client calls itself.
    pub client_claim: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, FromRow)]
pub struct Choices {
    pub scopes: Scopes,
    #[sqlx(flatten)]
    pub limits: SendLimits,
}

#[derive(Clone, Debug, FromRow)]
pub struct Connection {
    #[sqlx(flatten)]
    pub grant: Grant,
    #[sqlx(flatten)]
    pub credential: StoredCredential,
    pub started_at: Option<Time>,
    pub last_used_at: Option<Time>,
    pub ended_at: Option<Time>,
}

#[derive(Clone, Debug, FromRow)]
pub struct StoredCredential {
    /// Gone once the connection has ended.
    pub sealed: Option<Sealed>,
    pub credential_version: i64,
}

impl Connection {
    /// Whether it is live, and was made under this `PUBLIC_URL`.
    pub fn serves(&self, resource: &str, now: Time) -> bool {
        self.ended_at.is_none() && now < self.grant.expires_at && self.grant.audience == resource
    }

    /// All that it may do just now: what it was granted, less what the operator has since turned off.
    pub fn held_scopes(&self, enabled: Scopes) -> Scopes {
        self.grant.choices.scopes & enabled
    }
}

#[derive(Clone, Debug)]
pub enum Selection {
    One(Id),
    Hubid(HubId),
    Client(String),
    All,
}

/// A query over a [`Selection`], which it takes as `$2`.
macro_rules! selected {
    ($selection:expr, $before:literal, $after:literal, $now:expr) => {
        match $selection {
            Selection::One(id) => sql!(concat!($before, " AND id = $2 ", $after), $now, id),
            Selection::Hubid(hubid) => sql!(concat!($before, " AND hubid = $2 ", $after), $now, hubid),
            Selection::Client(id) => sql!(concat!($before, " AND client_id = $2 ", $after), $now, id),
            Selection::All => sql!(concat!($before, " ", $after), $now),
        }
    };
}

impl Db {
    pub async fn connection(&self, id: Id) -> Result<Option<Connection>> {
        self.optional(sql!("SELECT * FROM connections WHERE id = $1", id)).await
    }

    /// The newest first.
    pub async fn live_connections(&self, selection: &Selection, now: Time) -> Result<Vec<Connection>> {
        self.all(selected!(
            selection,
            "SELECT * FROM connections WHERE ended_at IS NULL AND started_at IS NOT NULL AND expires_at > $1",
            "ORDER BY id DESC",
            now
        ))
        .await
    }

    pub async fn is_known_agent(&self, hubid: HubId) -> Result<bool> {
        self.exists(sql!("SELECT hubid FROM agents WHERE hubid = $1", hubid)).await
    }
}

impl Tx {
    pub async fn remember_agent(&self, hubid: HubId) -> Result<()> {
        self.run(sql!("INSERT INTO agents (hubid) VALUES ($1) ON CONFLICT DO NOTHING", hubid)).await.map(drop)
    }

    pub async fn add_connection(&self, grant: &Grant, credential: &Sealed) -> Result<()> {
        let Grant { principal, client, choices: Choices { scopes, limits }, .. } = grant;
        self.run(sql!(
            "INSERT INTO connections (id, principal, hubid, owner, client_id, client_name, client_claim, audience,
                                      scopes, per_send, per_24h, approve_above, sealed, expires_at, ends_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
            grant.id,
            principal.kind,
            principal.hubid,
            grant.owner,
            &client.client_id,
            &client.client_name,
            &client.client_claim,
            &grant.audience,
            scopes,
            limits.per_send,
            limits.per_24h,
            limits.approve_above,
            credential,
            grant.expires_at,
            grant.ends_at,
        ))
        .await
        .map(drop)
    }

    /// Keeps a connection alive until `until`. The first time, that starts it, and its client is kept for ever.
    pub async fn prolong_connection(&self, connection: &Connection, until: Time, now: Time) -> Result<()> {
        let Grant { id, client, expires_at, .. } = &connection.grant;
        let mut until = until;
        if connection.started_at.is_some() {
            until = until.max(*expires_at);
        } else {
            self.run(sql!("UPDATE clients SET unused_since = NULL WHERE id = $1", &client.client_id)).await?;
        }
        let prolong = "UPDATE connections SET started_at = COALESCE(started_at, $1), expires_at = $2 WHERE id = $3";
        self.run(sql!(prolong, now, until, id)).await.map(drop)
    }

    /// Reads a connection and holds its row, so that it cannot end or be narrowed before this transaction does.
    pub async fn lock_connection(&self, id: Id) -> Result<Option<Connection>> {
        self.optional(sql!("UPDATE connections SET write_count = write_count WHERE id = $1 RETURNING *", id)).await
    }

    pub async fn set_choices(&self, id: Id, Choices { scopes, limits }: Choices, now: Time) -> Result<()> {
        self.run(sql!(
            "UPDATE connections SET scopes = $1, per_send = $2, per_24h = $3, approve_above = $4 WHERE id = $5",
            scopes,
            limits.per_send,
            limits.per_24h,
            limits.approve_above,
            id,
        ))
        .await?;
        self.announce(Some(id), now).await
    }

    /// Ends connections for good, erases their secrets and frees their waiting sends. Gives how many ended.
    pub async fn end_connections(&self, selection: &Selection, now: Time) -> Result<usize> {
        if !matches!(selection, Selection::One(_)) {
            self.lock(MANY_CONNECTIONS).await?;
        }
        let ended: Vec<Id> = self
            .column(selected!(
                selection,
                "UPDATE connections SET ended_at = $1, sealed = NULL WHERE ended_at IS NULL",
                "RETURNING id",
                now
            ))
            .await?;
        if !ended.is_empty() {
            self.cancel_orphaned_sends(now).await?;
            self.announce(if let [only] = ended[..] { Some(only) } else { None }, now).await?;
        }
        Ok(ended.len())
    }

    /// Takes the right to renew a credential, unless it has been renewed or another process is at it.
    pub async fn lease_renewal(&self, id: Id, version: i64, until: Time, now: Time) -> Result<bool> {
        let leased = self.run(sql!(
            "UPDATE connections SET renewing_until = $1
             WHERE id = $2 AND credential_version = $3 AND renewing_until <= $4 AND ended_at IS NULL",
            until,
            id,
            version,
            now,
        ));
        Ok(leased.await? == 1)
    }

    /// Gives the lease back, with the renewed credential if there is one. An ended connection stays ended.
    pub async fn finish_renewal(&self, id: Id, version: i64, renewed: Option<&Sealed>) -> Result<()> {
        self.run(sql!(
            "UPDATE connections
             SET renewing_until = 0, sealed = COALESCE($1, sealed), credential_version = credential_version + $2
             WHERE id = $3 AND credential_version = $4 AND ended_at IS NULL",
            renewed,
            i64::from(renewed.is_some()),
            id,
            version,
        ))
        .await
        .map(drop)
    }

    pub async fn record_use(&self, ids: &[Id], now: Time) -> Result<()> {
        self.lock(MANY_CONNECTIONS).await?;
        let places: Vec<_> = (2..).zip(ids).map(|(n, _)| format!("${n}")).collect();
        let text = format!("UPDATE connections SET last_used_at = $1 WHERE id IN ({})", places.join(","));
        let query = sql!(AssertSqlSafe(text), now).persistent(false);
        self.run(ids.iter().fold(query, |query, id| query.bind(id))).await.map(drop)
    }
}
