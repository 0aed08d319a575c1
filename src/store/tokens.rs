use sqlx::FromRow;

use super::{Connection, Db, Result, Tx};
use crate::domain::{Id, Scopes, Time};
use crate::secrets::Digest;

#[derive(FromRow)]
pub struct AccessToken {
    pub token_scopes: Scopes,
    pub token_expires_at: Time,
    #[sqlx(flatten)]
    pub connection: Connection,
}

#[derive(FromRow)]
pub struct RefreshToken {
    pub spent_at: Option<Time>,
    pub token_expires_at: Time,
    #[sqlx(flatten)]
    pub connection: Connection,
}

impl Db {
    pub async fn access_token(&self, digest: Digest) -> Result<Option<AccessToken>> {
        self.optional(sql!(
            concat!(
                "SELECT token_scopes, token_expires_at, ",
                connection_columns!(),
                " FROM (SELECT connection_id, scopes AS token_scopes, expires_at AS token_expires_at
                        FROM access_tokens WHERE digest = $1) token
                  JOIN connections ON id = connection_id"
            ),
            digest,
        ))
        .await
    }

    pub async fn refresh_token(&self, digest: Digest) -> Result<Option<RefreshToken>> {
        self.optional(sql!(
            concat!(
                "SELECT spent_at, expires_at AS token_expires_at, ",
                connection_columns!(),
                " FROM refresh_tokens JOIN connections ON id = connection_id WHERE digest = $1"
            ),
            digest,
        ))
        .await
    }
}

impl Tx {
    pub async fn add_access_token(&self, digest: Digest, connection: Id, scopes: Scopes, until: Time) -> Result<()> {
        let add = "INSERT INTO access_tokens (digest, connection_id, scopes, expires_at) VALUES ($1, $2, $3, $4)";
        self.run(sql!(add, digest, connection, scopes, until)).await.map(drop)
    }

    /// Does nothing if the token exists, as a successor does when a refresh is repeated.
    pub async fn add_refresh_token(&self, digest: Digest, connection: Id, until: Time) -> Result<()> {
        let add = "INSERT INTO refresh_tokens (digest, connection_id, expires_at) VALUES ($1, $2, $3)
                   ON CONFLICT DO NOTHING";
        self.run(sql!(add, digest, connection, until)).await.map(drop)
    }

    pub async fn spend_refresh_token(&self, digest: Digest, now: Time) -> Result<()> {
        let spend = "UPDATE refresh_tokens SET spent_at = $1, expires_at = $1 WHERE digest = $2 AND spent_at IS NULL";
        self.run(sql!(spend, now, digest)).await.map(drop)
    }

    pub async fn revoke_access_token(&self, digest: Digest, connection: Id, now: Time) -> Result<()> {
        self.run(sql!("DELETE FROM access_tokens WHERE digest = $1", digest)).await?;
        self.announce(Some(connection), now).await
    }
}
