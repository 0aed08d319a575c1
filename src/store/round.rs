//! A round is the statements that wait at one moment in a transaction. Those that can, share a round trip.

use sqlx::Row as _;
use tokio::sync::oneshot;

use super::Result;
use super::driver::Answer;
use super::statement::Statement;

/// Which part of its answer a statement is run for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Rows,
    Count,
}

pub(super) struct Request {
    pub statement: Statement,
    pub wanted: Wanted,
    pub reply: oneshot::Sender<Answer>,
}

impl Request {
    /// The rows of merged statements must all have the same columns.
    fn merges_with(&self, other: &Self) -> bool {
        let same_columns = self.wanted == Wanted::Count || self.statement.text == other.statement.text;
        self.statement.shared && other.statement.shared && self.wanted == other.wanted && same_columns
    }
}

/// One statement, and the requests that it answers.
pub(super) struct Trip {
    pub statement: Statement,
    replies: Vec<oneshot::Sender<Answer>>,
}

impl Trip {
    /// Takes the first request out of a round and, if `may_merge`, all that can go with it.
    pub fn take_from(round: &mut Vec<Request>, may_merge: bool) -> Result<Self> {
        let first = round.remove(0);
        let mut requests: Vec<_> = round.extract_if(.., |other| may_merge && first.merges_with(other)).collect();
        if requests.is_empty() {
            return Ok(Self { statement: first.statement, replies: vec![first.reply] });
        }
        let suffix = if first.wanted == Wanted::Count { " RETURNING 1" } else { "" };
        requests.insert(0, first);
        let statement = Statement::merge(requests.iter_mut().map(|request| &mut request.statement), suffix)?;
        Ok(Self { statement, replies: requests.into_iter().map(|request| request.reply).collect() })
    }

    pub fn reply(self, answer: Answer) -> Result<()> {
        let answers = if self.replies.len() == 1 { vec![answer] } else { split(answer, self.replies.len())? };
        for (reply, answer) in self.replies.into_iter().zip(answers) {
            let _ = reply.send(answer);
        }
        Ok(())
    }
}

fn split(merged: Answer, statements: usize) -> Result<Vec<Answer>> {
    let mut answers: Vec<_> = std::iter::repeat_with(Answer::default).take(statements).collect();
    for row in merged.rows {
        let answer = &mut answers[row.try_get::<i32, _>(row.len() - 1)? as usize];
        answer.changed += 1;
        answer.rows.push(row);
    }
    Ok(answers)
}
