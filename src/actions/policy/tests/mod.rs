mod evidence;
mod guard;
mod links;
mod mandate;

use crate::domain::{Time, Ven};

const START: Time = Time::from_seconds(1_800_000_000);

fn ven(hundredths: i64) -> Ven {
    Ven::from_hundredths(hundredths)
}
