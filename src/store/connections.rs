//! Connections. Each records who allowed which client to do what, and every token descends from one.

use sqlx::{AssertSqlSafe, FromRow};

use super::{Action, Db, Result, Tx};
use crate::domain::{AskFirst, Cancellation, HubId, Id, Principal, Scopes, SendLimits, Time};
use crate::secrets::{Digest, Sealed};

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
    /// Each refresh moves this. Until the client collects its first token, it is the time that it has to do so.
    pub idle_expires_at: Time,
    /// No refresh keeps the connection past this.
    pub absolute_expires_at: Time,
}

impl Grant {
    /// The value in force. A member can only be stricter than the operator. An agent may be meant to answer
    /// strangers, so whoever connects it can choose any.
    pub fn ask_first(&self, operators: AskFirst) -> AskFirst {
        match self.choices.ask_first {
            Some(chosen) if self.principal.is_agent() => chosen,
            Some(chosen) => chosen.max(operators),
            None => operators,
        }
    }
}

#[derive(Clone, Debug, FromRow)]
pub struct ClientLabel {
    pub client_id: String,
    /// A name that someone other than the client vouches for.
    pub client_name: String,
    /// What the client calls itself.
    pub client_claim: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromRow)]
pub struct Choices {
    pub scopes: Scopes,
    #[sqlx(flatten)]
    pub limits: SendLimits,
    /// `None` follows the operator's setting.
    pub ask_first: Option<AskFirst>,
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
    /// What Mandala leaves to its agent. `None` for a member, and for an agent that has not been read yet.
    pub agent_scopes: Option<Scopes>,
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
        self.ended_at.is_none() && now < self.grant.idle_expires_at && self.grant.audience == resource
    }

    /// What its tokens are issued with: what it was granted, less what the operator has since turned off.
    pub fn granted_scopes(&self, enabled: Scopes) -> Scopes {
        self.grant.choices.scopes & enabled
    }

    /// All that it may do just now. Mandala's cut leaves the grant and its tokens alone, so that a scope which an
    /// agent regains works again at once.
    pub fn held_scopes(&self, enabled: Scopes) -> Scopes {
        self.granted_scopes(enabled) & self.agent_scopes.unwrap_or_else(Scopes::all)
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
    ($selection:expr, $before:expr, $after:literal, $now:expr) => {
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
        self.optional(sql!(concat!("SELECT ", connection_columns!(), " FROM connections WHERE id = $1"), id)).await
    }

    /// The newest first.
    pub async fn live_connections(&self, selection: &Selection, now: Time) -> Result<Vec<Connection>> {
        self.all(selected!(
            selection,
            concat!(
                "SELECT ",
                connection_columns!(),
                " FROM connections WHERE ended_at IS NULL AND started_at IS NOT NULL AND idle_expires_at > $1"
            ),
            "ORDER BY id DESC",
            now
        ))
        .await
    }
}

impl Tx {
    pub async fn add_connection(&self, grant: &Grant, credential: &Sealed) -> Result<()> {
        let Grant { principal, client, choices: Choices { scopes, limits, ask_first }, .. } = grant;
        self.run(sql!(
            "INSERT INTO connections (id, principal, hubid, owner, client_id, client_name, client_claim, audience,
                                      scopes, per_send, per_24h, approve_above, ask_first, sealed, idle_expires_at,
                                      absolute_expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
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
            ask_first,
            credential,
            grant.idle_expires_at,
            grant.absolute_expires_at,
        ))
        .await
        .map(drop)
    }

    /// Keeps a connection alive until `until`. The first time, that starts it, and its client is kept for ever.
    pub async fn prolong_connection(&self, connection: &Connection, until: Time, now: Time) -> Result<()> {
        let Grant { id, client, idle_expires_at, .. } = &connection.grant;
        let mut until = until;
        if connection.started_at.is_some() {
            until = until.max(*idle_expires_at);
        } else {
            self.run(sql!("UPDATE clients SET unused_since = NULL WHERE id = $1", &client.client_id)).await?;
        }
        let prolong =
            "UPDATE connections SET started_at = COALESCE(started_at, $1), idle_expires_at = $2 WHERE id = $3";
        self.run(sql!(prolong, now, until, id)).await.map(drop)
    }

    /// Reads a connection and locks its row, so that it cannot end or be narrowed before this transaction does.
    pub async fn lock_connection(&self, id: Id) -> Result<Option<Connection>> {
        let lock =
            concat!("UPDATE connections SET ended_at = ended_at WHERE id = $1 RETURNING ", connection_columns!());
        self.optional(sql!(lock, id)).await
    }

    pub async fn set_choices(&self, id: Id, Choices { scopes, limits, ask_first }: Choices, now: Time) -> Result<()> {
        self.run(sql!(
            "UPDATE connections SET scopes = $1, per_send = $2, per_24h = $3, approve_above = $4, ask_first = $5
             WHERE id = $6",
            scopes,
            limits.per_send,
            limits.per_24h,
            limits.approve_above,
            ask_first,
            id,
        ))
        .await?;
        if let Some(connection) = self.connection(id).await? {
            let has_lost_scope = |action: &Action| action.connection_id == id && (action.scopes & scopes).is_empty();
            self.cancel_waiting(connection.grant.principal.hubid, Cancellation::ScopeLost, now, has_lost_scope).await?;
        }
        self.announce(Some(id), now).await
    }

    /// Ends connections for good, erases their secrets and cancels their held actions. Gives how many ended.
    ///
    /// When all of someone's connections end, so do their page sign-ins, which could approve an action or a device.
    pub async fn end_connections(&self, selection: &Selection, now: Time) -> Result<usize> {
        if !matches!(selection, Selection::One(_)) {
            self.lock_many_hubids().await?;
        }
        match selection {
            Selection::Hubid(hubid) => self.run(sql!("DELETE FROM page_sessions WHERE hubid = $1", hubid)).await?,
            Selection::All => self.run(sql!("DELETE FROM page_sessions")).await?,
            Selection::One(_) | Selection::Client(_) => 0,
        };
        let ended: Vec<Id> = self
            .column(selected!(
                selection,
                "UPDATE connections SET ended_at = $1, sealed = NULL WHERE ended_at IS NULL",
                "RETURNING id",
                now
            ))
            .await?;
        if !ended.is_empty() {
            self.cancel_orphaned_actions(now).await?;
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

    /// Does nothing once the lease has been given back.
    pub async fn extend_renewal_lease(&self, id: Id, version: i64, until: Time) -> Result<()> {
        let extend = "UPDATE connections SET renewing_until = $1
                      WHERE id = $2 AND credential_version = $3 AND renewing_until <> 0";
        self.run(sql!(extend, until, id, version)).await.map(drop)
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
        self.lock_many_hubids().await?;
        let places: Vec<_> = (2..).zip(ids).map(|(n, _)| format!("${n}")).collect();
        let text = format!("UPDATE connections SET last_used_at = $1 WHERE id IN ({})", places.join(","));
        let query = sql!(AssertSqlSafe(text), now).persistent(false);
        self.run(ids.iter().fold(query, |query, id| query.bind(id))).await.map(drop)
    }
}
