use std::time::Duration;

use crate::domain::Time;

/// Another replica's clock may be a little ahead of ours, which must not make a span of none into some.
pub fn is_within(span: Duration, start: Time, now: Time) -> bool {
    now.since(start) < span
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_holds_its_first_instant_and_not_its_last() {
        let within = |now| is_within(Duration::from_secs(5), Time::from_millis(1000), Time::from_millis(now));
        assert_eq!([999, 1000, 5999, 6000, 6001].map(within), [true, true, true, false, false]);
    }

    #[test]
    fn a_span_of_none_holds_nothing_even_on_a_clock_that_is_behind() {
        let within = |now| is_within(Duration::ZERO, Time::from_millis(1000), Time::from_millis(now));
        assert_eq!([999, 1000, 1001].map(within), [false; 3]);
    }
}
