//! Checks arguments against a tool's input schema, and writes them again in one spelling.
//!
//! Models send `"5"` for 5, and `null`, `""` or `0` for nothing. All that is put right here, before bounds apply.
//!
//! The spelling is digested and stored with each idempotency key, and a send's key never lapses. So it must not
//! change: fields in the order of the schema, defaults filled in, and no space.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::ops::RangeInclusive;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::rule::{Field, Format, NumberRule, Rule, TextRule};
use super::schema::KEY;
use crate::domain::text::without_invisible;
use crate::domain::{ToolError, parse_decimal};

/// n8n and Gemini CLI add these to a call, for their own use.
const CLIENTS_OWN: [&str; 2] = ["toolCallId", "wait_for_previous"];

pub struct Arguments {
    /// An object, without the key.
    pub json: String,
    pub key: Option<String>,
}

impl Rule {
    /// `given` is the JSON of the call's arguments.
    pub fn read(&self, given: &str) -> Result<Arguments, ToolError> {
        self.read_value(Given { name: "", json: given })
    }

    fn read_value(&self, given: Given) -> Result<Arguments, ToolError> {
        let mut read = Arguments { json: String::new(), key: None };
        self.write(given, &mut read)?;
        Ok(read)
    }

    fn write(&self, given: Given, out: &mut Arguments) -> Result<(), ToolError> {
        match self {
            Self::Flag => {
                given.require(matches!(given.unquoted(), "true" | "false"), "true or false")?;
                out.json.push_str(given.unquoted());
            }
            Self::Number(rule) => {
                let _ = write!(out.json, "{}", rule.read(given)?);
            }
            Self::Text(rule) if given.name == KEY => out.key = Some(rule.read(given)?),
            Self::Text(rule) => out.json.push_str(&Value::from(rule.read(given)?).to_string()),
            Self::Choice(names) => out.json.push_str(&Value::from(choose(names, given)?).to_string()),
            Self::List { length, item } => {
                let json = given.text();
                let items: Vec<&RawValue> = given.structure(json.as_deref(), "a list, such as [7, 9]")?;
                given.require(length.contains(&items.len()), Count(length, "items long"))?;
                out.json.push('[');
                for (index, json) in items.iter().enumerate() {
                    out.json.push_str(if index > 0 { "," } else { "" });
                    item.write(Given { name: &format!("{}[{index}]", given.name), json: json.get() }, out)?;
                }
                out.json.push(']');
            }
            Self::Fields(fields) => {
                let json = given.text().filter(|_| !given.name.is_empty());
                write_fields(given.name, fields, given.structure(json.as_deref(), "an object")?, out)?;
            }
            Self::Either(rules) => {
                let read = rules.iter().find_map(|rule| rule.read_value(given).ok());
                out.json.push_str(&read.ok_or_else(|| given.must_be("as its description says"))?.json);
            }
        }
        Ok(())
    }
}

/// One value as it was sent.
#[derive(Clone, Copy)]
struct Given<'a> {
    /// Its path among the arguments.
    name: &'a str,
    json: &'a str,
}

impl<'a> Given<'a> {
    fn text(self) -> Option<String> {
        self.is_text().then(|| serde_json::from_str(self.json).ok()).flatten()
    }

    fn is_text(self) -> bool {
        self.json.starts_with('"')
    }

    fn unquoted(self) -> &'a str {
        self.json.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(self.json)
    }

    /// A list or an object. `text` holds its JSON, if it was sent as text.
    fn structure<T: Deserialize<'a>>(self, text: Option<&'a str>, kind: &str) -> Result<T, ToolError> {
        serde_json::from_str(text.unwrap_or(self.json)).map_err(|_| self.must_be(kind))
    }

    fn must_be(self, rule: impl Display) -> ToolError {
        ToolError::bad_argument(self.name, format_args!("must be {rule}"))
    }

    fn require(self, holds: bool, rule: impl Display) -> Result<(), ToolError> {
        if holds { Ok(()) } else { Err(self.must_be(rule)) }
    }
}

impl NumberRule {
    fn read(&self, given: Given) -> Result<Decimal, ToolError> {
        let number = parse_decimal(given.unquoted()).filter(|number| number.to_i64().is_some());
        // In much of the world, "1.000" is a thousand.
        if given.is_text() && number.is_some_and(|number| number.scale() == 3 && number >= Decimal::ONE) {
            let problem = "could mean thousands or decimals: give it as a number, with no thousands separator";
            return Err(ToolError::bad_argument(given.name, problem));
        }
        let kind = if self.is_whole { "a whole number" } else { "a number, of ordinary size" };
        let number =
            number.filter(|number| !self.is_whole || number.is_integer()).ok_or_else(|| given.must_be(kind))?;
        if let Some(least) = self.least {
            given.require(number >= least, format_args!("at least {least}"))?;
        }
        if let Some(most) = self.most {
            given.require(number <= most, format_args!("at most {most}"))?;
        }
        if let Some(above) = self.above {
            given.require(number > above, format_args!("above {above}"))?;
        }
        Ok(number.normalize())
    }
}

impl TextRule {
    fn read(&self, given: Given) -> Result<String, ToolError> {
        let text = given.text().ok_or_else(|| given.must_be("text"))?;
        given.require(!text.contains('\0'), "text with no NUL character")?;
        given.require(self.length.contains(&text.chars().count()), Count(&self.length, "characters long"))?;
        if let Some(form) = &self.pattern {
            given.require(form.is_match(&text), format_args!("of the form {form}"))?;
        }
        match self.format {
            Some(Format::Email) => given.require(is_email(&text), "an email address, in visible ASCII")?,
            Some(Format::Uri) => {
                // The guard ends a link at a space, a tab or a line break, where a parser reads on.
                let is_one_word = !text.contains(|c: char| c.is_control() || c.is_whitespace());
                let is_url = is_one_word && url::Url::parse(&text).is_ok();
                given.require(is_url, "a whole URL with no spaces, such as https://example.com/")?;
            }
            None => {}
        }
        Ok(text)
    }
}

/// Other characters can make a stranger's address look like a friend's on the approval page.
fn is_email(text: &str) -> bool {
    let plain = email_address::Options::default().with_required_tld().without_display_text().without_domain_literal();
    text.bytes().all(|byte| byte.is_ascii_graphic())
        && email_address::EmailAddress::parse_with_options(text, plain).is_ok()
}

fn choose<'a>(names: &'a [String], given: Given) -> Result<&'a str, ToolError> {
    let chosen = given.text().and_then(|text| {
        let exact = names.iter().find(|name| **name == text);
        exact.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(&text)))
    });
    chosen.map(String::as_str).ok_or_else(|| given.must_be(format_args!("one of {}", names.join(", "))))
}

fn write_fields(
    parent: &str,
    fields: &[Field],
    given: BTreeMap<String, &RawValue>,
    out: &mut Arguments,
) -> Result<(), ToolError> {
    let path = |name: &str| if parent.is_empty() { name.into() } else { format!("{parent}.{name}") };
    let is_known = |name: &str| fields.iter().any(|field| field.name == name) || CLIENTS_OWN.contains(&name);
    if let Some(unknown) = given.keys().find(|name| !is_known(name)) {
        let known: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        let unknown: String = unknown.chars().take(64).collect();
        let problem = format_args!("is not an argument; the tool takes {known}");
        return Err(ToolError::bad_argument(&path(&unknown), problem));
    }
    out.json.push('{');
    for field in fields {
        let json = given.get(&field.name).map(|json| json.get()).filter(|json| !field.is_left_out_by(json));
        match json.or(field.default.as_deref()) {
            Some(json) => field.write(Given { name: &path(&field.name), json }, out)?,
            None if field.is_required => return Err(ToolError::bad_argument(&path(&field.name), "is required")),
            None => {}
        }
    }
    out.json.push('}');
    Ok(())
}

impl Field {
    /// Some clients make a model fill in every argument. An empty key is a mistake: dropping it would let a retry act
    /// twice.
    fn is_left_out_by(&self, json: &str) -> bool {
        let is_placeholder = || match &self.rule {
            _ if json == r#""""# => self.name != KEY,
            Rule::Number(NumberRule { least: Some(least), .. }) if *least == Decimal::ONE => {
                parse_decimal(json.trim_matches('"')).is_some_and(|number| number.is_zero())
            }
            _ => false,
        };
        json == "null" || (!self.is_required && is_placeholder())
    }

    fn write(&self, given: Given, out: &mut Arguments) -> Result<(), ToolError> {
        let is_blank = |text: String| !text.is_empty() && without_invisible(&text).trim().is_empty();
        given.require(!(self.is_required && given.text().is_some_and(is_blank)), "more than white space")?;
        if given.name != KEY {
            let comma = if out.json.ends_with('{') { "" } else { "," };
            let _ = write!(out.json, "{comma}\"{}\":", self.name);
        }
        self.rule.write(given, out).map_err(|error| match (error, &self.alternative) {
            (ToolError::BadArgument(problem), Some(other)) => {
                ToolError::BadArgument(format!("{problem}; or give {other} instead"))
            }
            (error, _) => error,
        })
    }
}

struct Count<'a>(&'a RangeInclusive<usize>, &'static str);

impl Display for Count<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (*self.0.start(), *self.0.end()) {
            (least, usize::MAX) => write!(f, "at least {least} {}", self.1),
            (0, most) => write!(f, "at most {most} {}", self.1),
            (least, most) => write!(f, "{least} to {most} {}", self.1),
        }
    }
}
