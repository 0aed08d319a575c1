//! Finding words in text, in any case and with or without accents.

use unicode_normalization::char::decompose_compatible;

use super::text::is_invisible;

/// Around a word of a query, these are not part of it.
const PUNCTUATION: &str = "\"',.:;!?()*";

/// The words of a query, every one of which must occur. One may occur inside another, as Chinese needs.
#[derive(Debug)]
pub struct Words(Vec<String>);

impl Words {
    /// Nothing, if the query has no word. A lone `*` is found in any text.
    pub fn of(query: &str) -> Option<Self> {
        if query.trim() == "*" {
            return Some(Self(vec![String::new()]));
        }
        let folded = fold(query);
        let words = folded.split_whitespace().map(|word| word.trim_matches(|c| PUNCTUATION.contains(c)));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(String::from).collect();
        (!words.is_empty()).then_some(Self(words))
    }

    /// If `text` has them all: the byte at which the longest, which is likely the most telling, first occurs.
    pub fn find(&self, text: &str) -> Option<usize> {
        let folded = fold(text);
        let places: Vec<_> = self.0.iter().map(|word| Some((word.len(), folded.find(word)?))).collect::<Option<_>>()?;
        let (_, place) = places.into_iter().max()?;
        let mut before = String::new();
        text.char_indices().find_map(|(start, c)| {
            push_folded(&mut before, c);
            (before.len() > place).then_some(start)
        })
    }
}

fn fold(text: &str) -> String {
    if text.is_ascii() && !text.contains(is_invisible) {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|c| push_folded(&mut folded, c));
    folded
}

fn push_folded(folded: &mut String, c: char) {
    decompose_compatible(c, |part| {
        for letter in part.to_lowercase() {
            match letter {
                // Accents, and the optional vowels of Hebrew and Arabic. Other scripts' marks tell words apart.
                '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bc}' | '\u{64b}'..='\u{655}' => {}
                // Letters that Unicode does not take apart.
                'ß' => folded.push_str("ss"),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' | 'ð' => folded.push('d'),
                'ı' => folded.push('i'),
                'ς' => folded.push('σ'),
                '‘' | '’' => folded.push('\''),
                '“' | '”' => folded.push('"'),
                _ if is_invisible(letter) => {}
                _ => folded.push(letter),
            }
        }
    });
}
