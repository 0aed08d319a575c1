//! The credentials that each kind of route asks for.

use sha2::{Digest, Sha256};

use super::call::Call;
use super::network::Network;
use super::replies::Reply;
use super::{jwt, keys};

const CLOCK_TOLERANCE_SECONDS: u64 = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Nothing.
    Open,
    /// HubID's `Public-Key` alone.
    Public,
    /// HubID's `Private-Key` and a live JWT.
    Member,
    /// Both of HubID's keys and a live JWT.
    BothKeys,
    /// HubID's `Public-Key` and a JWT that may have expired.
    Renewal,
    /// An agent key in the body.
    AgentKey,
    /// An agent's JWT and an `Idempotency-Key`.
    Mandala,
    /// The payments signature.
    Signed,
    /// Zeke's system token.
    System,
}

impl Access {
    /// Whom the request claims to act for.
    pub fn caller(self, network: &Network, call: &Call) -> Option<u64> {
        let subject = |token| jwt::verify(token).map(|claims| claims.sub);
        match self {
            Self::Open | Self::Public => None,
            Self::Member | Self::BothKeys | Self::Renewal | Self::Mandala => subject(call.bearer()?),
            Self::AgentKey => {
                let key = call.field("key").as_str()?;
                network.accounts.values().find(|it| it.agent_key.as_deref() == Some(key)).map(|it| it.id)
            }
            Self::Signed => call.header("x-pay-user")?.parse().ok(),
            Self::System => subject(call.field("data")["hub_auth"].as_str()?),
        }
    }

    pub fn check(self, network: &Network, call: &Call) -> Result<(), Reply> {
        match self {
            Self::Open | Self::AgentKey => Ok(()),
            Self::Public | Self::Renewal => app_key(call, "public", keys::PUBLIC),
            Self::Member => app_key(call, "private", keys::PRIVATE).and_then(|()| live_jwt(network, call)),
            Self::BothKeys => Self::Public.check(network, call).and_then(|()| Self::Member.check(network, call)),
            Self::Mandala => live_jwt(network, call).and_then(|()| mandala(network, call)),
            Self::Signed => signature(call),
            Self::System if call.bearer() == Some(keys::ZEKE) => Ok(()),
            Self::System => Err(Reply::bare_error(401, "Invalid system token").blaming("wrong system token")),
        }
    }

    /// A mistake that the service would not refuse, such as a credential sent where it does not belong.
    pub fn tolerated_mistake(self, call: &Call) -> Option<String> {
        let expected: &[&str] = match self {
            Self::Open | Self::AgentKey | Self::Signed => &[],
            Self::Public => &["public-key"],
            Self::Member => &["private-key", "authorization"],
            Self::BothKeys => &["private-key", "public-key", "authorization"],
            Self::Renewal => &["public-key", "authorization"],
            Self::Mandala | Self::System => &["authorization"],
        };
        let mut credentials = ["private-key", "public-key", "authorization"].into_iter();
        if let Some(stray) = credentials.find(|name| call.header(name).is_some() && !expected.contains(name)) {
            return Some(format!("the {stray} header does not belong here"));
        }
        let needs_accept = !matches!(self, Self::Open | Self::Signed | Self::System);
        let needs_type = self == Self::Signed || !call.request.body.is_empty();
        [("accept", needs_accept), ("content-type", needs_type)]
            .into_iter()
            .find(|&(name, needed)| needed && !call.header(name).is_some_and(|it| it.contains("application/json")))
            .map(|(name, _)| format!("the {name} header must be application/json"))
    }
}

fn app_key(call: &Call, kind: &str, key: &str) -> Result<(), Reply> {
    if call.header(&format!("{kind}-key")) == Some(key) {
        return Ok(());
    }
    Err(Reply::error(401, &format!("Wrong {kind} api key")).blaming(format!("wrong or missing {kind} key")))
}

fn live_jwt(network: &Network, call: &Call) -> Result<(), Reply> {
    let token = call.bearer().ok_or_else(|| Reply::bare_error(400, "token_not_provided"))?;
    network.signed_in(token, call.now).map(drop)
}

fn mandala(network: &Network, call: &Call) -> Result<(), Reply> {
    if network.account(call.me())?.agent.is_none() {
        return Err(Reply::mandala_error(403, "forbidden", "Agents only").blaming("a member's JWT at Mandala"));
    }
    match call.header("idempotency-key") {
        Some(key) if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(()),
        _ => Err(Reply::malformed("Idempotency-Key", "is required, in visible ASCII")),
    }
}

fn signature(call: &Call) -> Result<(), Reply> {
    let [timestamp, user, role, signature] =
        ["x-pay-timestamp", "x-pay-user", "x-pay-role", "x-pay-signature"].map(|name| call.header(name).unwrap_or(""));
    let body = hex::encode(Sha256::digest(&call.request.body));
    let signed = [timestamp, &call.request.method, &call.target, user, role, &body].join("\n");
    let recent = |sent: i64| sent.abs_diff(call.now.seconds()) <= CLOCK_TOLERANCE_SECONDS;
    let (status, problem) = if signature != hex::encode(keys::sign(keys::PAYMENTS, &signed)) {
        (401, "bad signature")
    } else if !timestamp.parse().is_ok_and(recent) {
        (401, "stale timestamp")
    } else if role != "buyer" || call.request.caller.is_none() {
        (403, "the caller must be a HubID in the role buyer")
    } else {
        return Ok(());
    };
    Err(Reply::bare_error(status, problem).blaming(problem))
}
