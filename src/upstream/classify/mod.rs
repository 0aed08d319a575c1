//! Decides whether a reply is confirmed, refused or doubtful. `cases.rs` is the table of what each service may say.
//!
//! A refusal frees a key, lets a write be repeated, and can end a connection, so it takes evidence. Whatever is
//! neither a clean success nor a clean refusal is doubtful.

#[cfg(test)]
mod cases;
mod envelope;

use self::envelope::{Envelope, has_one_field, hints_at_success};
use super::failure::{Cause, Doubt, NO_SUCH_ACCOUNT};
use super::lenient::{Lenient, Reading};
use super::reply::Reply;
use super::response::Response;

const MAX_REASON_CHARS: usize = 300;
/// HubID's words for a JWT that is no good.
const DEAD_JWT: [&str; 3] = ["token_expired", "token_invalid", "token_blacklisted"];
/// And for our own keys.
const WRONG_KEY: [&str; 2] = ["wrong private api key", "wrong public api key"];
/// Mandala's word for a JWT that is good, but too old for its taste.
const STALE_JWT: &str = "token_stale";

pub enum Verdict<T> {
    /// The service did what was asked.
    Confirmed(Reply<T>),
    /// It did nothing, and said why.
    Refused(Cause),
    /// It may have done anything.
    Doubtful(Doubt),
}

impl<T> Verdict<T> {
    pub fn into_result(self) -> Result<Reply<T>, Cause> {
        match self {
            Self::Confirmed(reply) => Ok(reply),
            Self::Refused(cause) => Err(cause),
            Self::Doubtful(doubt) => Err(Cause::Doubtful(doubt)),
        }
    }
}

/// How a request was made, as far as that changes the meaning of its reply.
#[derive(Clone, Copy, Default)]
pub struct Asked<'a> {
    /// Whether it changes something, and so must not be repeated.
    pub has_effect: bool,
    /// The secrets that were sent, which an error might repeat.
    pub secrets: &'a [&'a [u8]],
}

/// The parts of HubID, which differ in whose fault a 401 is.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// It takes our key alone.
    Public,
    /// It takes a caller's JWT.
    Caller,
    /// It takes an agent's JWT, and an idempotency key.
    Mandala,
    /// It takes a credential, and issues a JWT.
    Token,
}

pub fn hubid<T: Lenient>(response: &Response, route: Route, asked: Asked) -> Verdict<T> {
    let body = response.text();
    let envelope = Envelope::<T>::parse(body);
    let affirmed = envelope.as_ref().is_some_and(Envelope::says_success);
    let reports_error = match &envelope {
        Some(envelope) => reports_hubid_error(envelope, body, asked),
        None => is_hubid_error_text(body),
    };
    if response.is_success() && !reports_error {
        let data = match envelope {
            Some(envelope) if envelope.wraps_data() && affirmed => envelope.into_data(),
            Some(envelope) if envelope.wraps_data() => return Verdict::Doubtful(Doubt::NoOutcome),
            // Read as bare data, an envelope that did not parse could pass for a result.
            None if body.starts_with('{') => return Verdict::Doubtful(Doubt::NotJson),
            _ => return bare(response, affirmed),
        };
        return confirmed(response, data, affirmed);
    }
    if affirmed || (asked.has_effect && hints_at_success(body)) {
        return Verdict::Doubtful(Doubt::Contradictory);
    }

    let status = match (response.status, envelope.as_ref().and_then(Envelope::error_status)) {
        (200, Some(claimed)) | (400..500, Some(claimed @ 500..)) => claimed,
        (201..300, _) if asked.has_effect => return Verdict::Doubtful(Doubt::Contradictory),
        (status, _) => status,
    };
    let reasons = envelope.as_ref().map(Envelope::reasons).unwrap_or_default();
    let says = |word: &str| reasons.iter().any(|reason| reason == word);
    let is_dead = DEAD_JWT.into_iter().any(says) || (route == Route::Token && says(NO_SUCH_ACCOUNT));
    let is_own_401 = status == 401 && envelope.is_some();
    let first_words = reasons.first().map_or(body, String::as_str);
    // An error that comes after a write can quote the caller's own text.
    let may_be_a_quotation = asked.has_effect && !matches!(status, 401 | 403) && !says_only_our_key(first_words);
    match (route, status) {
        _ if names_our_key(first_words) && !may_be_a_quotation => Verdict::Refused(Cause::OurKeyRefused),
        (Route::Public, 401) => Verdict::Refused(Cause::OurKeyRefused),
        (Route::Public, _) => by_status(response, status, reasons, asked),
        _ if is_dead || is_own_401 => Verdict::Refused(Cause::JwtRefused { is_verdict: true }),
        // A proxy's page. There is no newer credential to try.
        (Route::Token, 401) => Verdict::Doubtful(Doubt::Status(status)),
        _ if status == 401 || says(STALE_JWT) => Verdict::Refused(Cause::JwtRefused { is_verdict: false }),
        // The first request with this key is still running.
        (Route::Mandala, 409) => Verdict::Doubtful(Doubt::Status(status)),
        _ => by_status(response, status, reasons, asked),
    }
}

/// Its errors may also be plain text.
pub fn payments<T: Lenient>(response: &Response, asked: Asked) -> Verdict<T> {
    let body = response.text();
    let is_plain_text = !body.is_empty() && !body.starts_with(['<', '{', '[']);
    match unwrapped(response, asked) {
        Verdict::Doubtful(Doubt::Status(status)) if is_plain_text => {
            by_status(response, status, vec![body.into()], asked)
        }
        verdict => verdict,
    }
}

/// It is sent no credential, so none can be at fault.
pub fn rates<T: Lenient>(response: &Response) -> Verdict<T> {
    match response.status {
        401 => Verdict::Doubtful(Doubt::Status(401)),
        _ => unwrapped(response, Asked::default()),
    }
}

/// For a reply that is not its stream of events, and so is never confirmed.
pub fn zeke(response: &Response, asked: Asked) -> Cause {
    unwrapped::<()>(response, asked).into_result().err().unwrap_or(Cause::Doubtful(Doubt::NoOutcome))
}

/// Whether the data in a reply is itself a failure, whatever its envelope says.
pub fn reports_failure(data: &str) -> bool {
    data == "false" || Envelope::<()>::parse(data).is_some_and(|data| data.has_any_error() || data.denies_success())
}

/// The rules for a service that has no envelope, and knows us by a secret.
fn unwrapped<T: Lenient>(response: &Response, asked: Asked) -> Verdict<T> {
    let body = response.text();
    let envelope = Envelope::<()>::parse(body);
    if response.is_success() && !envelope.as_ref().is_some_and(Envelope::has_error) {
        return bare(response, false);
    }
    match response.status {
        _ if asked.has_effect && hints_at_success(body) => Verdict::Doubtful(Doubt::Contradictory),
        401 => Verdict::Refused(Cause::OurKeyRefused),
        status => by_status(response, status, envelope.as_ref().map(Envelope::reasons).unwrap_or_default(), asked),
    }
}

/// The rules that are left once no credential is at fault.
fn by_status<T>(response: &Response, status: u16, reasons: Vec<String>, asked: Asked) -> Verdict<T> {
    let reason = reasons.into_iter().next().map(|reason| fit_to_show(reason, asked.secrets));
    match (status, reason) {
        (429, _) => Verdict::Refused(Cause::RateLimited { seconds: response.retry_after().unwrap_or(60) }),
        (400..500, Some(reason)) if status != 408 => Verdict::Refused(Cause::Refused { status, reason }),
        (200..300, Some(reason)) => Verdict::Doubtful(Doubt::ErrorWithoutStatus { reason }),
        _ => Verdict::Doubtful(Doubt::Status(status)),
    }
}

/// HubID also sends errors under HTTP 200, in an envelope or bare.
fn reports_hubid_error<T>(envelope: &Envelope<T>, body: &str, asked: Asked) -> bool {
    // Data has a `message` too: a transaction's is its sender's own text.
    let is_error_message = |message| has_one_field(body) || (is_about_a_credential(message) && !hints_at_success(body));
    envelope.has_any_error()
        || envelope.has_status(&["error"])
        || (asked.has_effect && (envelope.denies_success() || envelope.has_status(&["fail", "failed", "failure"])))
        || envelope.message().is_some_and(is_error_message)
}

fn is_hubid_error_text(body: &str) -> bool {
    body == "false" || (!body.starts_with(['{', '[']) && body.len() < MAX_REASON_CHARS && names_our_key(body))
}

fn is_about_a_credential(message: &str) -> bool {
    names_our_key(message) || DEAD_JWT.contains(&message) || message == STALE_JWT
}

fn names_our_key(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    WRONG_KEY.iter().any(|words| text.contains(words))
}

fn says_only_our_key(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    WRONG_KEY.iter().any(|words| text.eq_ignore_ascii_case(words))
}

/// A success whose whole body is the data.
fn bare<T: Lenient>(response: &Response, affirmed: bool) -> Verdict<T> {
    match (response.text(), response.status) {
        ("", 204) => confirmed(response, Reading::Empty, affirmed),
        ("", _) => confirmed(response, Reading::Unusable, affirmed),
        (body, _) => match serde_json::from_str(body) {
            Ok(data) => confirmed(response, data, affirmed),
            Err(_) => Verdict::Doubtful(Doubt::NotJson),
        },
    }
}

fn confirmed<T>(response: &Response, data: Reading<T>, affirmed: bool) -> Verdict<T> {
    let replayed = response.header("idempotent-replayed") == Some("true");
    Verdict::Confirmed(Reply { data, status: response.status, affirmed, replayed, date: response.date() })
}

fn fit_to_show(reason: String, secrets: &[&[u8]]) -> String {
    let secrets = secrets.iter().filter_map(|secret| str::from_utf8(secret).ok()).filter(|secret| !secret.is_empty());
    let reason = secrets.fold(reason, |reason, secret| reason.replace(secret, "[removed]"));
    reason.chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARS).collect()
}
