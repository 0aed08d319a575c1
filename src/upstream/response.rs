//! A reply that has been read to its end, and not yet judged.

use http::header::{AsHeaderName, DATE, HeaderMap, RETRY_AFTER};
use jiff::fmt::rfc2822::DateTimeParser;

use super::budget::{Budget, MAX_REPLY_BYTES, Reservation, SMALL_REPLY_BYTES};
use super::failure::Cause;
use super::text::mended;
use crate::domain::Time;

pub struct Response {
    pub status: u16,
    headers: HeaderMap,
    text: String,
    reservation: Option<Reservation>,
}

impl Response {
    /// With a budget, a reply that proves large waits for room before the rest of it is read.
    pub async fn read(mut response: reqwest::Response, budget: Option<&Budget>) -> Result<Self, Cause> {
        let headers = std::mem::take(response.headers_mut());
        // A reply that is packed or chunked does not say how long it is.
        let declared = response.content_length().and_then(|length| usize::try_from(length).ok());
        let most = declared.map_or(MAX_REPLY_BYTES, |length| length.min(MAX_REPLY_BYTES));
        let mut body = Vec::new();
        let mut reservation = None;
        if !read_up_to(&mut response, &mut body, SMALL_REPLY_BYTES).await? {
            if let Some(budget) = budget {
                reservation = Some(Box::pin(budget.reserve(most)).await);
            }
            // Pages that are never written cost nothing, and growing step by step would leave copies behind.
            body.reserve_exact(most.saturating_sub(body.len()));
            if !read_up_to(&mut response, &mut body, MAX_REPLY_BYTES).await? {
                return Err(Cause::too_long(MAX_REPLY_BYTES));
            }
        }
        if let Some(reservation) = &mut reservation {
            reservation.shrink_to(body.len());
        }
        Ok(Self { status: response.status().as_u16(), headers, text: mended(body), reservation })
    }

    #[cfg(test)]
    pub fn of(status: u16, text: &str) -> Self {
        Self { status, headers: HeaderMap::new(), text: text.into(), reservation: None }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_large(&self) -> bool {
        self.reservation.is_some()
    }

    /// The body, without the byte-order mark and the blank lines that PHP may put around it.
    pub fn text(&self) -> &str {
        self.text.trim_start_matches('\u{feff}').trim()
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn date(&self) -> Option<Time> {
        parse_date(self.header(DATE)?)
    }

    /// In seconds, though the header may give a date.
    pub fn retry_after(&self) -> Option<u64> {
        let wait = self.header(RETRY_AFTER)?;
        wait.parse().ok().or_else(|| Some(parse_date(wait)?.since(self.date()?).as_secs()))
    }
}

/// Reads a whole body, and gives up as soon as it passes `most` bytes.
pub async fn read_body(mut response: reqwest::Response, most: usize) -> Result<Vec<u8>, Cause> {
    let mut body = Vec::new();
    let is_whole = read_up_to(&mut response, &mut body, most).await?;
    if is_whole { Ok(body) } else { Err(Cause::too_long(most)) }
}

/// Adds to `body` until it passes `most` bytes. Says whether it ended before that.
async fn read_up_to(response: &mut reqwest::Response, body: &mut Vec<u8>, most: usize) -> reqwest::Result<bool> {
    while body.len() <= most {
        match response.chunk().await? {
            Some(chunk) => body.extend_from_slice(&chunk),
            None => return Ok(true),
        }
    }
    Ok(false)
}

fn parse_date(text: &str) -> Option<Time> {
    DateTimeParser::new().parse_timestamp(text).ok().map(|date| Time::from_seconds(date.as_second()))
}
