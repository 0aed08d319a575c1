//! Replies, and the envelopes that HubID puts them in.

use rust_decimal::Decimal;
use serde_json::{Value, json};

/// What a handler gives: an answer or a refusal, so that `?` works on both.
pub type Outcome = Result<Reply, Reply>;

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub ending: Ending,
    /// Set when no correct client would have sent the request.
    pub broken_rule: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Complete,
    /// The connection closes with nothing written.
    Dropped,
    /// Nothing is written and the connection stays open.
    Silent,
    /// The body is written but never finished.
    Stalled,
    /// The body repeats for ever.
    Endless,
}

impl Reply {
    pub fn new(status: u16, content_type: &str, body: String) -> Self {
        let headers = vec![("content-type".into(), content_type.into())];
        Self { status, headers, body, ending: Ending::Complete, broken_rule: None }
    }

    pub fn dropped() -> Self {
        Self::json(200, Value::Null).ending(Ending::Dropped)
    }

    pub fn html(status: u16, body: String) -> Self {
        Self::new(status, "text/html; charset=utf-8", body)
    }

    /// JSON with no envelope.
    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    /// `{"error": …}`, with no envelope.
    pub fn bare_error(status: u16, error: &str) -> Self {
        Self::json(status, json!({ "error": error }))
    }

    pub fn success(data: Value) -> Self {
        Self::json(200, json!({ "status": "success", "errors": [], "code": 200, "time": 0, "data": data }))
    }

    /// A success with nothing to say. PHP writes its empty object as a list.
    pub fn done() -> Self {
        Self::success(json!([]))
    }

    pub fn error(code: u16, message: &str) -> Self {
        Self::json(code, error_envelope(code, json!([message])))
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    /// An error that names the field at fault.
    pub fn invalid(field: &str, problem: &str) -> Self {
        Self::json(422, error_envelope(422, json!({ field: [format!("The {field} {problem}")] })))
    }

    /// As [`Self::invalid`], where the client is at fault and not its user.
    pub fn malformed(field: &str, problem: &str) -> Self {
        Self::invalid(field, problem).blaming(format!("{field} {problem}"))
    }

    pub fn mandala_error(code: u16, error_code: &str, message: &str) -> Self {
        let mut envelope = error_envelope(code, json!(message));
        envelope["error_code"] = error_code.into();
        Self::json(code, envelope)
    }

    /// Changes the HTTP status and leaves the envelope's `code`.
    pub fn under(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn blaming(self, rule: impl Into<String>) -> Self {
        Self { broken_rule: Some(rule.into()), ..self }
    }
}

fn error_envelope(code: u16, errors: Value) -> Value {
    json!({ "status": "error", "errors": errors, "data": null, "code": code })
}

/// Hundredths as text: `"12.50"`.
pub fn amount_text(hundredths: i64) -> String {
    Decimal::new(hundredths, 2).to_string()
}

/// Hundredths as a JSON number: `12.5`.
pub fn amount_number(hundredths: i64) -> Value {
    Decimal::new(hundredths, 2).normalize().to_string().parse().unwrap_or_default()
}

/// Text that looks like a number becomes one, as under PHP's `JSON_NUMERIC_CHECK`.
pub fn numeric_check(text: &str) -> Value {
    text.parse::<u32>().ok().filter(|number| number.to_string() == text).map_or_else(|| text.into(), Value::from)
}
