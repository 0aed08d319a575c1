//! Hubs with their walls and news, pavilions, and the public feeds.

use serde_json::{Value, json};

use crate::sandbox::call::Call;
use crate::sandbox::network::{Hub, Network};
use crate::sandbox::replies::{Outcome, Reply, numeric_check};

impl Network {
    /// A hub that `reader` may look into.
    pub(super) fn open_hub(&self, id: u64, reader: u64) -> Result<&Hub, Reply> {
        let hub = self.hubs.get(&id).ok_or_else(Reply::not_found)?;
        if hub.private && !hub.members.contains(&reader) {
            return Err(Reply::error(403, "This hub is private"));
        }
        Ok(hub)
    }

    /// A hub that `writer` may add to.
    pub(super) fn joined_hub(&mut self, id: u64, writer: u64) -> Result<&mut Hub, Reply> {
        let hub = self.hubs.get_mut(&id).ok_or_else(Reply::not_found)?;
        if !hub.members.contains(&writer) {
            return Err(Reply::error(403, "You are not a member of this hub"));
        }
        Ok(hub)
    }
}

pub fn mine(network: &mut Network, call: &Call) -> Outcome {
    network
        .list(call, network.hubs.values().filter(|hub| hub.members.contains(&call.me())).map(|hub| hub.about.clone()))
}

pub fn by_id(network: &mut Network, call: &Call) -> Outcome {
    network.show(call, network.hubs.get(&call.id()).ok_or_else(Reply::not_found)?.about.clone())
}

/// An unknown slug is a success with no data.
pub fn by_slug(network: &mut Network, call: &Call) -> Outcome {
    let hub = network.hubs.values().find(|hub| hub.about["url"] == call.segment);
    network.show(call, hub.map_or(json!([]), |hub| hub.about.clone()))
}

pub fn members(network: &mut Network, call: &Call) -> Outcome {
    network.page(call, &network.open_hub(call.id(), call.me())?.members, |&id| network.person(id, call.me()))
}

pub fn wall(network: &mut Network, call: &Call) -> Outcome {
    network.page(call, network.open_hub(call.id(), call.me())?.posts.iter().rev(), Value::clone)
}

pub fn news(network: &mut Network, call: &Call) -> Outcome {
    network.page(call, network.open_hub(call.id(), call.me())?.articles.iter().rev(), Value::clone)
}

pub fn post(network: &mut Network, call: &Call) -> Outcome {
    let message = numeric_check(call.text("message")?);
    let post =
        json!({ "id": network.next_id(), "message": message, "user": call.me(), "timestamp": call.now.seconds() });
    network.joined_hub(call.id(), call.me())?.posts.push(post.clone());
    network.show(call, post)
}

pub fn pavilions(network: &mut Network, call: &Call) -> Outcome {
    let admits = |filter, field: &Value| call.admits(filter, field.as_str().unwrap_or(""));
    let wanted = |it: &&Value| admits("title", &it["name"]) && admits("territory", &it["territory"]);
    network.page(call, network.pavilions.values().filter(wanted).collect::<Vec<_>>(), Value::clone)
}

pub fn pavilion(network: &mut Network, call: &Call) -> Outcome {
    network.show(call, network.pavilions.get(&call.id()).ok_or_else(Reply::not_found)?.clone())
}

pub fn feed(network: &mut Network, call: &Call) -> Outcome {
    let records: Vec<_> = match call.segment.as_str() {
        "events" => network.events.values().rev().filter(|event| network.is_public(event)).collect(),
        "news" => network.hubs.values().filter(|hub| !hub.private).flat_map(|hub| &hub.articles).collect(),
        "pavilions" => network.pavilions.values().collect(),
        "store-items" => network.store_items.iter().collect(),
        _ => return Err(Reply::not_found().blaming("no such feed")),
    };
    network.list(call, records.into_iter().cloned())
}
