//! An authorization request: checking it, and the URLs that take its answer to the client.

use std::net::IpAddr;
use std::time::Duration;

use url::Url;

use super::OAuth;
use super::documents::{DocumentError, DocumentUrl};
use super::error::{Code, OAuthError};
use super::metadata::check_resource;
use super::register::is_allowed;
use crate::config::Settings;
use crate::domain::{Id, MINUTE, RedirectUri, Scopes, is_loopback};
use crate::http::request::{ParamError, Params};
use crate::secrets::{Digest, Secret};
use crate::store::{Authorization, Choices, Client, ClientLabel, ClientOrigin, StoreError};

/// What every client with a loopback redirect is called, since any program can have one.
pub const LOCAL_APP: &str = "An app on your computer";
const REQUEST_LIFETIME: Duration = MINUTE.saturating_mul(15);
const MAX_STATE_BYTES: usize = 8192;
const RESPONSE_PARAMETERS: [&str; 6] = ["code", "state", "iss", "error", "error_description", "error_uri"];

#[derive(Debug, thiserror::Error)]
pub enum AuthorizeError {
    /// Until the redirect URI is known to be the client's, an error is shown and never sent (RFC 6749 §4.1.2.1).
    #[error("{0}")]
    Unsendable(String),
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error("the client is told")]
    Redirect(Url),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<ParamError> for AuthorizeError {
    fn from(error: ParamError) -> Self {
        Self::Unsendable(error.to_string())
    }
}

/// Why a request that was in order gave no code.
#[derive(Clone, Copy)]
pub enum Declined {
    ByUser,
    ByHubid,
    AgentAsMember,
    Outage,
}

/// Those asked for that we have, or the defaults if that leaves none.
pub fn offered_scopes(settings: &Settings, asked: Option<&str>) -> Scopes {
    let known = Scopes::named_in(asked.unwrap_or_default()) & settings.enabled_scopes;
    if known.is_empty() { settings.default_scopes } else { known }
}

impl OAuth {
    /// Gives the request to put to the user, bound to `browser`. Nothing is stored yet.
    pub async fn check_request(
        &self,
        query: &Params,
        browser: Digest,
        address: IpAddr,
    ) -> Result<Authorization, AuthorizeError> {
        let settings = &self.cx.settings;
        let client = self.client(query.required("client_id")?, address).await?;
        let redirect_uri = redirect_uri(settings, &client, query.optional("redirect_uri")?)?;
        let state = query.all("state").next().filter(|state| state.len() <= MAX_STATE_BYTES);
        let (code_challenge, offered) = check_parameters(settings, query)
            .map_err(|error| AuthorizeError::Redirect(self.error_url(&redirect_uri, state, &error)))?;
        Ok(Authorization {
            id: Id::generate(),
            browser,
            client: label(settings, client, &redirect_uri),
            redirect_uri,
            state: state.map(String::from),
            code_challenge,
            offered,
            decision: None,
            choices: Choices::default(),
            revision: 0,
            signed_in_at: None,
            connection_id: None,
            code_spent_at: None,
            expires_at: self.cx.now() + REQUEST_LIFETIME,
        })
    }

    async fn client(&self, id: &str, address: IpAddr) -> Result<Client, AuthorizeError> {
        if id.starts_with("https://") && self.cx.settings.features.client_metadata {
            return Ok(self.documents.get(&DocumentUrl::parse(id)?, address).await?.client.clone());
        }
        let unknown =
            || AuthorizeError::Unsendable("client_id is not known here, so the app must register again".into());
        self.cx.store.client(id).await?.ok_or_else(unknown)
    }

    pub(super) fn code_url(&self, request: &Authorization, code: &Secret) -> Url {
        self.response_url(&request.redirect_uri, request.state.as_deref(), &[("code", code.expose())])
    }

    pub(super) fn declined_url(&self, request: &Authorization, why: Declined) -> Url {
        let (code, description) = match why {
            Declined::ByUser => (Code::AccessDenied, "the user denied the request"),
            Declined::ByHubid => (Code::AccessDenied, "the sign-in at HubID was cancelled or refused"),
            Declined::AgentAsMember => {
                (Code::AccessDenied, "this HubID is an agent, and must connect with its agent key")
            }
            Declined::Outage => (Code::TemporarilyUnavailable, "HubID is not answering: try again"),
        };
        self.error_url(&request.redirect_uri, request.state.as_deref(), &OAuthError::new(code, description))
    }

    fn error_url(&self, uri: &RedirectUri, state: Option<&str>, error: &OAuthError) -> Url {
        tracing::debug!(
            error = <&str>::from(error.code),
            reason = error.description,
            "refused an authorization request"
        );
        self.cx.metrics.oauth_refusal(error.code.into());
        self.response_url(uri, state, &[("error", error.code.into()), ("error_description", &error.description)])
    }

    /// Keeps the URI's own query, less anything that could pass for part of our answer. `iss` is RFC 9207's.
    fn response_url(&self, uri: &RedirectUri, state: Option<&str>, answer: &[(&str, &str)]) -> Url {
        let is_own = |pair: &&str| {
            url::form_urlencoded::parse(pair.as_bytes())
                .next()
                .is_some_and(|(name, _)| !RESPONSE_PARAMETERS.contains(&&*name))
        };
        let own: Vec<_> = uri.url().query().unwrap_or_default().split('&').filter(is_own).collect();
        let mut url = uri.url().clone();
        url.set_query(Some(&own.join("&")));
        url.query_pairs_mut()
            .extend_pairs(answer)
            .extend_pairs(state.map(|state| ("state", state)))
            .append_pair("iss", &self.cx.settings.issuer);
        url
    }
}

fn redirect_uri(settings: &Settings, client: &Client, asked: Option<&str>) -> Result<RedirectUri, AuthorizeError> {
    let refuse = |why: &str| AuthorizeError::Unsendable(format!("redirect_uri {why}"));
    let registered = &client.redirect_uris.0;
    let uri = match (asked, &registered[..]) {
        (Some(asked), _) => asked.parse().map_err(|rule| refuse(&format!("{rule}")))?,
        (None, [only]) => only.clone(),
        (None, _) => return Err(refuse("is required, since the client does not have exactly one")),
    };
    // Asked again each time, so that taking a URI off the list stops the clients that registered it.
    let allowed = |own: &RedirectUri| client.origin == ClientOrigin::Operator || settings.allows_redirect(own);
    match registered.iter().filter(|own| own.admits(&uri)).any(allowed) {
        true => Ok(uri),
        false if client.origin != ClientOrigin::Operator && !is_allowed(settings, &uri) => {
            Err(refuse("is not allowed here: the operator can add it to ALLOWED_REDIRECT_URIS"))
        }
        false => Err(refuse("is not one that this client registered")),
    }
}

fn check_parameters(settings: &Settings, query: &Params) -> Result<(String, Scopes), OAuthError> {
    let invalid = |why| Err(OAuthError::new(Code::InvalidRequest, why));
    if query.required("response_type")? != "code" {
        return Err(OAuthError::new(Code::UnsupportedResponseType, "response_type must be code"));
    }
    if query.optional("state")?.is_some_and(|state| state.len() > MAX_STATE_BYTES) {
        return invalid("state must be at most 8192 bytes");
    }
    let challenge = query.required("code_challenge")?;
    let is_sha256 =
        challenge.len() == 43 && challenge.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-' || c == b'_');
    if !is_sha256 || query.optional("code_challenge_method")? != Some("S256") {
        return invalid(
            "PKCE is required: code_challenge_method must be S256, with a code_challenge of 43 base64url characters",
        );
    }
    check_resource(settings, query)?;
    Ok((challenge.into(), offered_scopes(settings, query.optional("scope")?)))
}

/// A client's own name proves nothing. The host that the code goes to does.
fn label(settings: &Settings, client: Client, uri: &RedirectUri) -> ClientLabel {
    let (vouched, client_claim) = match client.origin {
        ClientOrigin::Operator => (client.name, None),
        ClientOrigin::SelfRegistered | ClientOrigin::Document => (None, client.name),
    };
    let by_host = || if is_loopback(uri.url()) { LOCAL_APP.into() } else { uri.host().into() };
    let client_name = vouched.or_else(|| settings.client_names.get(uri.host()).cloned()).unwrap_or_else(by_host);
    ClientLabel { client_id: client.id, client_name, client_claim }
}
