use std::time::Duration;

use super::{START, ven};
use crate::actions::policy::evidence::{ClockReading, Lookalike, Payment, proves_sent};
use crate::domain::ActionState::*;
use crate::domain::{HOUR, MINUTE, Time};

const SECOND: Duration = Duration::from_secs(1);
const INSTANT: Duration = Duration::from_millis(1);

fn tea(at: Time) -> Payment {
    Payment { to: 2, amount: ven(500), purpose: "tea".into(), at }
}

/// Read a minute after the start, in no time.
fn clock(date: Time) -> ClockReading {
    ClockReading { asked_at: START + MINUTE, answered_at: START + MINUTE, date }
}

fn is_proven(payments: &[Payment], lookalikes: &[Lookalike]) -> bool {
    proves_sent(&tea(START + 700 * INSTANT), payments, lookalikes, clock(START + MINUTE))
}

#[test]
fn only_the_same_recipient_amount_and_purpose_count() {
    assert!(is_proven(&[Payment { purpose: " tea ".into(), ..tea(START) }], &[]));
    let others = [
        Payment { to: 3, ..tea(START) },
        Payment { amount: ven(501), ..tea(START) },
        Payment { purpose: "Tea".into(), ..tea(START) },
    ];
    assert!(!is_proven(&others, &[]) && !is_proven(&[], &[]));
}

#[test]
fn a_payment_counts_from_the_second_in_which_the_send_was_released() {
    assert_eq!([START - SECOND, START, START + HOUR].map(|at| is_proven(&[tea(at)], &[])), [false, true, true]);
}

#[test]
fn that_second_is_by_hubids_clock() {
    for start_there in [START - HOUR, START - SECOND, START + SECOND, START + HOUR] {
        let proves = |at| proves_sent(&tea(START), &[tea(at)], &[], clock(start_there + MINUTE));
        assert_eq!([start_there - SECOND, start_there].map(proves), [false, true]);
    }
}

#[test]
fn a_slow_reply_is_no_sign_that_the_clocks_differ() {
    let slow = |date| ClockReading { asked_at: START + 900 * INSTANT, answered_at: START + 3 * SECOND, date };
    for date in [START, START + 3 * SECOND] {
        assert_eq!(slow(date).at_hubid(START - HOUR), START - HOUR);
    }
    assert_eq!(slow(START + 4 * SECOND).at_hubid(START), START + SECOND);
    assert_eq!(slow(START - SECOND).at_hubid(START), START - 4 * SECOND);
}

#[test]
fn the_payments_must_outnumber_our_other_sends_that_could_account_for_them() {
    for state in [InFlight, Unknown, AwaitingOwner, NotSent] {
        let other = [Lookalike { purpose: Some("tea".into()), state, known_at: START - HOUR }];
        assert!(!is_proven(&[tea(START)], &other), "{state:?}");
        assert!(is_proven(&[tea(START), tea(START)], &other), "{state:?}");
    }
    for state in [Refused, AwaitingMember, Denied, Expired, Cancelled] {
        assert!(
            is_proven(&[tea(START)], &[Lookalike { purpose: Some("tea".into()), state, known_at: START }]),
            "{state:?}"
        );
    }
}

#[test]
fn a_finished_send_accounts_for_one_unless_it_ended_well_before() {
    let slow = ClockReading { asked_at: START + MINUTE, answered_at: START + MINUTE + SECOND, date: START + MINUTE };
    let proves = |known_at| {
        proves_sent(
            &tea(START),
            &[tea(START)],
            &[Lookalike { purpose: Some("tea".into()), state: Done, known_at }],
            slow,
        )
    };
    let edge = START - 3 * SECOND;
    assert_eq!([edge - INSTANT, edge, START + HOUR].map(proves), [true, false, false]);
}

#[test]
fn another_purpose_accounts_for_one_only_if_hubid_could_have_made_it_look_the_same() {
    for (ours, theirs, accounts) in [
        ("tea", Some("cake"), false),
        ("tea for two", Some("tea"), false),
        ("1.5", Some("2.5"), false),
        ("tea", Some("T\u{200b}ea"), true),
        ("tea", Some("tea😀 for two"), true),
        ("100", Some("1e2"), true),
        ("tea", None, true),
    ] {
        let send = Payment { purpose: ours.into(), ..tea(START) };
        let other = Lookalike { purpose: theirs.map(String::from), state: Done, known_at: START };
        assert_eq!(
            proves_sent(&send, std::slice::from_ref(&send), &[other], clock(START + MINUTE)),
            !accounts,
            "{theirs:?}"
        );
    }
}
