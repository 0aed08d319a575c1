//! Every branch and boundary of the mandate. Amounts are in hundredths.

use std::time::Duration;

use super::{START, ven};
use crate::actions::policy::mandate::{Mandate, MandateViolation, Similar, check_similar, replaces_one_since_found};
use crate::config::Caps;
use crate::domain::ActionState::{self, *};
use crate::domain::PrincipalKind::{Agent, Member};
use crate::domain::{HOUR, Id, MINUTE, SendLimits};
use crate::store::Usage;

const INSTANT: Duration = Duration::from_millis(1);
const MOVED_NOTHING: [ActionState; 5] = [Refused, Denied, Expired, Cancelled, NotSent];

/// The operator allows 100 a send and 500 in 24 hours.
fn mandate(per_send: Option<i64>, per_24h: Option<i64>) -> Mandate {
    Mandate {
        operator: Caps { per_send: ven(100), per_24h: ven(500), approve_above: None },
        own: SendLimits { per_send: per_send.map(ven), per_24h: per_24h.map(ven), approve_above: None },
    }
}

fn used(by_hubid: i64, by_connection: i64) -> Usage {
    Usage { by_hubid: ven(by_hubid), by_connection: ven(by_connection), ..Usage::default() }
}

#[test]
fn a_connections_own_limits_can_only_be_lower() {
    for (own, binding) in [(None, 100), (Some(0), 0), (Some(99), 99), (Some(101), 100)] {
        assert_eq!(mandate(own, None).per_send(), ven(binding));
    }
    for (own, binding) in [(None, 500), (Some(0), 0), (Some(499), 499), (Some(501), 500)] {
        assert_eq!(mandate(None, own).per_24h(), ven(binding));
    }
}

#[test]
fn one_send_may_reach_its_cap_but_not_pass_it() {
    for (own, cap) in [(None, 100), (Some(30), 30), (Some(900), 100)] {
        let check = |amount| mandate(own, None).check_caps(ven(amount), used(20, 0));
        assert_eq!(check(cap), Ok(()));
        assert_eq!(check(cap + 1), Err(MandateViolation::PerSend { cap: ven(cap), left: ven(480) }));
    }
}

#[test]
fn the_24_hour_cap_with_the_least_left_binds() {
    for (own, usage, cap, left) in [
        (None, used(440, 440), 500, 60),
        (Some(80), used(300, 30), 80, 50),
        (Some(80), used(470, 30), 500, 30),
        (Some(80), used(450, 30), 500, 50),
        (Some(900), used(440, 440), 500, 60),
        (None, used(700, 0), 500, 0),
        (Some(80), used(90, 90), 80, 0),
    ] {
        let mandate = mandate(None, own);
        assert_eq!(mandate.remaining(usage), ven(left));
        assert_eq!(mandate.check_caps(ven(left), usage), Ok(()));
        assert_eq!(
            mandate.check_caps(ven(left + 1), usage),
            Err(MandateViolation::Per24h { cap: ven(cap), left: ven(left) })
        );
    }
}

#[test]
fn a_member_is_asked_once_the_unapproved_total_would_pass_a_threshold() {
    let usage = Usage { unasked_by_hubid: ven(30), unasked_by_connection: ven(10), ..used(400, 400) };
    for (operator, own, most_unasked) in [
        (Some(50), None, 20),
        (None, Some(50), 40),
        (Some(50), Some(15), 5),
        (Some(35), Some(50), 5),
        (Some(0), None, 0),
    ] {
        let mut mandate = mandate(None, None);
        (mandate.operator.approve_above, mandate.own.approve_above) = (operator.map(ven), own.map(ven));
        assert!(!mandate.needs_approval(Member, ven(most_unasked), usage));
        assert!(mandate.needs_approval(Member, ven(most_unasked + 1), usage));
        assert_eq!(mandate.without_approval(Agent, usage), own.map(|own| ven(own - 10)));
    }
    assert!(!mandate(None, None).needs_approval(Member, ven(100), usage));
}

fn similar(state: ActionState, same_purpose: bool) -> Similar {
    Similar { id: Id::generate(), state, same_purpose, created_at: START, ended_at: START + MINUTE, settled_at: None }
}

#[test]
fn an_unknown_send_bars_its_like_whatever_the_purpose_or_the_flag() {
    for (same_purpose, repeat) in [(true, true), (true, false), (false, true), (false, false)] {
        let unknown = similar(Unknown, same_purpose);
        let verdict = check_similar(&[similar(InFlight, true), unknown], repeat, START + HOUR);
        assert_eq!(verdict, Err(MandateViolation::AfterUnknown { id: unknown.id, at: START }));
    }
}

#[test]
fn an_open_send_bars_the_same_again_unless_that_is_meant() {
    for state in [InFlight, AwaitingMember, AwaitingOwner] {
        let (open, now) = (similar(state, true), START + HOUR);
        let refusal = MandateViolation::Repeat { id: open.id, at: START, status: state.name() };
        assert_eq!(check_similar(&[similar(state, false), open], false, now), Err(refusal));
        assert_eq!(check_similar(&[open], true, now), Ok(()));
        assert_eq!(check_similar(&[similar(state, false)], false, now), Ok(()));
    }
}

#[test]
fn a_finished_send_bars_the_same_again_for_ten_minutes_after_its_end() {
    let sent = similar(Done, true);
    let free_at = sent.ended_at + 10 * MINUTE;
    for now in [START - HOUR, free_at - INSTANT] {
        assert_eq!(
            check_similar(&[sent], false, now),
            Err(MandateViolation::Repeat { id: sent.id, at: START, status: "sent" })
        );
    }
    assert_eq!(check_similar(&[sent], false, free_at), Ok(()));
    assert_eq!(check_similar(&[sent], false, free_at + INSTANT), Ok(()));
    assert_eq!(check_similar(&[sent], true, START), Ok(()));
}

#[test]
fn a_send_that_moved_nothing_bars_nothing() {
    assert_eq!(check_similar(&MOVED_NOTHING.map(|state| similar(state, true)), false, START), Ok(()));
}

#[test]
fn a_send_replaces_only_its_twin_that_had_ended_before_it_was_asked_for_and_was_found_after() {
    let asked_at = START + HOUR;
    let found = Similar { settled_at: Some(asked_at), ..similar(Done, true) };
    assert!(replaces_one_since_found(&[similar(InFlight, true), found], asked_at));
    assert!(replaces_one_since_found(&[Similar { ended_at: asked_at, ..found }], asked_at));

    for other in [
        Similar { same_purpose: false, ..found },
        Similar { state: NotSent, ..found },
        Similar { settled_at: None, ..found },
        Similar { settled_at: Some(asked_at - INSTANT), ..found },
        Similar { ended_at: asked_at + INSTANT, ..found },
    ] {
        assert!(!replaces_one_since_found(&[other], asked_at), "{other:?}");
    }
}

#[test]
fn each_violation_has_its_own_next_step() {
    let (id, at, cap) = (Id::generate(), START, ven(1));
    for (violation, words) in [
        (MandateViolation::PerSend { cap, left: cap }, "Do not split"),
        (MandateViolation::Per24h { cap, left: cap }, "Tell the user"),
        (MandateViolation::AfterUnknown { id, at }, "actions_list"),
        (MandateViolation::Repeat { id, at, status: "sent" }, "repeat: true"),
    ] {
        assert!(violation.advice().contains(words), "{violation}");
    }
}
