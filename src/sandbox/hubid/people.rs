//! Profiles and friends.

use serde_json::Value;

use crate::sandbox::call::Call;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply, numeric_check};

const MAX_MATCHES: usize = 20;

pub fn me(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::success(network.person(call.me(), call.me())))
}

pub fn one(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::success(network.person(network.account(call.id())?.id, call.me())))
}

pub fn search(network: &mut Network, call: &Call) -> Outcome {
    let wanted = call.query("search").ok_or_else(|| Reply::malformed("search", "is required"))?;
    let by_email = network.owner_of(wanted);
    let found = network.accounts.values().filter(|it| by_email == Some(it.id) || call.admits("search", &it.name()));
    network.list(call, found.take(MAX_MATCHES).map(|it| network.person(it.id, call.me())))
}

pub fn set_status(network: &mut Network, call: &Call) -> Outcome {
    let message = call.text("message")?;
    network.update(call.me(), |me| me.status = Some((message.into(), call.now)));
    Ok(Reply::success(Value::Null))
}

pub fn friends(network: &mut Network, call: &Call) -> Outcome {
    let friends = network.account(call.me())?.friends.iter().filter_map(|id| network.accounts.get(id));
    let found: Vec<_> = friends.filter(|it| call.admits("name", &it.name())).collect();
    network.page(call, found, |it| network.person(it.id, call.me()))
}

pub fn incoming(network: &mut Network, call: &Call) -> Outcome {
    requests(network, call, network.account(call.me())?.asked_by.iter().collect())
}

pub fn outgoing(network: &mut Network, call: &Call) -> Outcome {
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

pub fn ask(network: &mut Network, call: &Call) -> Outcome {
    let (me, message) = (call.me(), call.text("message")?);
    let id = match call.field("id").as_u64() {
        Some(id) => Some(id),
        None => network.owner_of(call.text("email")?),
    };
    // An address that nobody has would get an invitation.
    let Some(id) = id else { return Ok(Reply::done()) };
    let other = network.account(id)?;
    if id == me || other.friends.contains(&me) || other.asked_by.contains_key(&me) {
        return Err(Reply::error(400, "You are already friends, or have already asked").under(200));
    }
    network.update(id, |other| drop(other.asked_by.insert(me, message.into())));
    network.alert(id, me, "friend_request", message, call.now);
    Ok(Reply::done())
}

pub fn accept(network: &mut Network, call: &Call) -> Outcome {
    close_request(network, call).inspect(|_| network.befriend(call.me(), call.id()))
}

pub fn close_request(network: &mut Network, call: &Call) -> Outcome {
    let request = network.accounts.get_mut(&call.me()).and_then(|me| me.asked_by.remove(&call.id()));
    request.map(|_| Reply::done()).ok_or_else(Reply::not_found)
}
