//! Reads one line of a `.env` file, in the forms that Node's dotenv and a shell accept.

/// dotenvy's own errors quote the line, secret and all.
#[derive(Debug, thiserror::Error)]
#[error("expected NAME=value on one line, with any quote closed")]
pub struct BadLine;

/// The name and the value, or nothing for a blank line or a comment.
pub fn assignment(line: &str) -> Result<Option<(String, String)>, BadLine> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let (name, value) = line.split_once(['=', ':']).ok_or(BadLine)?;
    let line = format!("{}={}", name.trim(), literally(value)?);
    dotenvy::from_read_iter(line.as_bytes()).next().transpose().map_err(|_| BadLine)
}

/// Quotes a value so that it means what it says. dotenvy would refuse a bare space, and cut a secret at a `$`.
fn literally(value: &str) -> Result<String, BadLine> {
    let trimmed = value.trim();
    let text = match trimmed.chars().next() {
        Some('\'') => return Ok(trimmed.into()),
        Some('"') => return Ok(trimmed.replace("\\$", "$").replace('$', "\\$")),
        Some('`') => without_comment(trimmed)[1..].strip_suffix('`').ok_or(BadLine)?,
        _ => without_comment(value),
    };
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}

/// A `#` inside a word is kept, since a password may hold one.
fn without_comment(value: &str) -> &str {
    [" #", "\t#"].iter().fold(value, |rest, mark| rest.split(mark).next().unwrap_or(rest)).trim()
}
