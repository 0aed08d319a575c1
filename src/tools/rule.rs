//! A tool's input schema as rules, made once at start. `arguments` applies them to each call.

use std::ops::RangeInclusive;

use regex_lite::Regex;
use rust_decimal::Decimal;
use serde_json::Value;

use super::schema::Object;
use crate::domain::parse_decimal;

/// Those that are enforced, and those that only inform. A schema with any other is refused at start.
const KEYWORDS: [&str; 20] = [
    "type",
    "enum",
    "anyOf",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "minItems",
    "maxItems",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "description",
    "default",
    "examples",
    "deprecated",
];

pub enum Rule {
    Flag,
    Number { whole: bool, least: Option<Decimal>, most: Option<Decimal>, above: Option<Decimal> },
    Text { length: RangeInclusive<usize>, pattern: Option<Regex>, format: Option<Format> },
    Choice(Vec<String>),
    List { length: RangeInclusive<usize>, item: Box<Rule> },
    Fields(Vec<Field>),
    Either(Vec<Rule>),
}

pub struct Field {
    pub name: String,
    pub rule: Rule,
    pub required: bool,
    pub default: Option<String>,
}

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Email,
    Uri,
}

impl Rule {
    pub fn of(schema: &Object) -> Result<Self, String> {
        if let Some(keyword) = schema.keys().find(|keyword| !KEYWORDS.contains(&keyword.as_str())) {
            return Err(format!("its input schema uses {keyword}, which cannot be enforced"));
        }
        let get = |keyword| schema.get(keyword).unwrap_or(&Value::Null);
        let within =
            |part: &Value| part.as_object().ok_or("a part of its input schema has no type".into()).and_then(Self::of);
        let decimal = |keyword| parse_decimal(&get(keyword).to_string());
        let count = |keyword| get(keyword).as_u64().and_then(|count| count.try_into().ok());
        let length = |least, most| count(least).unwrap_or(0)..=count(most).unwrap_or(usize::MAX);
        if let Some(choices) = get("anyOf").as_array() {
            return choices.iter().map(within).collect::<Result<_, _>>().map(Self::Either);
        }
        Ok(match (get("type").as_str(), get("enum").as_array()) {
            (Some("string"), Some(names)) => {
                Self::Choice(names.iter().filter_map(Value::as_str).map(String::from).collect())
            }
            (Some("string"), None) => Self::Text {
                length: length("minLength", "maxLength"),
                pattern: get("pattern").as_str().map(Regex::new).transpose().map_err(|error| error.to_string())?,
                format: get("format")
                    .as_str()
                    .map(str::parse)
                    .transpose()
                    .or(Err("only the formats email and uri can be enforced"))?,
            },
            (Some("boolean"), None) => Self::Flag,
            (Some(name @ ("integer" | "number")), None) => Self::Number {
                whole: name == "integer",
                least: decimal("minimum"),
                most: decimal("maximum"),
                above: decimal("exclusiveMinimum"),
            },
            (Some("array"), None) => {
                Self::List { length: length("minItems", "maxItems"), item: within(get("items"))?.into() }
            }
            (Some("object"), None) => {
                let field = |(name, schema): (&String, &Value)| {
                    Ok(Field {
                        name: name.clone(),
                        rule: within(schema)?,
                        required: get("required").as_array().is_some_and(|names| names.iter().any(|one| one == name)),
                        default: schema.get("default").map(Value::to_string),
                    })
                };
                let properties =
                    get("properties").as_object().ok_or("an object among its arguments has no named fields")?;
                Self::Fields(properties.iter().map(field).collect::<Result<_, String>>()?)
            }
            _ => return Err("a part of its input schema has no single type".into()),
        })
    }
}
