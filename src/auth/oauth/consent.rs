//! The user's decision on an authorization request.
//!
//! Back and a second tab make several decisions on one request. Until the client collects a token or is told of a
//! denial, the latest stands and voids the earlier, so nobody is granted more than the form that they last sent.

use std::time::Duration;

use url::Url;

use super::OAuth;
use super::authorize::Declined;
use crate::auth::credentials::Identity;
use crate::domain::{Id, MINUTE, Time};
use crate::secrets::{Digest, Purpose};
use crate::store::{self, Authorization, Choices, Decision, HubidLogin, Tx};

const CODE_LIFETIME: Duration = MINUTE.saturating_mul(5);

/// Why a decision or a sign-in cannot count.
#[derive(Clone, Copy, Debug)]
pub enum Closed {
    Expired,
    Denied,
    Collected,
    /// It was begun under a decision that has since been changed.
    Superseded,
}

pub type Decided<T> = store::Result<Result<T, Closed>>;

pub fn check_open(request: &Authorization, now: Time) -> Result<(), Closed> {
    if request.code_spent_at.is_some() {
        Err(Closed::Collected)
    } else if request.decision == Some(Decision::Deny) {
        Err(Closed::Denied)
    } else if now >= request.expires_at {
        Err(Closed::Expired)
    } else {
        Ok(())
    }
}

/// Whether a sign-in that was begun at `revision` can still finish the request.
pub fn check_current(request: &Authorization, revision: i64, now: Time) -> Result<(), Closed> {
    check_open(request, now)?;
    if request.revision == revision { Ok(()) } else { Err(Closed::Superseded) }
}

impl OAuth {
    /// Stores a request. A browser that brings the same one again gets the first, with whatever was decided.
    pub async fn open_request(&self, request: Authorization) -> store::Result<Authorization> {
        let fingerprint = Digest::of(
            serde_json::json!([
                request.browser.to_string(),
                request.client.client_id,
                request.redirect_uri.as_str(),
                request.state,
                request.code_challenge,
                request.offered,
            ])
            .to_string(),
        );
        self.cx.store.write(move |tx| async move { tx.open_authorization(&request, fingerprint).await }).await
    }

    /// Gives the URL that tells the client.
    pub async fn deny(&self, id: Id) -> Decided<Url> {
        let request = self.decide(id, Decision::Deny, Choices::default()).await?;
        Ok(request.map(|request| self.declined_url(&request, Declined::ByUser)))
    }

    /// Gives the trip to HubID that will say which member it is.
    pub async fn allow_as_member(&self, id: Id, choices: Choices) -> Decided<HubidLogin> {
        Ok(self.decide(id, Decision::Member, choices).await?.map(|request| HubidLogin {
            browser: request.browser,
            authorization_id: Some(request.id),
            revision: request.revision,
            return_to: None,
            expires_at: request.expires_at,
        }))
    }

    /// Gives the URL that takes the code to the client.
    pub async fn allow_as_agent(&self, id: Id, choices: Choices, agent: Identity) -> Decided<Url> {
        match self.decide(id, Decision::Agent, choices).await? {
            Ok(request) => self.finish(&request, Ok(agent), self.cx.now()).await,
            Err(closed) => Ok(Err(closed)),
        }
    }

    /// Makes the connection for a sign-in that reached us at `arrived_at`, and gives the URL that takes its code, or
    /// its failure, to the client.
    ///
    /// The code is derived from what was decided and by whom. So a double click gives the same one twice, and a code
    /// never comes to stand for other choices or another person.
    pub async fn finish(
        &self,
        request: &Authorization,
        who: Result<Identity, Declined>,
        arrived_at: Time,
    ) -> Decided<Url> {
        let cx = &self.cx;
        let Authorization { id, browser, revision, choices, .. } = *request;
        let (url, connection) = match who {
            Ok(who) => {
                let parts = [id.to_string(), browser.to_string(), revision.to_string(), who.owner.to_string()];
                let code = cx.digests.derive(Purpose::Code, &parts.each_ref().map(String::as_str));
                let (grant, sealed) = who.grant(cx, request.client.clone(), choices, CODE_LIFETIME);
                (self.code_url(request, &code), Some((code.digest(), grant, sealed)))
            }
            Err(why) => (self.declined_url(request, why), None),
        };
        let finished = cx.store.write(move |tx| async move {
            let Some(request) = tx.lock_authorization(id).await? else { return Ok(Err(Closed::Expired)) };
            let current = check_current(&request, revision, arrived_at);
            // The browser has left this sign-in for a later one.
            let is_overtaken = request.signed_in_at > Some(arrived_at);
            if current.is_ok() && !is_overtaken {
                if let Some((_, grant, sealed)) = &connection {
                    tx.add_connection(grant, sealed).await?;
                }
                tx.replace_code(&request, connection.map(|(code, grant, _)| (code, grant.id)), arrived_at).await?;
            }
            Ok(current)
        });
        Ok(finished.await?.map(|()| url))
    }

    async fn decide(&self, id: Id, decision: Decision, choices: Choices) -> Decided<Authorization> {
        let now = self.cx.now();
        self.cx.store.write(move |tx| async move { decide(&tx, id, decision, choices, now).await }).await
    }
}

async fn decide(tx: &Tx, id: Id, decision: Decision, choices: Choices, now: Time) -> Decided<Authorization> {
    let Some(request) = tx.lock_authorization(id).await? else { return Ok(Err(Closed::Expired)) };
    let is_repeat = request.decision == Some(decision) && request.choices == choices;
    match check_open(&request, now) {
        Ok(()) | Err(Closed::Denied) if is_repeat => Ok(Ok(request)),
        Ok(()) => tx.revise_decision(&request, decision, choices).await.map(Ok),
        Err(closed) => Ok(Err(closed)),
    }
}
