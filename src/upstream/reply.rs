//! Decides what a reply means: data, a refusal, or nothing that can be trusted.

use http::header::RETRY_AFTER;
use serde::Deserialize;
use serde_json::Value;

use super::lenient::present;
use super::transport::Response;
use super::{Cause, Lenient, Reading, Service};

const MAX_REASON_CHARS: usize = 300;
const JWT_ERRORS: [&str; 3] = ["token_expired", "token_invalid", "token_stale"];

pub struct Reply<T> {
    pub data: Reading<T>,
    pub status: u16,
    /// Whether the body itself says that the request succeeded.
    pub affirmed: bool,
    /// Whether Mandala gave an earlier answer to the same idempotency key.
    pub replayed: bool,
}

impl<T: Lenient> Reply<T> {
    /// The data of a read. `None` means "not found".
    pub(super) fn into_data(self) -> Result<Option<T>, Cause> {
        match self.data {
            Reading::Found(data) => Ok(Some(data)),
            Reading::Empty => Ok(T::when_empty()),
            Reading::Unusable => Err(Cause::UnexpectedShape),
        }
    }
}

/// How a request was made, as far as that changes the meaning of its reply.
pub(super) struct Asked<'a> {
    pub service: Service,
    /// Whether a 401 is about the caller's credential, and not about ours.
    pub as_caller: bool,
    /// Mandala's 409 means that the first request with this key is still running.
    pub mandala: bool,
    /// The secrets that were sent, which an error might repeat.
    pub secrets: &'a [&'a [u8]],
}

impl<'a> Asked<'a> {
    /// With no credential of the caller's.
    pub fn plainly(service: Service, secrets: &'a [&'a [u8]]) -> Self {
        Self { service, as_caller: false, mandala: false, secrets }
    }
}

/// The top level of a reply. HubID wraps data in it; the other services use only its error fields.
#[derive(Deserialize)]
#[serde(default, bound = "T: Lenient")]
struct Envelope<T> {
    #[serde(deserialize_with = "present")]
    status: Option<Reading<String>>,
    #[serde(deserialize_with = "present")]
    data: Option<Reading<T>>,
    #[serde(deserialize_with = "present")]
    errors: Option<Value>,
    error: Value,
    error_code: Reading<String>,
    code: Reading<i64>,
    message: Reading<String>,
    detail: Reading<String>,
}

impl<T> Default for Envelope<T> {
    fn default() -> Self {
        use Reading::Empty;
        let (data, errors, error) = (None, None, Value::Null);
        Self { status: None, data, errors, error, error_code: Empty, code: Empty, message: Empty, detail: Empty }
    }
}

impl<T> Envelope<T> {
    fn has_status(&self, word: &str) -> bool {
        matches!(&self.status, Some(Reading::Found(status)) if status == word)
    }

    /// HubID also sends errors under HTTP 200, in an envelope or bare.
    fn is_hubid_error(&self) -> bool {
        let of_a_credential = |message: &str| names_our_key(message) || JWT_ERRORS.contains(&message);
        self.has_status("error")
            || matches!(self.code, Reading::Found(400..600))
            || matches!(self.error_code, Reading::Found(_))
            || self.errors.as_ref().is_some_and(|errors| !words(errors).is_empty())
            || matches!(&self.message, Reading::Found(message) if of_a_credential(message))
    }
}

pub(super) fn interpret<T: Lenient>(response: &Response, asked: &Asked) -> Result<Reply<T>, Cause> {
    // The strict check is many times quicker, and nearly always enough.
    let lossy = str::from_utf8(&response.body).map_or_else(|_| String::from_utf8_lossy(&response.body), Into::into);
    let text = lossy.trim_start_matches('\u{feff}').trim();
    let envelope = if text.starts_with('{') { serde_json::from_str::<Envelope<T>>(text).ok() } else { None };
    let is_object = envelope.is_some();
    let (envelope, hubid) = (envelope.unwrap_or_default(), asked.service == Service::HubId);
    let affirmed = hubid && envelope.has_status("success");
    let says_error = !words(&envelope.error).is_empty() || (hubid && !affirmed && envelope.is_hubid_error());
    if says_error || !(200..300).contains(&response.status) {
        return Err(refusal(response, text, is_object.then_some(envelope), asked));
    }

    // Read as bare data, an envelope that did not parse could pass for a result.
    if text.starts_with('{') && !is_object {
        return Err(Cause::Broken("the reply is not JSON".into()));
    }
    let wraps_data = envelope.data.is_some() || envelope.errors.is_some();
    let data = if affirmed && (wraps_data || envelope.code.found().is_some()) {
        envelope.data.unwrap_or_default()
    } else if hubid && wraps_data && envelope.status.is_some() {
        // Neither success nor error: for a write, nothing says whether it was done.
        return Err(Cause::UnexpectedShape);
    } else {
        bare(text, response.status)?
    };
    let replayed = asked.mandala && response.headers.get("idempotent-replayed").is_some_and(|flag| flag == "true");
    Ok(Reply { data, status: response.status, affirmed, replayed })
}

fn bare<T: Lenient>(text: &str, status: u16) -> Result<Reading<T>, Cause> {
    if !text.starts_with(['{', '[']) && text.len() < MAX_REASON_CHARS && names_our_key(text) {
        return Err(Cause::OurKeyRefused);
    }
    match serde_json::from_str(text) {
        Ok(reading) => Ok(reading),
        Err(_) if text.is_empty() && status == 204 => Ok(Reading::Empty),
        Err(_) if text.is_empty() => Ok(Reading::Unusable),
        Err(_) => Err(Cause::Broken("the reply is not JSON".into())),
    }
}

fn refusal<T>(response: &Response, text: &str, envelope: Option<Envelope<T>>, asked: &Asked) -> Cause {
    let mut status = response.status;
    let (mut reason, mut error_code) = (None, None);
    if let Some(envelope) = envelope {
        if status < 300 {
            status =
                envelope.code.found().and_then(|code| code.try_into().ok()).filter(|code| *code >= 400).unwrap_or(400);
        }
        error_code = envelope.error_code.found();
        let said = [words(&envelope.errors.unwrap_or_default()), words(&envelope.error)];
        let said = said.into_iter().chain(envelope.message.found()).chain(envelope.detail.found());
        reason = said.chain(error_code.clone()).find(|words| !words.is_empty());
        reason = reason.or_else(|| text.contains("\"errors\"").then(|| "no reason given".into()));
    } else if asked.service == Service::Payments && !text.is_empty() && !text.starts_with(['<', '{', '[']) {
        reason = Some(text.into());
    }

    let names_the_jwt = [&reason, &error_code].into_iter().flatten().any(|said| JWT_ERRORS.contains(&said.as_str()));
    let hubid = asked.service == Service::HubId;
    match reason {
        _ if hubid && names_our_key(reason.as_deref().unwrap_or(text)) => Cause::OurKeyRefused,
        _ if asked.as_caller && (status == 401 || names_the_jwt) => {
            Cause::JwtRefused { stated: reason.map(|_| status) }
        }
        _ if status == 401 && asked.service != Service::Rates => Cause::OurKeyRefused,
        _ if status == 429 => {
            let seconds = response.headers.get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()?.parse().ok());
            Cause::RateLimited { seconds: seconds.unwrap_or(60) }
        }
        Some(reason) if (400..500).contains(&status) && status != 408 && !(status == 409 && asked.mandala) => {
            Cause::Refused { status, reason: fit_to_show(reason, asked.secrets) }
        }
        _ => Cause::Broken(format!("status {status}")),
    }
}

fn names_our_key(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("wrong private api key") || text.contains("wrong public api key")
}

/// The text in an error, which comes as a string, as a list or by field.
fn words(error: &Value) -> String {
    let join = |parts: Vec<String>| parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");
    match error {
        Value::String(text) => text.clone(),
        Value::Array(errors) => join(errors.iter().map(words).collect()),
        Value::Object(fields) => join(fields.iter().map(|(name, error)| format!("{name}: {}", words(error))).collect()),
        Value::Bool(true) => "error".into(),
        Value::Null | Value::Bool(false) | Value::Number(_) => String::new(),
    }
}

fn fit_to_show(reason: String, secrets: &[&[u8]]) -> String {
    let secrets = secrets.iter().filter_map(|secret| str::from_utf8(secret).ok()).filter(|secret| !secret.is_empty());
    let reason = secrets.fold(reason, |reason, secret| reason.replace(secret, "[removed]"));
    reason.chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARS).collect()
}
