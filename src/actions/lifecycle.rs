//! What each state means for a write's key, and for a send's place under the caps.

use crate::domain::WriteState::{self, AwaitingMember, Expired, InFlight, Unknown};
use crate::domain::{DAY, MINUTE, Time};
use crate::store::Write;

/// A write lapses by the clock, whether or not any process is there to store that.
pub fn state_at(write: &Write, now: Time) -> WriteState {
    match write.state {
        InFlight if now >= write.ends_at => Unknown,
        AwaitingMember if now >= write.ends_at => Expired,
        state => state,
    }
}

/// `ends_at` is now for a state that is an end, and the deadline for one that is not.
pub fn enter(write: &mut Write, state: WriteState, ends_at: Time, result: Option<String>) {
    // A clock that steps back must not shorten the time for which a send counts.
    let ends_at = ends_at.max(write.created_at);
    write.expires_at = Some(match state {
        InFlight | AwaitingMember => Time::NEVER,
        // Only for the duplicates that are waiting for it.
        _ if write.key_digest.is_none() => ends_at + MINUTE,
        Unknown => Time::NEVER,
        _ => ends_at + DAY,
    });
    if let Some(send) = &mut write.send {
        send.counts_until = match state {
            AwaitingMember => ends_at,
            _ if state.may_move_ven() => ends_at + DAY,
            _ => Time::default(),
        };
    }
    (write.state, write.ends_at, write.result) = (state, ends_at, result);
}
