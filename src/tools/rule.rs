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
    Number(NumberRule),
    Text(TextRule),
    Choice(Vec<String>),
    List { length: RangeInclusive<usize>, item: Box<Rule> },
    Fields(Vec<Field>),
    Either(Vec<Rule>),
}

pub struct NumberRule {
    pub is_whole: bool,
    pub least: Option<Decimal>,
    pub most: Option<Decimal>,
    pub above: Option<Decimal>,
}

pub struct TextRule {
    pub length: RangeInclusive<usize>,
    pub pattern: Option<Regex>,
    pub format: Option<Format>,
}

pub struct Field {
    pub name: String,
    pub rule: Rule,
    pub is_required: bool,
    /// As JSON.
    pub default: Option<String>,
    /// For an address, the argument that names the same person by id: `to_user_id` for `to_email`.
    pub alternative: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Format {
    Email,
    Uri,
}

impl Format {
    fn named(name: &str) -> Result<Self, String> {
        match name {
            "email" => Ok(Self::Email),
            "uri" => Ok(Self::Uri),
            _ => Err(format!("its input schema has the format {name}; only email and uri can be enforced")),
        }
    }
}

impl Rule {
    pub fn of(schema: &Object) -> Result<Self, String> {
        if let Some(keyword) = schema.keys().find(|keyword| !KEYWORDS.contains(&keyword.as_str())) {
            return Err(format!("its input schema uses {keyword}, which cannot be enforced"));
        }
        let get = |keyword| schema.get(keyword).unwrap_or(&Value::Null);
        let decimal = |keyword| parse_decimal(&get(keyword).to_string());
        let count = |keyword| get(keyword).as_u64().and_then(|count| count.try_into().ok());
        let length = |least, most| count(least).unwrap_or(0)..=count(most).unwrap_or(usize::MAX);
        if let Some(choices) = get("anyOf").as_array() {
            return choices.iter().map(Self::of_part).collect::<Result<_, _>>().map(Self::Either);
        }
        Ok(match (get("type").as_str(), get("enum").as_array()) {
            (Some("string"), Some(names)) => {
                Self::Choice(names.iter().filter_map(Value::as_str).map(String::from).collect())
            }
            (Some("string"), None) => Self::Text(TextRule {
                length: length("minLength", "maxLength"),
                pattern: get("pattern").as_str().map(Regex::new).transpose().map_err(|error| error.to_string())?,
                format: get("format").as_str().map(Format::named).transpose()?,
            }),
            (Some("boolean"), None) => Self::Flag,
            (Some(name @ ("integer" | "number")), None) => Self::Number(NumberRule {
                is_whole: name == "integer",
                least: decimal("minimum"),
                most: decimal("maximum"),
                above: decimal("exclusiveMinimum"),
            }),
            (Some("array"), None) => {
                Self::List { length: length("minItems", "maxItems"), item: Self::of_part(get("items"))?.into() }
            }
            (Some("object"), None) => Self::Fields(Field::all_of(get("properties"), get("required"))?),
            _ => return Err("a part of its input schema has no single type".into()),
        })
    }

    fn of_part(schema: &Value) -> Result<Self, String> {
        Self::of(schema.as_object().ok_or("a part of its input schema has no type")?)
    }
}

impl Field {
    fn all_of(properties: &Value, required: &Value) -> Result<Vec<Self>, String> {
        let properties = properties.as_object().ok_or("an object among its arguments has no named fields")?;
        let field = |(name, schema): (&String, &Value)| {
            let by_id = name.strip_suffix("email").map(|start| format!("{start}user_id"));
            Ok(Self {
                name: name.clone(),
                rule: Rule::of_part(schema)?,
                is_required: required.as_array().is_some_and(|names| names.iter().any(|one| one == name)),
                default: schema.get("default").map(Value::to_string),
                alternative: by_id.filter(|other| properties.contains_key(other)),
            })
        };
        properties.iter().map(field).collect()
    }
}
