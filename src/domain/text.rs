//! The characters in other people's text that a reader cannot see.

use std::borrow::Cow;

use icu_properties::CodePointSetData;
use icu_properties::props::{BinaryProperty, DefaultIgnorableCodePoint, Emoji};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// What turns that flag into England's, Scotland's or Wales's. Any other tag characters spell hidden text.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Whether a character could disturb the text around it: a control, or a mark that changes the direction of writing.
pub fn disturbs_text(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a reader would not see a character. Tabs and line ends are seen.
pub fn is_invisible(c: char) -> bool {
    match c {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        // Marks for interlinear notes, which hide the text between them.
        '\u{fff9}'..='\u{fffb}' => true,
        _ => c.is_control() || has::<DefaultIgnorableCodePoint>(c),
    }
}

/// A stretch of text, as a reader meets it.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// It includes the invisible characters that shape an emoji or a word.
    Visible(&'a str),
    Invisible(char),
}

/// Splits text at each invisible character that does nothing for a reader.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (visible, after) = rest.split_at(visible_length(rest));
        if !visible.is_empty() {
            rest = after;
            return Some(Piece::Visible(visible));
        }
        let mut chars = after.chars();
        let invisible = chars.next()?;
        rest = chars.as_str();
        Some(Piece::Invisible(invisible))
    })
}

/// The text that a reader sees. Joined emoji stay, and so do the joiners that Persian or Hindi need.
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    if visible_length(text) == text.len() {
        return text.into();
    }
    pieces(text).map(|piece| if let Piece::Visible(text) = piece { text } else { "" }).collect()
}

/// The bytes before the first invisible character that shapes nothing.
fn visible_length(text: &str) -> usize {
    let mut end = text.bytes().position(|byte| !matches!(byte, b' '..=b'~')).unwrap_or(text.len());
    while let Some(c) = text[end..].chars().next() {
        let (before, rest) = text.split_at(end);
        end += match is_invisible(c) {
            false => c.len_utf8(),
            true if shapes(c, before, &rest[c.len_utf8()..]) => c.len_utf8(),
            true => match FLAG_TAGS.iter().find(|tags| before.ends_with(BLACK_FLAG) && rest.starts_with(**tags)) {
                Some(tags) => tags.len(),
                None => break,
            },
        };
    }
    end
}

/// Whether an invisible character changes how its neighbours look.
fn shapes(c: char, before: &str, after: &str) -> bool {
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    let between = |is: fn(char) -> bool| previous.is_some_and(is) && next.is_some_and(is);
    match c {
        '\u{fe0e}' | EMOJI_STYLE => {
            previous.is_some_and(|base| has::<Emoji>(base) && (!base.is_ascii() || next == Some(KEYCAP)))
        }
        JOINER => between(is_part_of_emoji) || previous.is_some_and(takes_joiners),
        NON_JOINER => previous.is_some_and(takes_joiners),
        _ => false,
    }
}

fn is_part_of_emoji(c: char) -> bool {
    c == EMOJI_STYLE || (!c.is_ascii() && has::<Emoji>(c))
}

/// The blocks from Arabic to Sinhala, and those of Myanmar, Khmer and Mongolian.
fn takes_joiners(c: char) -> bool {
    matches!(c, '\u{600}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{18af}') && !is_invisible(c)
}

fn has<P: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<P>().contains(c)
}
