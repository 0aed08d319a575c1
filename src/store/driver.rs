//! One connection to either database.
//!
//! sqlx's own `AnyConnection` can be opened only from a URL, which cannot say all that PgBouncer needs.

use futures_util::stream::BoxStream;
use futures_util::{TryStreamExt, future};
use sqlx::any::{AnyQueryResult, AnyRow};
use sqlx::migrate::Migrator;
use sqlx::{Either, FromRow, PgConnection, SqliteConnection};
use sqlx_core::any::AnyConnectionBackend;

use super::Result;
use super::statement::Statement;

pub(super) trait Row: for<'r> FromRow<'r, AnyRow> {}
impl<T: for<'r> FromRow<'r, AnyRow>> Row for T {}

/// What a statement gave.
#[derive(Default)]
pub(super) struct Answer {
    pub rows: Vec<AnyRow>,
    pub changed: u64,
}

impl Answer {
    pub fn parse<T: Row>(&self) -> Result<Vec<T>> {
        Ok(self.rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
    }
}

/// Dropping it rolls back its transaction.
pub(super) enum DbConnection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl DbConnection {
    pub async fn run(&mut self, statement: &Statement) -> Result<Answer> {
        let mut answer = Answer::default();
        let mut parts = self.start(statement)?;
        while let Some(part) = parts.try_next().await? {
            match part {
                Either::Left(done) => answer.changed += done.rows_affected(),
                Either::Right(row) => answer.rows.push(row),
            }
        }
        Ok(answer)
    }

    /// The first column of every row.
    pub async fn column<T>(&mut self, statement: &Statement) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.run(statement).await?.parse()?.into_iter().map(|(value,)| value).collect())
    }

    /// The rows as they come, for more than memory should hold.
    pub fn stream(&mut self, statement: &Statement) -> Result<BoxStream<'_, sqlx::Result<AnyRow>>> {
        Ok(Box::pin(self.start(statement)?.try_filter_map(|part| future::ok(part.right()))))
    }

    /// Begins a transaction that sqlx knows of, so that the migrator's own become savepoints within it.
    pub async fn begin(&mut self, begin: &'static str) -> Result<()> {
        Ok(self.backend().begin(Some(sqlx::SqlStr::from_static(begin))).await?)
    }

    pub async fn commit(&mut self) -> Result<()> {
        Ok(self.backend().commit().await?)
    }

    pub async fn apply(&mut self, migrator: &Migrator) -> Result<()> {
        let applied = match self {
            Self::Sqlite(connection) => migrator.run_direct(None, connection, false).await,
            Self::Postgres(connection) => migrator.run_direct(None, connection, false).await,
        };
        Ok(applied.map_err(sqlx::Error::from)?)
    }

    pub async fn close(self) -> Result<()> {
        Ok(match self {
            Self::Sqlite(connection) => sqlx::Connection::close(connection).await,
            Self::Postgres(connection) => sqlx::Connection::close(connection).await,
        }?)
    }

    fn start(&mut self, statement: &Statement) -> Result<BoxStream<'_, sqlx::Result<Either<AnyQueryResult, AnyRow>>>> {
        Ok(self.backend().fetch_many(statement.text.clone(), statement.persistent, statement.arguments()?))
    }

    fn backend(&mut self) -> &mut dyn AnyConnectionBackend {
        match self {
            Self::Sqlite(connection) => connection,
            Self::Postgres(connection) => connection,
        }
    }
}
