//! Hubs with their walls and news, pavilions, and the public feeds.

use serde_json::{Value, json};

use crate::sandbox::access::Access::{Member, Public};
use crate::sandbox::call::Call;
use crate::sandbox::delivery::Recipient;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply, numeric_check};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /user/hubs", Member, mine),
    ("GET /group/id/{id}", Member, by_id),
    ("GET /group/url/{slug}", Member, by_slug),
    ("GET /group/id/{id}/users", Member, members),
    ("GET /wall/group/{id}/list", Member, wall),
    ("POST /wall/group/{id}/add", Member, post),
    ("GET /articles/group/{id}/news", Member, news),
    ("GET /v2/pavilions/list", Member, pavilions),
    ("GET /pavilions/{id}", Member, pavilion),
    ("GET /zeke/{feed}/all", Public, feed),
];

fn mine(network: &mut Network, call: &Call) -> Outcome {
    network
        .list(call, network.hubs.values().filter(|hub| hub.members.contains(&call.me())).map(|hub| hub.about.clone()))
}

fn by_id(network: &mut Network, call: &Call) -> Outcome {
    network.show(call, network.hubs.get(&call.id()).ok_or_else(Reply::not_found)?.about.clone())
}

/// An unknown slug is a success with no data.
fn by_slug(network: &mut Network, call: &Call) -> Outcome {
    let hub = network.hubs.values().find(|hub| hub.about["url"] == call.segment);
    network.show(call, hub.map_or(json!([]), |hub| hub.about.clone()))
}

fn members(network: &mut Network, call: &Call) -> Outcome {
    network.page(call, &network.open_hub(call.id(), call.me())?.members, |&id| network.person(id, call.me()))
}

fn wall(network: &mut Network, call: &Call) -> Outcome {
    network.dated_page(call, &network.open_hub(call.id(), call.me())?.posts, Value::clone)
}

fn news(network: &mut Network, call: &Call) -> Outcome {
    network.dated_page(call, &network.open_hub(call.id(), call.me())?.articles, Value::clone)
}

fn post(network: &mut Network, call: &Call) -> Outcome {
    let text = call.text("message")?;
    let message = numeric_check(text);
    let post =
        json!({ "id": network.next_id(), "message": message, "user": call.me(), "timestamp": call.now.seconds() });
    network.joined_hub(call.id(), call.me())?.posts.push(post.clone());
    network.deliver(call, Recipient::Hub(call.id()), &[text], 0);
    network.show(call, post)
}

fn pavilions(network: &mut Network, call: &Call) -> Outcome {
    let admits = |filter, field: &Value| call.admits(filter, field.as_str().unwrap_or(""));
    let wanted = |it: &&Value| admits("title", &it["name"]) && admits("territory", &it["territory"]);
    network.page(call, network.pavilions.values().filter(wanted).collect::<Vec<_>>(), Value::clone)
}

fn pavilion(network: &mut Network, call: &Call) -> Outcome {
    network.show(call, network.pavilions.get(&call.id()).ok_or_else(Reply::not_found)?.clone())
}

fn feed(network: &mut Network, call: &Call) -> Outcome {
    let records: Vec<_> = match call.segment.as_str() {
        "events" => network.public_events().collect(),
        "news" => network.hubs.values().filter(|hub| !hub.private).flat_map(|hub| &hub.articles).collect(),
        "pavilions" => network.pavilions.values().collect(),
        "store-items" => network.store_items.iter().collect(),
        _ => return Err(Reply::not_found().blaming("no such feed")),
    };
    network.list(call, records.into_iter().cloned())
}
