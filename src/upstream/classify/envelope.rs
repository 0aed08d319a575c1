//! What a body says of itself: the signs of success and of failure in it. It judges nothing.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::upstream::lenient::{Lenient, Reading, present};

/// No service explains a refusal at such length.
const MAX_REFUSAL_BYTES: usize = 64 * 1024;

/// Searched for as text, so that they are found at any depth, after a PHP warning, and in JSON that breaks off.
/// An error by field, such as `"amount":["Too low"]`, matches none.
static SIGNS_OF_SUCCESS: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r#""(status|success)"\s*:\s*(true|"(success|ok|sent|done|complete|completed)")"#,
        r#""code"\s*:\s*"?2\d\d\b"#,
        r#""pending_approval""#,
        r#""(transaction_id|approval_id|payment_url)"\s*:\s*("[^"]|\d)"#,
        r#""(id|thread|transaction|amount|balance)"\s*:\s*"?-?[\d.]+"?\s*([,}]|$)"#,
        r#""token"\s*:\s*"ey"#,
    ];
    Regex::new(&format!("(?i){}", signs.join("|"))).expect("the patterns are valid")
});

/// Whether anything in a body suggests that a request was carried out.
pub fn hints_at_success(body: &str) -> bool {
    body.len() > MAX_REFUSAL_BYTES || SIGNS_OF_SUCCESS.is_match(body)
}

/// The top level of a body that is a JSON object. HubID wraps data in it; the others use only its error fields.
#[derive(Deserialize)]
#[serde(bound = "T: Lenient")]
pub struct Envelope<T> {
    #[serde(default, deserialize_with = "present")]
    status: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    data: Option<Reading<T>>,
    #[serde(default, deserialize_with = "present")]
    errors: Option<Value>,
    #[serde(default)]
    error: Value,
    #[serde(default)]
    error_code: Value,
    #[serde(default)]
    code: Reading<i64>,
    #[serde(default)]
    success: Reading<bool>,
    #[serde(default)]
    message: Reading<String>,
    #[serde(default)]
    detail: Reading<String>,
}

impl<T: Lenient> Envelope<T> {
    pub fn parse(body: &str) -> Option<Self> {
        body.starts_with('{').then(|| serde_json::from_str(body).ok())?
    }
}

impl<T> Envelope<T> {
    /// Other objects are the data themselves, and their `status` is the data's.
    pub fn wraps_data(&self) -> bool {
        let has_code = matches!(self.code, Reading::Found(_));
        self.status.is_some() && (self.data.is_some() || self.errors.is_some() || (has_code && self.says_success()))
    }

    pub fn into_data(self) -> Reading<T> {
        self.data.unwrap_or_default()
    }

    pub fn says_success(&self) -> bool {
        self.has_status(&["success"])
    }

    pub fn has_status(&self, any_of: &[&str]) -> bool {
        self.status.as_ref().and_then(Value::as_str).is_some_and(|status| any_of.contains(&status))
    }

    /// Whether a flag says no.
    pub fn denies_success(&self) -> bool {
        self.status == Some(Value::Bool(false)) || matches!(self.success, Reading::Found(false))
    }

    /// Whether `error`, the one field that every service uses, holds anything.
    pub fn has_error(&self) -> bool {
        words(&self.error).is_some()
    }

    /// Whether any of HubID's fields for errors holds anything.
    pub fn has_any_error(&self) -> bool {
        self.error_status().is_some() || self.error_fields().next().is_some()
    }

    /// The HTTP status that the body claims for itself.
    pub fn error_status(&self) -> Option<u16> {
        match self.code {
            Reading::Found(code @ 400..600) => code.try_into().ok(),
            _ => None,
        }
    }

    pub fn message(&self) -> Option<&str> {
        text(&self.message)
    }

    /// All that an error says, the most telling first.
    pub fn reasons(&self) -> Vec<String> {
        let errors = self.errors.iter().chain([&self.error]).filter_map(words);
        let messages = self.message().into_iter().chain(text(&self.detail)).map(String::from);
        let none_given = self.errors.is_some().then(|| "no reason given".into());
        errors.chain(messages).chain(words(&self.error_code)).chain(none_given).collect()
    }

    fn error_fields(&self) -> impl Iterator<Item = String> {
        self.errors.iter().chain([&self.error, &self.error_code]).filter_map(words)
    }
}

/// Whether an object has a single key.
pub fn has_one_field(body: &str) -> bool {
    serde_json::from_str::<BTreeMap<String, IgnoredAny>>(body).is_ok_and(|fields| fields.len() == 1)
}

fn text(field: &Reading<String>) -> Option<&str> {
    match field {
        Reading::Found(text) => Some(text),
        Reading::Empty | Reading::Unusable => None,
    }
}

/// The text in an error, which comes as a string, as a list or by field. To PHP, `"0"` is false.
fn words(error: &Value) -> Option<String> {
    let parts: Vec<_> = match error {
        Value::Null | Value::Bool(false) => return None,
        Value::Bool(true) => return Some("error".into()),
        Value::Number(number) => return (number.as_i64() != Some(0)).then(|| format!("error {number}")),
        Value::String(text) => return (!matches!(text.as_str(), "" | "0")).then(|| text.clone()),
        Value::Array(errors) => errors.iter().filter_map(words).collect(),
        Value::Object(fields) => {
            fields.iter().filter_map(|(name, error)| Some(format!("{name}: {}", words(error)?))).collect()
        }
    };
    (!parts.is_empty()).then(|| parts.join("; "))
}
