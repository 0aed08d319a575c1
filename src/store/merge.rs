//! Makes one statement for PostgreSQL out of several, and parts its answer again. sqlx cannot pipeline, so this is how
//! statements share a round trip with their values still bound.
//!
//! ```sql
//! WITH s0 AS (…), s1 AS (…), s2 AS (…)
//! SELECT * FROM (SELECT *, 0 AS "#" FROM s0 UNION ALL SELECT *, 1 AS "#" FROM s1) g0
//!     FULL JOIN (SELECT *, 2 AS "#" FROM s2) g2 ON false
//! ```
//!
//! Neighbours with the same text form a group, and run in order. Each group has columns of its own, which end in the
//! index of the statement that a row is from, and are NULL in every other group's rows. `MATERIALIZED` and `OFFSET 0`
//! make the planner take each part alone, which halves its time.

use std::fmt::Write as _;
use std::ops::Range;
use std::sync::Arc;

use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Column as _, Row as _};
use sqlx_core::any::AnyColumn;

use super::Result;
use super::driver::Answer;
use super::statement::Statement;

const INDEX: &str = "#";

/// Each statement comes with what must be added to it, so that it gives a row for each that it changes.
pub(super) fn merge(statements: &[(&Statement, &str)]) -> Statement {
    let mut definitions = Vec::new();
    let mut values = 0;
    for (index, (statement, suffix)) in statements.iter().enumerate() {
        let text = renumber(statement.text.as_str(), values);
        definitions.push(format!("s{index} AS MATERIALIZED ({text}{suffix})"));
        values += statement.count_values();
    }
    let mut text = format!("WITH {} SELECT * FROM", definitions.join(", "));
    let mut first = 0;
    for group in statements.chunk_by(|(one, _), (next, _)| one.text == next.text) {
        let select = |index| format!("SELECT *, {index} AS \"{INDEX}\" FROM s{index}");
        let rows = (first..first + group.len()).map(select).collect::<Vec<_>>().join(" UNION ALL ");
        let _ = match first {
            0 => write!(text, " ({rows} OFFSET 0) g0"),
            _ => write!(text, " FULL JOIN ({rows} OFFSET 0) g{first} ON false"),
        };
        first += group.len();
    }
    statements.iter().fold(sql!(AssertSqlSafe(text)), |merged, (statement, _)| merged.bind_values_of(statement))
}

/// Gives each statement the answer that it would have had alone.
pub(super) fn split(merged: Answer, statements: usize) -> Result<Vec<Answer>> {
    let mut answers: Vec<_> = std::iter::repeat_with(Answer::default).take(statements).collect();
    let groups = merged.rows.first().map(|row| groups_in(row.columns())).unwrap_or_default();
    for row in &merged.rows {
        for (places, blank) in &groups {
            if let Some(index) = row.try_get::<Option<i32>, _>(places.end)? {
                let answer = &mut answers[index as usize];
                answer.changed += 1;
                answer.rows.push(AnyRow { values: row.values[places.clone()].to_vec(), ..blank.clone() });
            }
        }
    }
    Ok(answers)
}

/// Where each group's own columns are, and a row that has those columns and no values yet.
fn groups_in(columns: &[AnyColumn]) -> Vec<(Range<usize>, AnyRow)> {
    let mut start = 0;
    let describe = |end: usize| {
        let places = std::mem::replace(&mut start, end + 1)..end;
        let renumbered = |(ordinal, column): (usize, &AnyColumn)| AnyColumn { ordinal, ..column.clone() };
        let columns: Vec<_> = columns[places.clone()].iter().enumerate().map(renumbered).collect();
        let column_names = Arc::new(columns.iter().map(|column| (column.name.clone(), column.ordinal)).collect());
        (places, AnyRow { column_names, columns, values: Vec::new() })
    };
    columns.iter().filter(|column| column.name() == INDEX).map(AnyColumn::ordinal).map(describe).collect()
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
