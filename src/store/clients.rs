use sqlx::FromRow;

use super::{Db, Result, Selection, Tx};
use crate::domain::{RedirectUris, Time};
use crate::secrets::SecretHash;

#[derive(Clone, Debug, FromRow)]
pub struct Client {
    pub id: String,
    pub origin: ClientOrigin,
    pub name: Option<String>,
    pub redirect_uris: RedirectUris,
    pub secret_hash: Option<SecretHash>,
    pub created_at: Time,
}

impl Client {
    /// One that a metadata document describes. It has no secret, and no row.
    pub fn of_document(id: String, name: Option<String>, redirect_uris: RedirectUris) -> Self {
        Self { id, origin: ClientOrigin::Document, name, redirect_uris, secret_hash: None, created_at: Time::default() }
    }
}

/// Who vouches for a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ClientOrigin {
    /// Nobody: it called `/register`.
    SelfRegistered,
    Operator,
    /// The host of its metadata document. Such a client is never stored.
    Document,
}

macro_rules! client_columns {
    () => {
        "id, origin, name, redirect_uris, secret_hash, created_at"
    };
}

impl Db {
    pub async fn client(&self, id: &str) -> Result<Option<Client>> {
        self.optional(sql!(concat!("SELECT ", client_columns!(), " FROM clients WHERE id = $1"), id)).await
    }

    pub async fn clients(&self) -> Result<Vec<Client>> {
        self.all(sql!(concat!("SELECT ", client_columns!(), " FROM clients ORDER BY created_at, id"))).await
    }
}

impl Tx {
    /// False if the id is taken.
    pub async fn add_client(&self, client: &Client) -> Result<bool> {
        let added = self.run(sql!(
            "INSERT INTO clients (id, origin, name, redirect_uris, secret_hash, created_at, unused_since)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            &client.id,
            client.origin,
            &client.name,
            &client.redirect_uris,
            &client.secret_hash,
            client.created_at,
            (client.origin == ClientOrigin::SelfRegistered).then_some(client.created_at),
        ));
        Ok(added.await? == 1)
    }

    /// Gives the number of connections that ended with it, or nothing if there is no such client. Its open requests
    /// go too, or a new client under the same id would inherit them.
    pub async fn delete_client(&self, id: &str, now: Time) -> Result<Option<usize>> {
        if self.client(id).await?.is_none() {
            return Ok(None);
        }
        self.run(sql!("DELETE FROM authorizations WHERE client_id = $1 AND expires_at > $2", id, now)).await?;
        self.run(sql!("DELETE FROM device_codes WHERE client_id = $1 AND expires_at > $2", id, now)).await?;
        self.run(sql!("DELETE FROM clients WHERE id = $1", id)).await?;
        self.end_connections(&Selection::Client(id.into()), now).await.map(Some)
    }
}
