//! The two ways to sign in, and the connection that either can start.

use std::time::Duration;

use super::agents;
use crate::auth::credential::Credential;
use crate::context::Context;
use crate::domain::{Id, Principal, PrincipalKind, Time};
use crate::secrets::{Digest, Purpose, Sealed, Secret};
use crate::store::{Choices, ClientLabel, Grant, StoreError};
use crate::upstream::hubid::Jwt;
use crate::upstream::hubid::signin::SignedIn;
use crate::upstream::{Cause, Failure};

/// Someone whom HubID has just vouched for.
#[derive(Clone, Debug)]
pub struct Identity {
    pub principal: Principal,
    /// Whose connections and sends the pages show: a member's, or those made with one agent key.
    pub owner: Digest,
    pub name: Option<String>,
    pub credential: Credential,
}

#[derive(Debug, thiserror::Error)]
pub enum SignInError {
    #[error("HubID did not accept the credential")]
    Refused,
    #[error("this HubID is an agent, and must sign in with its key")]
    AgentAsMember,
    #[error("HubID could not be asked: {0}")]
    Outage(Cause),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<Failure> for SignInError {
    fn from(failure: Failure) -> Self {
        if failure.is_verdict_on_credential() {
            return Self::Refused;
        }
        // A proxy's refusal is nobody's fault that the person signing in could mend.
        tracing::warn!(cause = %failure.cause, "a sign-in could not be checked with HubID");
        Self::Outage(failure.cause)
    }
}

impl Identity {
    pub async fn of_member(cx: &Context, jwt: &Secret) -> Result<Self, SignInError> {
        let jwt = Jwt::new(jwt).ok_or(SignInError::Refused)?;
        let SignedIn { hubid, name, is_agent } = cx.upstream.hubid.identify(&jwt).await?;
        // As a member, an agent would send Ven outside its owner's policy. HubID does not mark them all.
        if is_agent || cx.store.agent(hubid).await?.is_some() {
            return Err(SignInError::AgentAsMember);
        }
        Ok(Self {
            principal: Principal { kind: PrincipalKind::Member, hubid },
            owner: cx.digests.digest(Purpose::Owner, &["member", &hubid.to_string()]),
            name: name.map(|name| name.replace(char::is_control, " ")),
            credential: Credential::new(jwt, None, cx.now()),
        })
    }

    /// A pasted key may have spaces, a newline or a byte-order mark around it.
    pub async fn of_agent(cx: &Context, pasted: &Secret) -> Result<Self, SignInError> {
        let key = Secret::from(pasted.expose().trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        let (hubid, jwt) = cx.upstream.hubid.exchange_agent_key(&key).await?;
        if !agents::read_after_exchange(cx, hubid, &jwt).await?.is_read() {
            return Err(SignInError::Outage(Cause::Broken("Mandala did not give the agent's scopes and owner".into())));
        }
        Ok(Self {
            principal: Principal { kind: PrincipalKind::Agent, hubid },
            owner: cx.digests.digest(Purpose::Owner, &["agent", key.expose()]),
            name: None,
            credential: Credential::new(jwt, Some(key), cx.now()),
        })
    }

    /// A new connection, whose client has `time_to_collect` its first token. Its latest end is fixed now.
    pub fn grant(
        &self,
        cx: &Context,
        client: ClientLabel,
        choices: Choices,
        time_to_collect: Duration,
    ) -> (Grant, Sealed) {
        let id = Id::generate();
        let now = cx.now();
        let lifetimes = &cx.settings.lifetimes;
        let longest = lifetimes.any_grant.into_iter().chain(self.principal.is_agent().then_some(lifetimes.agent_grant));
        let grant = Grant {
            id,
            principal: self.principal,
            owner: self.owner,
            client,
            audience: cx.settings.resource.clone(),
            choices,
            idle_expires_at: now + time_to_collect,
            absolute_expires_at: longest.min().map_or(Time::NEVER, |longest| now + longest),
        };
        (grant, self.credential.seal(&cx.settings.keyring, &id.to_string()))
    }
}
