//! Profiles and friends.

use serde_json::Value;

use crate::sandbox::access::Access::Member;
use crate::sandbox::call::Call;
use crate::sandbox::delivery::Recipient;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply, numeric_check};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /user", Member, me),
    ("GET /user/{id}", Member, one),
    ("GET /users/search", Member, search),
    ("PUT /user/status-message", Member, set_status),
    ("GET /friends", Member, friends),
    ("POST /friends", Member, ask),
    ("GET /v2/friends/requests", Member, incoming),
    ("GET /v2/friends/pending", Member, outgoing),
    ("PUT /friend/request/{id}", Member, accept),
    ("DELETE /friend/request/{id}", Member, close_request),
];

const MAX_MATCHES: usize = 20;

fn me(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::success(network.person(call.me(), call.me())))
}

fn one(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::success(network.person(network.account(call.id())?.id, call.me())))
}

fn search(network: &mut Network, call: &Call) -> Outcome {
    let wanted = call.query("search").ok_or_else(|| Reply::malformed("search", "is required"))?;
    let by_email = network.owner_of(wanted);
    let found = network.accounts.values().filter(|it| by_email == Some(it.id) || call.admits("search", &it.name()));
    let shown = found.take(MAX_MATCHES).map(|account| {
        let mut person = network.person(account.id, call.me());
        // Elsewhere an address is marked as private. This one the caller has typed.
        if by_email == Some(account.id) {
            person["email"] = account.email().into();
        }
        person
    });
    network.list(call, shown)
}

fn set_status(network: &mut Network, call: &Call) -> Outcome {
    let message = call.text("message")?;
    network.update(call.me(), |me| me.status = Some((message.into(), call.now)));
    network.deliver(call, Recipient::Public, &[message], 0);
    Ok(Reply::success(Value::Null))
}

fn friends(network: &mut Network, call: &Call) -> Outcome {
    let friends = network.account(call.me())?.friends.iter().filter_map(|id| network.accounts.get(id));
    let found: Vec<_> = friends.filter(|it| call.admits("name", &it.name())).collect();
    network.page(call, found, |it| network.person(it.id, call.me()))
}

fn incoming(network: &mut Network, call: &Call) -> Outcome {
    requests(network, call, network.account(call.me())?.asked_by.iter().collect())
}

fn outgoing(network: &mut Network, call: &Call) -> Outcome {
    let asked = network.accounts.iter().filter_map(|(id, other)| Some((id, other.asked_by.get(&call.me())?)));
    requests(network, call, asked.collect())
}

fn requests(network: &Network, call: &Call, others: Vec<(&u64, &String)>) -> Outcome {
    network.page(call, others, |(&id, message)| {
        let mut request = network.person(id, call.me());
        request["message"] = numeric_check(message);
        request
    })
}

fn ask(network: &mut Network, call: &Call) -> Outcome {
    let me = call.me();
    let message = call.text("message")?;
    let id = match call.field("id").as_u64() {
        Some(id) => Some(id),
        None => network.owner_of(call.text("email")?),
    };
    let Some(id) = id else {
        // An address that nobody has gets an invitation.
        network.deliver(call, Recipient::Address(call.text("email")?.into()), &[message], 0);
        return Ok(Reply::done());
    };
    let other = network.account(id)?;
    if id == me || other.friends.contains(&me) || other.asked_by.contains_key(&me) {
        return Err(Reply::error(400, "You are already friends, or have already asked").under(200));
    }
    network.update(id, |other| drop(other.asked_by.insert(me, message.into())));
    network.alert(id, me, "friend_request", message, call.now);
    network.deliver(call, Recipient::Person(id), &[message], 0);
    Ok(Reply::done())
}

fn accept(network: &mut Network, call: &Call) -> Outcome {
    let reply = close_request(network, call)?;
    network.befriend(call.me(), call.id());
    network.deliver(call, Recipient::Person(call.id()), &[], 0);
    Ok(reply)
}

fn close_request(network: &mut Network, call: &Call) -> Outcome {
    let request = network.accounts.get_mut(&call.me()).and_then(|me| me.asked_by.remove(&call.id()));
    request.map(|_| Reply::done()).ok_or_else(Reply::not_found)
}
