//! A statement with its values.

use sqlx::any::AnyArguments;
use sqlx::{Any, Encode, SqlSafeStr, SqlStr};
use sqlx_core::any::{AnyArgumentBuffer, AnyValueKind};

use super::Result;

#[derive(Clone)]
pub(super) struct Statement {
    pub text: SqlStr,
    /// Whether its connection keeps it prepared.
    pub persistent: bool,
    pub shared: bool,
    values: Result<Vec<AnyValueKind>>,
}

impl Statement {
    pub fn new(text: impl SqlSafeStr) -> Self {
        Self { text: text.into_sql_str(), persistent: true, shared: false, values: Ok(Vec::new()) }
    }

    pub fn bind<'v>(mut self, value: impl Encode<'v, Any>) -> Self {
        self.values = self.values.and_then(|values| {
            let mut buffer = AnyArgumentBuffer(values);
            let _ = value.encode(&mut buffer).map_err(sqlx::Error::Encode)?;
            Ok(buffer.0)
        });
        self
    }

    pub fn persistent(self, persistent: bool) -> Self {
        Self { persistent, ..self }
    }

    /// Lets it share a round trip to PostgreSQL with other statements that wait at the same moment. They then run as
    /// one, so none may depend on what another writes, and no two may write the same row.
    pub fn shared(self) -> Self {
        Self { shared: true, ..self }
    }

    /// With none, the text goes unprepared, and may hold several statements.
    pub fn arguments(&self) -> Result<Option<AnyArguments>> {
        let values = self.values.clone()?;
        Ok((!values.is_empty()).then_some(AnyArguments { values: AnyArgumentBuffer(values) }))
    }

    pub fn count_values(&self) -> usize {
        self.values.as_ref().map_or(0, Vec::len)
    }

    pub fn bind_values_of(mut self, other: &Self) -> Self {
        self.values = self.values.and_then(|mut values| {
            values.extend_from_slice(other.values.as_ref().map_err(Clone::clone)?);
            Ok(values)
        });
        self
    }
}

/// `VALUES ($1, $2), ($3, $4)…`
pub(super) fn values_list(rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        let places: Vec<_> = (1..=columns).map(|column| format!("${}", row * columns + column)).collect();
        format!("({})", places.join(", "))
    };
    format!("VALUES {}", (0..rows).map(row).collect::<Vec<_>>().join(", "))
}
