//! Whether a reader could take one name for another.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A name's letters and digits, without case, accents or spacing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Skeleton(Vec<char>);

impl Skeleton {
    pub fn of(name: &str) -> Self {
        let plain = name.nfkd().filter(|c| c.is_alphanumeric() && !is_combining_mark(*c));
        Self(plain.map(|c| if matches!(c, 'i' | 'I' | '1') { 'l' } else { c }).flat_map(char::to_lowercase).collect())
    }

    /// Also where up to half of the letters of a Latin name come from another script, as a Cyrillic е does.
    pub fn resembles(&self, other: &Self) -> bool {
        let differing = || self.0.iter().zip(&other.0).filter(|(a, b)| a != b);
        !self.0.is_empty()
            && self.0.len() == other.0.len()
            && differing().all(|(a, b)| a.is_ascii() != b.is_ascii())
            && 2 * differing().count() <= self.0.len()
    }
}

#[cfg(test)]
mod tests {
    use super::Skeleton;

    #[test]
    fn a_name_resembles_its_imitations_and_no_other() {
        let resembles = |a, b| Skeleton::of(a).resembles(&Skeleton::of(b));
        for imitation in
            ["Cleo Finn", "CLEO  FINN", "Cléo Finn.", "CIeo Finn", "Cl\u{435}\u{43e} Finn", "Ｃleo\u{200b}Finn"]
        {
            assert!(resembles("Cleo Finn", imitation), "{imitation}");
        }
        for (a, b) in [("Cleo Finn", "Theo Finn"), ("Cleo Finn", "Cleo"), ("Bob", "王小明"), ("", "…")] {
            assert!(!resembles(a, b), "{a} and {b}");
        }
    }
}
