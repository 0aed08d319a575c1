//! Getting, proving and renewing a JWT, and what Mandala says of an agent.

use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde::de::MapAccess;
use serde::de::value::MapAccessDeserializer;
use serde_json::{Value, json};

use super::client::{Client, Jwt};
use super::request::{Auth, Request};
use crate::domain::{AgentReport, HubId, Scope, Scopes};
use crate::secrets::Secret;
use crate::upstream::lenient::present;
use crate::upstream::target::Target;
use crate::upstream::{Cause, Failure, Lenient, Reading};

/// The scopes that Hub Culture grants to each agent, by its names for them. Our others are left to consent.
const MANDALA_SCOPES: [(&str, Scope); 6] = [
    ("identity:read", Scope::ProfileRead),
    ("hub:read", Scope::HubsRead),
    ("ven:read", Scope::VenRead),
    ("ven:send", Scope::VenSend),
    ("ven:request", Scope::VenRequest),
    ("messages:send", Scope::MessagesSend),
];

shape! {
    pub struct Issued {
        token: String,
        user_id: HubId,
    }
}

shape! {
    pub struct Account {
        id: HubId,
        name: String,
        profile: AgentMarks,
    }
}

shape! {
    pub struct AgentMarks {
        profile_type: String,
        parent_user_id: HubId,
    }
}

/// Whose JWT it is.
pub struct SignedIn {
    pub hubid: HubId,
    pub name: Option<String>,
    /// An agent that nobody has claimed may not be marked.
    pub is_agent: bool,
}

/// The caller's own standing at Mandala.
pub fn agent() -> Request<AgentReport> {
    Request::get("/mandala/v1/me").with(Auth::BothKeys)
}

/// Here `[]` and `null` are answers, of no scopes and of no owner, and differ from a field that is missing.
impl Lenient for AgentReport {
    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Fields {
            name: Reading<String>,
            scopes: Value,
            #[serde(deserialize_with = "present")]
            owner_hubid: Option<Reading<HubId>>,
        }
        let fields = Fields::deserialize(MapAccessDeserializer::new(object))?;
        let owner_hubid = match fields.owner_hubid {
            Some(Reading::Found(owner @ 1..)) => Some(Some(owner)),
            Some(Reading::Found(_) | Reading::Empty) => Some(None),
            Some(Reading::Unusable) | None => None,
        };
        let scopes = fields.scopes.as_array().map(|granted| scopes_left_by(granted));
        Ok(Reading::Found(Self { name: fields.name.found(), scopes, owner_hubid }))
    }
}

fn scopes_left_by(granted: &[Value]) -> Scopes {
    let denied = MANDALA_SCOPES.into_iter().filter(|(name, _)| !granted.iter().any(|granted| granted == name));
    denied.fold(Scopes::all(), |left, (_, scope)| left.without(scope))
}

impl Client {
    /// Where a member's browser signs in. HubID does not encode `state` on the way back, so it must be URL-safe.
    pub fn sign_in_url(&self, callback: &str, state: &Secret, site_name: &str) -> Option<String> {
        let target = Target::new("/oauth/authorization?response_type=token")
            .query("client_id", Some(&self.client_id))
            .query("redirect_uri", Some(callback))
            .query("state", Some(state.expose()))
            .query("sitename", Some(site_name));
        self.base.url(&target).ok().map(String::from)
    }

    /// Whose JWT this is. We cannot verify one ourselves, so only HubID's word counts.
    pub async fn identify(&self, jwt: &Jwt) -> Result<SignedIn, Failure> {
        self.fetch(&Request::get("/user"), Some(jwt), |account: Account| {
            let marks = account.profile.unwrap_or_default();
            let is_bot = marks.profile_type.is_some_and(|kind| kind.eq_ignore_ascii_case("bot"));
            let has_owner = marks.parent_user_id.is_some_and(|owner| owner > 0);
            Some(SignedIn { hubid: account.id?, name: account.name, is_agent: is_bot || has_owner })
        })
        .await
    }

    /// May void the old JWT, so it must never be repeated blindly.
    pub async fn renew(&self, old: &Jwt, timeout: Duration) -> Result<Jwt, Failure> {
        let request = Request::to(Method::PUT, Target::new("/token")).with(Auth::Renewal).timeout(timeout);
        self.fetch(&request, Some(old), |issued: Issued| Jwt::new(&issued.token?.into())).await
    }

    pub async fn exchange_agent_key(&self, key: &Secret) -> Result<(HubId, Jwt), Failure> {
        let request = Request::with_body(Method::POST, "/mandala/key/token", &json!({ "key": key.expose() }));
        let read = |issued: Issued| Some((issued.user_id?, Jwt::new(&issued.token?.into())?));
        self.fetch(&request.with(Auth::AgentKey), None, read).await
    }

    /// Asks with our key and no JWT. HubID then objects to the one or the other.
    pub async fn probe(&self) -> Result<(), Cause> {
        match self.send(&Request::<()>::get("/markets"), None).await.map_err(|failure| failure.cause) {
            Ok(_) | Err(Cause::JwtRefused { .. } | Cause::Refused { .. } | Cause::RateLimited { .. }) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    async fn fetch<T: Lenient, U>(
        &self,
        request: &Request<T>,
        jwt: Option<&Jwt>,
        read: impl FnOnce(T) -> Option<U>,
    ) -> Result<U, Failure> {
        self.send(request, jwt).await?.data.found().and_then(read).ok_or_else(|| self.unexpected_shape(false))
    }
}
