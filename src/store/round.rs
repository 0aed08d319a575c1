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
    /// The shared statements come first, and go together if `may_merge`.
    pub fn all_in(round: Vec<Request>, may_merge: bool) -> Vec<Self> {
        let (shared, alone): (Vec<_>, Vec<_>) = round.into_iter().partition(|it| may_merge && it.statement.shared);
        let mut groups: Vec<Vec<Request>> = Vec::new();
        for request in shared {
            match groups.iter_mut().find(|group| group[0].statement.text == request.statement.text) {
                Some(group) => group.push(request),
                None => groups.push(vec![request]),
            }
        }
        // PostgreSQL plans and keeps each mixture that it is sent, and uneven ones are too many for that.
        if groups.len() > 1 && groups.iter().all(|group| group.len() == groups[0].len()) {
            groups = vec![groups.into_iter().flatten().collect()];
        }
        groups.into_iter().chain(alone.into_iter().map(|request| vec![request])).map(Self::of).collect()
    }

    fn of(requests: Vec<Request>) -> Self {
        let statement = match &requests[..] {
            [only] => only.statement.clone(),
            several => merge(&several.iter().map(Request::part).collect::<Vec<_>>()),
        };
        Self { statement, replies: requests.into_iter().map(|request| request.reply).collect() }
    }

    pub fn reply(self, answer: Answer) -> Result<()> {
        let answers = if self.replies.len() == 1 { vec![answer] } else { split(answer, self.replies.len())? };
        for (reply, answer) in self.replies.into_iter().zip(answers) {
            let _ = reply.send(answer);
        }
        Ok(())
    }
}
