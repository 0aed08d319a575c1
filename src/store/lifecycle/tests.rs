use std::time::Duration;

use super::Change;
use crate::domain::ActionState::{self, *};
use crate::domain::{Cancellation, DAY, HOUR, HoldReason, Id, Principal, PrincipalKind, Scopes, Time};
use crate::secrets::Digest;
use crate::store::{Action, LedgerEntry};

const START: Time = Time::from_seconds(1_800_000_000);
const INSTANT: Duration = Duration::from_millis(1);
const MOVED_NOTHING: [ActionState; 5] = [Refused, Denied, Expired, Cancelled, NotSent];
const MAY_MOVE: [ActionState; 5] = [InFlight, Done, Unknown, AwaitingMember, AwaitingOwner];

/// A keyed send, claimed at [`START`].
fn entered(state: ActionState, at: Time) -> Action {
    let digest = Digest::of("any");
    let mut action = Action {
        id: Id::generate(),
        tool: "ven_send".into(),
        scopes: Scopes::all(),
        principal: Principal { kind: PrincipalKind::Member, hubid: 1 },
        connection_id: Id::generate(),
        owner: digest,
        client_name: "test".into(),
        client_claim: None,
        key_digest: Some(digest),
        arguments: digest,
        fingerprint: digest,
        sealed: None,
        state,
        hold_reason: None,
        cancellation: None,
        created_at: START,
        approved_at: None,
        ends_at: START,
        send: Some(LedgerEntry::default()),
    };
    action.enter(state, at);
    action
}

#[test]
fn only_an_open_action_lapses_and_it_does_so_on_its_deadline() {
    let ends = [Done, Unknown, AwaitingOwner].into_iter().chain(MOVED_NOTHING).map(|state| (state, state));
    for (state, lapsed) in ends.chain([(InFlight, Unknown), (AwaitingMember, Expired)]) {
        let action = entered(state, START + HOUR);
        assert_eq!(action.state_at(START + HOUR - INSTANT), state);
        assert_eq!(action.state_at(START + HOUR), lapsed);
        assert_eq!(action.state_at(START + DAY), lapsed);
    }
}

#[test]
fn each_state_decides_how_long_the_amount_counts_and_whether_the_send_is_looked_for() {
    let at = START + HOUR;
    let counted = MAY_MOVE.map(|state| (state, if state == AwaitingMember { at } else { at + DAY }));
    for (state, counts_until) in counted.into_iter().chain(MOVED_NOTHING.map(|state| (state, Time::default()))) {
        let action = entered(state, at);
        assert_eq!((action.state, action.ends_at), (state, at));
        let send = action.send.unwrap();
        assert_eq!(
            (send.counts_until, send.next_check_at > Some(at)),
            (counts_until, [Unknown, NotSent].contains(&state))
        );
    }
}

#[test]
fn only_the_refusal_of_an_action_that_was_never_held_frees_its_key() {
    for state in MAY_MOVE.into_iter().chain(MOVED_NOTHING) {
        assert_eq!(entered(state, START).key_digest.is_none(), state == Refused, "{state:?}");
    }
    let mut held = Action { hold_reason: Some(HoldReason::NotAllowed), ..entered(InFlight, START) };
    held.enter(Refused, START);
    assert!(held.key_digest.is_some());
}

#[test]
fn a_clock_that_steps_back_does_not_shorten_a_sends_time() {
    let action = entered(Done, START - HOUR);
    assert_eq!((action.ends_at, action.send.unwrap().counts_until), (START, START + DAY));
}

#[test]
fn a_decision_applies_only_to_an_action_that_still_waits() {
    let decisions = [Change::Approve { deadline: START + DAY }, Change::Deny, Change::Cancel(Cancellation::ByClient)];
    for (decision, to) in decisions.into_iter().zip([InFlight, Denied, Cancelled]) {
        for state in MAY_MOVE.into_iter().chain(MOVED_NOTHING) {
            let after = decision.applied_to(&entered(state, START + HOUR), START).map(|it| (it.action.state, it.from));
            assert_eq!(after, (state == AwaitingMember).then_some((to, &[AwaitingMember][..])), "{state:?}");
        }
        assert!(decision.applied_to(&entered(AwaitingMember, START + HOUR), START + HOUR).is_none());
    }
}

#[test]
fn a_person_settles_only_an_unknown_send_and_a_transaction_overrules_them() {
    for state in MAY_MOVE.into_iter().chain(MOVED_NOTHING) {
        let after = |change: Change| change.applied_to(&entered(state, START + HOUR), START).map(|it| it.action.state);
        assert_eq!(after(Change::Settle { sent: true }), (state == Unknown).then_some(Done));
        assert_eq!(after(Change::Settle { sent: false }), (state == Unknown).then_some(NotSent));
        assert_eq!(after(Change::Reconcile), [Unknown, NotSent].contains(&state).then_some(Done));
    }
}
