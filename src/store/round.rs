//! A round is the statements that wait at one moment in a transaction. Those that can, share a round trip.

use tokio::sync::oneshot;

use super::Result;
use super::driver::Answer;
use super::merge::{merge, split};
use super::statement::Statement;

/// Which part of its answer a statement is run for.
#[derive(Clone, Copy)]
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
    fn part(&self) -> (&Statement, &'static str) {
        match self.wanted {
            Wanted::Rows => (&self.statement, ""),
            Wanted::Count => (&self.statement, " RETURNING 1"),
        }
    }
}

/// One statement, and the requests that it answers.
pub(super) struct Trip {
    pub statement: Statement,
    replies: Vec<oneshot::Sender<Answer>>,
}

impl Trip {
    /// If `may_merge`, the shared statements come first, as one.
    pub fn all_in(mut round: Vec<Request>, may_merge: bool) -> Vec<Self> {
        let is_shared = |request: &Request| may_merge && request.statement.shared;
        let mut trips = Vec::new();
        if round.iter().filter(|request| is_shared(request)).count() > 1 {
            let shared: Vec<_> = round.extract_if(.., |request| is_shared(request)).collect();
            let statement = merge(&shared.iter().map(Request::part).collect::<Vec<_>>());
            trips.push(Self { statement, replies: shared.into_iter().map(|request| request.reply).collect() });
        }
        let alone = |request: Request| Self { statement: request.statement, replies: vec![request.reply] };
        trips.extend(round.into_iter().map(alone));
        trips
    }

    pub fn reply(self, answer: Answer) -> Result<()> {
        let answers = if self.replies.len() == 1 { vec![answer] } else { split(answer, self.replies.len())? };
        for (reply, answer) in self.replies.into_iter().zip(answers) {
            let _ = reply.send(answer);
        }
        Ok(())
    }
}
