//! The authorization code grant, with PKCE (RFC 7636).

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::denial::Denial;
use super::issue::{self, Outcome};
use crate::context::Context;
use crate::http::request::{ParamError, Params};
use crate::secrets::Digest;
use crate::store::{self, Authorization, Selection, Tx};

pub struct Presented {
    client_id: String,
    pub code: Digest,
    challenge: String,
    redirect_uri: Option<String>,
}

impl Presented {
    pub fn read(client_id: String, form: &Params) -> Result<Self, ParamError> {
        Ok(Self {
            client_id,
            code: Digest::of(form.required("code")?),
            challenge: BASE64_URL_SAFE_NO_PAD.encode(Digest::of(form.required("code_verifier")?).0),
            redirect_uri: form.optional("redirect_uri")?.map(String::from),
        })
    }

    /// Whoever fails here has only seen the code, and must not be able to spend it or end its connection.
    fn proves(&self, request: &Authorization) -> Result<(), Denial> {
        if request.client.client_id != self.client_id {
            return Err(Denial::DeadCode);
        }
        if request.code_challenge != self.challenge {
            return Err(Denial::WrongVerifier);
        }
        match &self.redirect_uri {
            Some(uri) if uri != request.redirect_uri.as_str() => Err(Denial::WrongRedirectUri),
            _ => Ok(()),
        }
    }
}

pub async fn redeem(cx: &Context, tx: &Tx, presented: Presented) -> store::Result<Outcome> {
    let Some(request @ Authorization { connection_id: Some(id), .. }) = tx.lock_code(presented.code).await? else {
        return Ok(Err(Denial::DeadCode));
    };
    if let Err(denial) = presented.proves(&request) {
        return Ok(Err(denial));
    }
    let now = cx.now();
    // RFC 6749 §4.1.2: a code that comes twice has leaked, and we cannot tell which use was the thief's.
    if request.code_spent_at.is_some() {
        tx.end_connections(&Selection::One(id), now).await?;
        return Ok(Err(Denial::CodeReplayed));
    }
    let Some(connection) = tx.connection(id).await?.filter(|connection| connection.serves(&cx.settings.resource, now))
    else {
        return Ok(Err(Denial::DeadCode));
    };
    tx.spend_code(request.id, now).await?;
    issue::first(cx, tx, &connection, now).await.map(Ok)
}
