//! Checks arguments against a tool's input schema, and writes them again in one spelling.
//!
//! Models send `"5"` for 5 and `null` for nothing. Both are put right here, before bounds apply and before the
//! arguments are bound to an idempotency key.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use rust_decimal::prelude::ToPrimitive;
use serde_json::Value;
use serde_json::value::RawValue;

use super::rule::{Field, Format, Rule};
use crate::domain::{ToolError, parse_decimal};

pub const KEY: &str = "idempotency_key";

pub struct Arguments {
    /// An object, without the key.
    pub json: String,
    pub key: Option<String>,
}

impl Rule {
    /// `given` is the JSON of the call's arguments.
    pub fn read(&self, given: &str) -> Result<Arguments, ToolError> {
        let mut read = Arguments { json: String::new(), key: None };
        self.write("", given, &mut read)?;
        Ok(read)
    }

    fn write(&self, name: &str, given: &str, out: &mut Arguments) -> Result<(), ToolError> {
        let wrong = |rule: &dyn Display| ToolError::bad_argument(name, format_args!("must be {rule}"));
        let need = |holds: bool, rule: &dyn Display| holds.then_some(()).ok_or_else(|| wrong(rule));
        let unquoted = given.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(given);
        match self {
            Self::Flag => {
                need(matches!(unquoted, "true" | "false"), &"true or false")?;
                out.json.push_str(unquoted);
            }
            Self::Number { whole, least, most, above } => {
                let number = parse_decimal(unquoted)
                    .filter(|number| number.to_i64().is_some() && (!whole || number.is_integer()));
                let number = number
                    .ok_or_else(|| wrong(if *whole { &"a whole number" } else { &"a number, of ordinary size" }))?;
                if let Some(least) = *least {
                    need(number >= least, &format_args!("at least {least}"))?;
                }
                if let Some(most) = *most {
                    need(number <= most, &format_args!("at most {most}"))?;
                }
                if let Some(above) = *above {
                    need(number > above, &format_args!("above {above}"))?;
                }
                let _ = write!(out.json, "{}", number.normalize());
            }
            Self::Text { length, pattern, format } => {
                let text: String = serde_json::from_str(given).map_err(|_| wrong(&"text"))?;
                need(!text.contains('\0'), &"text with no NUL character")?;
                need(length.contains(&text.chars().count()), &Count(length, "characters long"))?;
                if let Some(form) = pattern {
                    need(form.is_match(&text), &format_args!("of the form {form}"))?;
                }
                match format {
                    Some(Format::Email) => need(is_email(&text), &"an email address")?,
                    Some(Format::Uri) => {
                        need(url::Url::parse(&text).is_ok(), &"a whole URL, such as https://example.com/")?
                    }
                    None => {}
                }
                match name {
                    KEY => out.key = Some(text),
                    _ => out.json.push_str(&Value::from(text).to_string()),
                }
            }
            Self::Choice(names) => {
                let chosen = serde_json::from_str::<String>(given).ok().filter(|chosen| names.contains(chosen));
                let chosen = chosen.ok_or_else(|| wrong(&format_args!("one of {}", names.join(", "))))?;
                out.json.push_str(&Value::from(chosen).to_string());
            }
            Self::List { length, item } => {
                let items: Vec<&RawValue> = serde_json::from_str(given).map_err(|_| wrong(&"a list"))?;
                need(length.contains(&items.len()), &Count(length, "items long"))?;
                out.json.push('[');
                for (index, given) in items.iter().enumerate() {
                    out.json.push_str(if index > 0 { "," } else { "" });
                    item.write(&format!("{name}[{index}]"), given.get(), out)?;
                }
                out.json.push(']');
            }
            Self::Fields(fields) => {
                write_fields(name, fields, serde_json::from_str(given).map_err(|_| wrong(&"an object"))?, out)?
            }
            Self::Either(rules) => {
                let mut tried = rules.iter().map(|rule| rule.read(given));
                let read =
                    tried.find_map(Result::ok).ok_or_else(|| wrong(&"one of the kinds that its schema lists"))?;
                out.json.push_str(&read.json);
            }
        }
        Ok(())
    }
}

fn write_fields(
    parent: &str,
    fields: &[Field],
    mut given: BTreeMap<String, &RawValue>,
    out: &mut Arguments,
) -> Result<(), ToolError> {
    let path = |name: &str| if parent.is_empty() { name.into() } else { format!("{parent}.{name}") };
    if let Some(unknown) = given.keys().find(|name| !fields.iter().any(|field| field.name == **name)) {
        let known: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        let unknown: String = unknown.chars().take(64).collect();
        return Err(ToolError::bad_argument(
            &path(&unknown),
            format_args!("is not an argument; the tool takes {known}"),
        ));
    }
    out.json.push('{');
    for Field { name, rule, required, default } in fields {
        match given.remove(name).map(RawValue::get).filter(|json| *json != "null").or(default.as_deref()) {
            None if *required => return Err(ToolError::bad_argument(&path(name), "is required")),
            None => {}
            Some(json) => {
                let path: String = path(name);
                if path != KEY {
                    let comma = if out.json.ends_with('{') { "" } else { "," };
                    let _ = write!(out.json, "{comma}\"{name}\":");
                }
                rule.write(&path, json, out)?;
            }
        }
    }
    out.json.push('}');
    Ok(())
}

fn is_email(text: &str) -> bool {
    let plain = email_address::Options::default().with_required_tld().without_display_text().without_domain_literal();
    email_address::EmailAddress::parse_with_options(text, plain).is_ok()
}

struct Count<'a>(&'a RangeInclusive<usize>, &'static str);

impl Display for Count<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (*self.0.start(), *self.0.end()) {
            (least, usize::MAX) => write!(f, "at least {least} {}", self.1),
            (0, most) => write!(f, "at most {most} {}", self.1),
            (least, most) => write!(f, "{least} to {most} {}", self.1),
        }
    }
}
