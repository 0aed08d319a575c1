use std::sync::Arc;

use crate::domain::ToolError;
use crate::secrets::SealError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Sql(Arc<sqlx::Error>),
    #[error("the database did not answer in time")]
    Slow,
    #[error("the work was given up before the database had done it")]
    Abandoned,
    #[error(
        "cannot make a verified TLS connection ({0}). If the database's certificate is from a private authority, add \
         sslrootcert=FILE to its URL. If it has none and the network is private, add sslmode=disable"
    )]
    Tls(Arc<sqlx::Error>),
    #[error(
        "it is behind a pooler in transaction mode, which does not keep our prepared statements and settings: set \
         PgBouncer's pool_mode to session for this database, or connect to PostgreSQL directly"
    )]
    TransactionPooling,
    #[error("the database was written by a newer release of hub-mcp, and has been left untouched: run that release")]
    Newer,
    #[error(
        "another process, such as a backup, is reading the database, so its files still hold what was deleted: run \
         this again when that has ended"
    )]
    LogInUse,
    #[error("the audit chain has not been opened")]
    NoAuditLog,
    #[error(transparent)]
    Seal(#[from] SealError),
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error.into())
    }
}

impl From<tokio::time::error::Elapsed> for StoreError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::Slow
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        Self::StoreDown
    }
}
