/// Whether a character could disturb the text around it: a control, or a mark that changes the direction of writing.
pub fn disturbs_text(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
