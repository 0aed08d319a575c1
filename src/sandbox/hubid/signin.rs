//! Signing in, for members and for agents, and renewal.

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::json;
use url::{Url, form_urlencoded};

use crate::sandbox::access::Access::{AgentKey, BothKeys, Open, Renewal};
use crate::sandbox::call::Call;
use crate::sandbox::keys;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply, amount_number, amount_text};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /oauth/authorization", Open, authorize),
    ("PUT /token", Renewal, renew),
    ("POST /mandala/key/token", AgentKey, exchange_key),
    ("GET /mandala/v1/me", BothKeys, agent),
];

fn authorize(network: &mut Network, call: &Call) -> Outcome {
    if call.query("client_id") != Some(keys::CLIENT_ID) || call.query("response_type") != Some("token") {
        return Err(Reply::malformed("client_id", "must be the app's, with response_type=token"));
    }
    let mut callback = (call.query("redirect_uri").and_then(|uri| Url::parse(uri).ok()))
        .filter(|uri| matches!(uri.scheme(), "http" | "https"))
        .ok_or_else(|| Reply::malformed("redirect_uri", "must be a web address"))?;
    let (name, value) = match call.query("member") {
        None => return page(network, call),
        Some("deny") => ("error", "access_denied".into()),
        // An agent has no link on the page, but its id works: HubID cannot tell the two kinds apart.
        Some(id) => {
            let id = network.account(id.parse().unwrap_or(0))?.id;
            ("access_token", network.jwts.sign_in(id, call.now))
        }
    };
    callback.query_pairs_mut().append_pair(name, &value).extend_pairs(call.query("state").map(|it| ("state", it)));
    Ok(Reply::html(302, String::new()).header("location", callback.as_str()).header("cache-control", "no-store"))
}

fn page(network: &Network, call: &Call) -> Outcome {
    let members = network.accounts.values().filter(|it| it.agent.is_none() && !it.is_in_crowd);
    let members: Vec<_> = members
        .map(|it| json!({ "id": it.id, "name": it.name(), "location": it.location, "ven": amount_text(it.balance) }))
        .collect();
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&call.request.query).finish();
    let context = json!({ "members": members, "query": query, "site": call.query("sitename") });
    // The name's extension turns on HTML escaping.
    let html = Environment::new().render_named_str("signin.html", include_str!("signin.html"), Serde(context));
    let html = html.map_err(|error| Reply::error(500, &error.to_string()))?;
    Ok(Reply::html(200, html)
        .header("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:"))
}

fn renew(network: &mut Network, call: &Call) -> Outcome {
    let old = call.bearer().ok_or_else(|| Reply::bare_error(400, "token_not_provided").blaming("no JWT to renew"))?;
    if network.account(call.me()).is_ok_and(|it| it.agent.is_some()) {
        return Err(Reply::error(403, "An agent exchanges its key").blaming("an agent's JWT cannot be renewed"));
    }
    Ok(Reply::success(json!({ "token": network.jwts.renew(old, call.now)? })))
}

fn exchange_key(network: &mut Network, call: &Call) -> Outcome {
    call.text("key")?;
    let email = network.account(call.me()).map_err(|_| Reply::error(401, "Invalid or revoked agent key"))?.email();
    let token = network.jwts.sign_in(call.me(), call.now);
    Ok(Reply::success(json!({ "token": token, "user_id": call.me().to_string(), "email": email })))
}

fn agent(network: &mut Network, call: &Call) -> Outcome {
    let account = network.account(call.me())?;
    let Some(agent) = &account.agent else {
        return Err(Reply::mandala_error(403, "forbidden", "Agents only").blaming("a member's JWT at Mandala"));
    };
    Ok(Reply::success(json!({
        "id": account.id, "type": "agent", "status": "active", "name": account.name(),
        "ven_balance": amount_number(account.balance), "scopes": agent.scopes, "owner_hubid": agent.owner,
    })))
}
