//! Every change of an action's state: where it may come from, what it does to the key and to the caps, and its audit
//! record.

#[cfg(test)]
mod tests;

use std::time::Duration;

use futures_util::future::try_join_all;

use super::{Action, AuditEntry, Result, Store, Tx};
use crate::domain::ActionState::{self, *};
use crate::domain::{Cancellation, DAY, HubId, Time};
use crate::secrets::Sealed;

/// HubID may still be at work on a send whose reply was lost.
const FIRST_CHECK_AFTER: Duration = Duration::from_secs(3);
/// So many share a round trip.
const CANCELLED_TOGETHER: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Approve {
        deadline: Time,
    },
    Deny,
    Cancel(Cancellation),
    /// Its time ran out, in flight or held.
    Lapse,
    /// Its tool ran, and left it in this state.
    Finish(ActionState),
    /// A person looked for an unknown send in HubID.
    Settle {
        sent: bool,
    },
    /// A send turned up among its sender's transactions.
    Reconcile,
}

/// New sealed details, and the result or error that the audit record is to vouch for.
pub struct Report {
    pub details: Sealed,
    pub result: String,
}

/// An action after a change, and the stored states that the change may replace.
struct Transition {
    action: Action,
    from: &'static [ActionState],
    outcome: &'static str,
}

impl Change {
    /// Nothing, if the change cannot happen to the action as it stands.
    fn applied_to(self, action: &Action, now: Time) -> Option<Transition> {
        const HELD: &[ActionState] = &[AwaitingMember];
        const DOUBTED: &[ActionState] = &[InFlight, Unknown];
        // Ven that moved overrules someone who looked for it too soon.
        const UNPROVEN: &[ActionState] = &[InFlight, Unknown, NotSent];
        let ended_at = action.ends_at;
        let (from, to, at, outcome): (&[_], _, _, _) = match (self, action.state_at(now)) {
            (Self::Approve { deadline }, AwaitingMember) => (HELD, InFlight, deadline, "approved"),
            (Self::Deny, AwaitingMember) => (HELD, Denied, now, Denied.name()),
            (Self::Cancel(_), AwaitingMember) => (HELD, Cancelled, now, Cancelled.name()),
            (Self::Lapse, Expired) => (HELD, Expired, ended_at, Expired.name()),
            (Self::Lapse, Unknown) => (&[InFlight], Unknown, ended_at, Unknown.name()),
            (Self::Finish(Unknown), _) => (&[InFlight], Unknown, now, Unknown.name()),
            (Self::Finish(Refused), _) => (DOUBTED, Refused, now, Refused.name()),
            (Self::Finish(to @ (Done | AwaitingOwner)), _) => (UNPROVEN, to, now, to.name()),
            (Self::Settle { sent: true }, Unknown) => (DOUBTED, Done, ended_at, "settled_sent"),
            (Self::Settle { sent: false }, Unknown) => (DOUBTED, NotSent, ended_at, "settled_not_sent"),
            (Self::Reconcile, Unknown | NotSent) => (UNPROVEN, Done, ended_at, "settled_sent"),
            _ => return None,
        };
        let mut action = action.clone();
        match (self, &mut action.send) {
            (Self::Approve { .. }, _) => action.approved_at = Some(now),
            (Self::Cancel(why), _) => action.cancellation = Some(why),
            (Self::Settle { .. } | Self::Reconcile, Some(send)) => send.settled_at = Some(now),
            _ => {}
        }
        action.enter(to, at);
        Some(Transition { action, from, outcome })
    }
}

impl Action {
    /// `ends_at` is the present for a state that is an end, and the deadline for one that is not.
    fn enter(&mut self, state: ActionState, ends_at: Time) {
        self.state = state;
        // A clock that steps back must not shorten the time for which a send counts.
        self.ends_at = ends_at.max(self.created_at);
        // A key that was answered with "pending" must never act later, whatever became of its action.
        if state == Refused && self.hold_reason.is_none() {
            self.key_digest = None;
        }
        if let Some(send) = &mut self.send {
            send.counts_until = match state {
                AwaitingMember => self.ends_at,
                _ if state.may_take_effect() => self.ends_at + DAY,
                _ => Time::default(),
            };
            let doubted_since = send.settled_at.unwrap_or(self.ends_at);
            send.next_check_at = matches!(state, Unknown | NotSent).then(|| doubted_since + FIRST_CHECK_AFTER);
        }
    }

    pub fn audit_entry(&self, outcome: &'static str, result: String) -> AuditEntry {
        AuditEntry { tool: self.tool.clone(), outcome, principal: self.principal, arguments: self.arguments, result }
    }
}

impl Store {
    /// As [`Tx::change_action`], in a transaction of its own.
    pub async fn change_action(&self, action: Action, change: Change, now: Time) -> Result<Option<Action>> {
        self.write(move |tx| async move { tx.change_action(&action, change, None, now).await }).await
    }
}

impl Tx {
    /// Stores a new action in its first state. One in flight is audited when it ends.
    pub async fn start_action(
        &self,
        mut action: Action,
        state: ActionState,
        ends_at: Time,
        report: Report,
    ) -> Result<Action> {
        action.enter(state, ends_at);
        action.sealed = Some(report.details);
        self.insert_action(&action).await?;
        if state != InFlight {
            self.audit(action.audit_entry(state.name(), report.result));
        }
        Ok(action)
    }

    /// Makes a change with its audit record, and gives the action as it then stands. Gives nothing if the change does
    /// not apply, or another came first.
    pub async fn change_action(
        &self,
        action: &Action,
        change: Change,
        report: Option<Report>,
        now: Time,
    ) -> Result<Option<Action>> {
        let Some(Transition { mut action, from, outcome }) = change.applied_to(action, now) else { return Ok(None) };
        let (details, result) = report.map(|report| (report.details, report.result)).unzip();
        if !self.update_action(&action, from, details.as_ref()).await? {
            return Ok(None);
        }
        self.audit(action.audit_entry(outcome, result.unwrap_or_default()));
        action.sealed = details.or(action.sealed);
        Ok(Some(action))
    }

    /// Cancels those of a HubID's held actions that `is_affected` picks, and gives how many.
    pub async fn cancel_waiting(
        &self,
        hubid: HubId,
        why: Cancellation,
        now: Time,
        is_affected: impl Fn(&Action) -> bool,
    ) -> Result<usize> {
        let mut waiting = self.waiting_actions(hubid, now).await?;
        waiting.retain(is_affected);
        self.cancel_actions(waiting, why, now).await
    }

    /// Cancels the held actions whose connections have ended.
    pub async fn cancel_orphaned_actions(&self, now: Time) -> Result<usize> {
        self.cancel_actions(self.orphaned_actions(now).await?, Cancellation::ConnectionEnded, now).await
    }

    pub async fn cancel_actions(&self, mut actions: Vec<Action>, why: Cancellation, now: Time) -> Result<usize> {
        // In one order, so that two transactions which cancel the same actions cannot deadlock.
        actions.sort_by_key(|action| action.id);
        let mut cancelled = 0;
        for together in actions.chunks(CANCELLED_TOGETHER) {
            let changes = together.iter().map(|action| self.change_action(action, Change::Cancel(why), None, now));
            cancelled += try_join_all(changes).await?.iter().flatten().count();
        }
        Ok(cancelled)
    }
}
