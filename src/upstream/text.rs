//! Makes a body valid text, so that one broken character does not cost the whole reply.

/// Puts U+FFFD in place of each byte that is not UTF-8, and of each JSON escape that is half of a surrogate pair.
/// PHP leaves those when it cuts a message through an emoji.
pub fn mended(bytes: Vec<u8>) -> String {
    let mut text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    let mut next = 0;
    while let Some(found) = text.get(next..).and_then(|rest| rest.find('\\')) {
        let at = next + found;
        next = match (code_unit(&text, at), code_unit(&text, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at + 12,
            (Some(0xD800..0xE000), _) => {
                text.replace_range(at..at + 6, r"\ufffd");
                at + 6
            }
            _ => text.ceil_char_boundary(at + 2),
        };
    }
    text
}

/// The value of the `\uXXXX` that begins at `at`.
fn code_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok()
}

#[test]
fn only_what_is_broken_is_replaced() {
    for (given, expected) in [
        (r"a \ud83d\ude00 \u00e9 \\ud83d \é \", r"a \ud83d\ude00 \u00e9 \\ud83d \é \"),
        (r"\ud83d", r"\ufffd"),
        (r"\uDE00\uD83D\n", r"\ufffd\ufffd\n"),
        (r"\ud83d\ud83d\ude00", r"\ufffd\ud83d\ude00"),
        (r"\é\\\ud83d\u0041", r"\é\\\ufffd\u0041"),
    ] {
        assert_eq!(mended(given.into()), expected);
    }
    assert_eq!(mended(b"a\xF0\x9Fb".into()), "a\u{fffd}b");
}
