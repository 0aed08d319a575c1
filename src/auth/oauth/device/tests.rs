use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{ALPHABET, LENGTH, UserCode};

#[test]
fn a_new_code_prints_in_two_halves_and_reads_back() {
    for code in std::iter::repeat_with(UserCode::generate).take(200) {
        let printed = code.to_string();
        assert_eq!(printed.split('-').map(str::len).collect::<Vec<_>>(), [4, 4]);
        assert_eq!(UserCode::parse(&printed), Some(code));
    }
}

#[test]
fn a_code_is_understood_however_it_is_typed() {
    let mut rng = StdRng::seed_from_u64(2);
    for _ in 0..2000 {
        let code: String = (0..LENGTH).map(|_| char::from(*ALPHABET.choose(&mut rng).unwrap())).collect();
        let mut typed = String::new();
        for c in code.chars() {
            let lookalikes: &[char] = match c {
                '0' => &['0', 'O'],
                '1' => &['1', 'I', 'L'],
                _ => &[c],
            };
            let c = *lookalikes.choose(&mut rng).unwrap();
            typed.push(if rng.random() { c.to_ascii_lowercase() } else { c });
            typed.push_str(["", "", " ", "-", "–", ".", "\n"].choose(&mut rng).unwrap());
        }
        assert_eq!(UserCode::parse(&typed), Some(UserCode(code)), "{typed:?}");
    }
}

#[test]
fn other_letters_and_other_lengths_are_no_code() {
    for typed in ["", "--------", "ABCD-EFG", "ABCD-EFGH-J", "ABCD-EFGU", "ABCé-FGH", "ééé-é"] {
        assert_eq!(UserCode::parse(typed), None, "{typed}");
    }
}
