//! A statement with its values, and how several become one.

use std::fmt::Write as _;
use std::mem;

use sqlx::any::AnyArguments;
use sqlx::{Any, AssertSqlSafe, Encode, SqlSafeStr, SqlStr};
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

    /// One statement for PostgreSQL that runs all of these, in order, and gives their rows. Each row gains a last
    /// column, with the index of its statement. `suffix` is added to each.
    pub fn merge<'s>(statements: impl Iterator<Item = &'s mut Self>, suffix: &str) -> Result<Self> {
        let mut values = Vec::new();
        let mut definitions = Vec::new();
        let mut selections = Vec::new();
        for (index, statement) in statements.enumerate() {
            definitions.push(format!("s{index} AS ({}{suffix})", renumber(statement.text.as_str(), values.len())));
            selections.push(format!("SELECT *, {index} FROM s{index}"));
            values.append(&mut mem::replace(&mut statement.values, Ok(Vec::new()))?);
        }
        let text = format!("WITH {} {}", definitions.join(", "), selections.join(" UNION ALL "));
        Ok(Self { values: Ok(values), ..Self::new(AssertSqlSafe(text)) })
    }
}

/// Adds `offset` to each of `$1`, `$2`…
fn renumber(text: &str, offset: usize) -> String {
    let mut pieces = text.split('$');
    let mut renumbered = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let _ = match piece[..piece.len() - rest.len()].parse::<usize>() {
            Ok(number) => write!(renumbered, "${}{rest}", number + offset),
            Err(_) => write!(renumbered, "${piece}"),
        };
    }
    renumbered
}

/// `VALUES ($1, $2), ($3, $4)…`
pub(super) fn values_list(rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        let places: Vec<_> = (1..=columns).map(|column| format!("${}", row * columns + column)).collect();
        format!("({})", places.join(", "))
    };
    format!("VALUES {}", (0..rows).map(row).collect::<Vec<_>>().join(", "))
}
