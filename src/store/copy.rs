//! Copies a SQLite database to an empty PostgreSQL one.
//!
//! No table is named here: the migrations make the target's, and the source says which there are and what columns
//! they have. It is all one transaction, so a copy that is interrupted leaves the target empty.

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row as _};

use super::driver::DbConnection;
use super::statement::{Statement, values_list};
use super::{Database, Result, Schema, StoreError};

/// A statement takes at most 65,535.
const VALUES_PER_INSERT: usize = 10_000;
const SQLITE_BUSY: &str = "5";

#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("the source is in use: stop the server, and any other command, and run this again")]
    InUse,
    #[error("the source holds no hub-mcp database: check DATABASE_URL")]
    NoSource,
    #[error("the target is not empty: it has the table {0}. Create a new database, and start no server on it yet")]
    NotEmpty(String),
    #[error("cannot open the source: {0}")]
    Source(StoreError),
    #[error("cannot write to the target: {0}")]
    Target(StoreError),
    #[error("cannot copy the table {0}: {1}")]
    Table(String, StoreError),
}

impl Database {
    /// Gives the number of rows in each table. `progress` is told how many are copied, and how many there are.
    pub async fn copy_to(&self, target: &Self, progress: impl Fn(u64, u64)) -> Result<Vec<(String, u64)>, CopyError> {
        let mut source = self.open_alone().await?;
        let mut target = target.begin_in_empty().await?;
        // Only once nothing else can refuse the copy.
        self.migrate_on(&mut source).await.map_err(CopyError::Source)?;
        let tables = count_rows(&mut source).await.map_err(CopyError::Source)?;
        let total = tables.iter().map(|(_, rows)| rows).sum();
        let mut copied = 0;
        for (table, _) in &tables {
            let advance = |rows| {
                copied += rows;
                progress(copied, total);
            };
            let copying = copy_table(&mut source, &mut target, table, advance);
            copying.await.map_err(|error| CopyError::Table(table.clone(), error))?;
        }
        target.commit().await.map_err(CopyError::Target)?;
        let _ = tokio::join!(source.close(), target.close());
        Ok(tables)
    }

    /// SQLite grants this only if no other connection is open, and lets none open until this one closes.
    async fn open_alone(&self) -> Result<DbConnection, CopyError> {
        match self.schema().await.map_err(CopyError::Source)? {
            Schema::Absent => return Err(CopyError::NoSource),
            Schema::Newer => return Err(CopyError::Source(StoreError::Newer)),
            Schema::Older | Schema::Current => {}
        }
        let mut connection = self.connect().await.map_err(CopyError::Source)?;
        let alone = "PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT";
        match connection.run(&sql!(alone)).await {
            Ok(_) => Ok(connection),
            Err(StoreError::Sql(error)) if is_busy(&error) => Err(CopyError::InUse),
            Err(error) => Err(CopyError::Source(error)),
        }
    }

    /// Gives a transaction in which the tables have been made. A server that starts meanwhile waits for it.
    async fn begin_in_empty(&self) -> Result<DbConnection, CopyError> {
        let look = async {
            self.check_sessions().await?;
            let mut connection = self.connect().await?;
            self.begin_migration(&mut connection).await?;
            let tables = "SELECT CAST(tablename AS TEXT) FROM pg_tables
                          WHERE schemaname = ANY (current_schemas(false)) ORDER BY tablename DESC LIMIT 1";
            Ok((connection.column::<String>(&sql!(tables)).await?.pop(), connection))
        };
        let (table, mut connection) = look.await.map_err(CopyError::Target)?;
        if let Some(table) = table {
            return Err(CopyError::NotEmpty(table));
        }
        Self::apply_migrations(&mut connection).await.map_err(CopyError::Target)?;
        Ok(connection)
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| code == SQLITE_BUSY)
}

/// In the order of their making, so that a table comes after those that it refers to.
async fn count_rows(source: &mut DbConnection) -> Result<Vec<(String, u64)>> {
    // Tables that begin with `_` belong to tools: the migrator, or a replicator.
    let names = "SELECT name FROM sqlite_master
                 WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*' ORDER BY rowid";
    let mut tables = Vec::new();
    for table in source.column::<String>(&sql!(names)).await? {
        let count = sql!(AssertSqlSafe(format!("SELECT COUNT(*) FROM {}", quoted(&table))));
        let rows: i64 = source.column::<i64>(&count).await?.iter().sum();
        tables.push((table, rows.unsigned_abs()));
    }
    Ok(tables)
}

async fn copy_table(
    source: &mut DbConnection,
    target: &mut DbConnection,
    table: &str,
    mut advance: impl FnMut(u64),
) -> Result<()> {
    let described = source.run(&sql!("SELECT name, type FROM pragma_table_info($1)", table)).await?;
    let (columns, types): (Vec<_>, Vec<_>) =
        described.parse::<(String, String)>()?.into_iter().map(|(name, kind)| (quoted(&name), kind)).unzip();
    let columns = columns.join(", ");
    let table = quoted(table);

    // A migration may have put rows there.
    target.run(&sql!(AssertSqlSafe(format!("DELETE FROM {table}")))).await?;
    let rows = source.stream(&sql!(AssertSqlSafe(format!("SELECT {columns} FROM {table}"))))?;
    let mut chunks = rows.try_chunks(VALUES_PER_INSERT / types.len());
    while let Some(rows) = chunks.try_next().await.map_err(|failure| failure.1)? {
        let text = format!("INSERT INTO {table} ({columns}) {}", values_list(rows.len(), types.len()));
        let insert = rows.iter().try_fold(sql!(AssertSqlSafe(text)), |insert, row| bind_row(insert, row, &types))?;
        advance(target.run(&insert).await?.changed);
    }
    target.run(&sql!(AssertSqlSafe(format!("ANALYZE {table}")))).await.map(drop)
}

/// By the declared types, since PostgreSQL wants one even for a NULL.
fn bind_row(insert: Statement, row: &AnyRow, types: &[String]) -> Result<Statement> {
    types.iter().enumerate().try_fold(insert, |insert, (index, kind)| {
        Ok(match kind.as_str() {
            "BIGINT" => insert.bind(row.try_get::<Option<i64>, _>(index)?),
            "BYTEA" => insert.bind(row.try_get::<Option<Vec<u8>>, _>(index)?),
            _ => insert.bind(row.try_get::<Option<String>, _>(index)?),
        })
    })
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
