//! Whether a reader could take one name for another.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::skeleton;

/// A name's letters and digits, without case, accents or spacing, each as the one that it looks like (UTS #39).
pub struct Skeleton(Vec<char>);

impl Skeleton {
    pub fn of(name: &str) -> Self {
        // A capital and its small letter can look like different letters, so both are looked up.
        let lowercase = skeleton(&name.nfkd().collect::<String>()).collect::<String>().to_lowercase();
        let plain = skeleton(&lowercase).filter(|c| c.is_alphanumeric() && !is_combining_mark(*c));
        Self(plain.map(|c| if c == 'i' { 'l' } else { c }).collect())
    }

    /// Also where up to half of the letters of a Latin name come from another script, as a Greek ε does.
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
        for imitation in [
            "Cleo Finn",
            "CLEO  FINN",
            "Cléo Finn.",
            "CIeo Finn",
            "Cle0 Finn",
            "Clεo Finn",
            "\u{421}l\u{435}\u{43e} \u{3dc}\u{456}nn",
            "Ｃleo\u{200b}Finn",
        ] {
            assert!(resembles("Cleo Finn", imitation), "{imitation}");
        }
        for (a, b) in [("Cleo Finn", "Theo Finn"), ("Cleo Finn", "Cleo"), ("Bob", "王小明"), ("", "…")] {
            assert!(!resembles(a, b), "{a} and {b}");
        }
    }
}
