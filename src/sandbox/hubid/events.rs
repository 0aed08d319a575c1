//! Events.

use jiff::civil::DateTime;
use minijinja::HtmlEscape;
use serde_json::{Value, json};

use crate::sandbox::call::Call;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply};

impl Network {
    /// Whether someone who is not signed in may see an event.
    pub(in crate::sandbox) fn is_public(&self, event: &Value) -> bool {
        self.may_see(event, 0)
    }

    fn may_see(&self, event: &Value, reader: u64) -> bool {
        let hub = event["group"].as_u64().and_then(|id| self.open_hub(id, reader).ok());
        hub.is_some_and(|hub| event["private"] == 0 || hub.members.contains(&reader))
    }
}

pub fn list(network: &mut Network, call: &Call) -> Outcome {
    let hub = call.id();
    if hub != 0 {
        network.open_hub(hub, call.me())?;
    }
    let wanted = |event: &&Value| (hub == 0 || event["group"] == hub) && network.may_see(event, call.me());
    let mut events: Vec<_> = network.events.values().filter(wanted).collect();
    events.sort_by_key(|event| event["dates"]["start"]["dateTimeString"].as_str());
    match call.query("order") {
        Some("ASC") => {}
        Some("DESC") | None => events.reverse(),
        Some(_) => return Err(Reply::malformed("order", "must be ASC or DESC")),
    }
    network.page(call, events, Value::clone)
}

pub fn one(network: &mut Network, call: &Call) -> Outcome {
    let event = network.events.get(&call.id()).filter(|event| network.may_see(event, call.me()));
    network.show(call, event.ok_or_else(|| Reply::not_found().under(200))?.clone())
}

pub fn create(network: &mut Network, call: &Call) -> Outcome {
    let (title, description, address) = (call.text("title")?, call.text("description")?, call.text("address")?);
    let (start, end) = (moment(call, "startDate", "startTime")?, moment(call, "endDate", "endTime")?);
    if end < start {
        return Err(Reply::invalid("endDate", "is before the start"));
    }
    let (id, me, group) = (network.next_id(), call.me(), call.number("group")?);
    let hub = network.joined_hub(group, me)?;
    let url = format!("https://sandbox.example/events/{id}");
    let event = json!({
        "id": id, "group": group, "user": me, "title": title, "description": description, "address": address,
        "dates": { "start": { "dateTimeString": start }, "end": { "dateTimeString": end } }, "coordinates": [],
        "timezone": call.field("timezone"), "ticket_link": call.field("ticket_link"), "url": url,
        "private": u8::from(call.field("private") == true), "approved": u8::from(hub.members.first() == Some(&me)),
    });
    if call.field("share") == true {
        hub.articles.push(json!({
            "id": id, "title": title, "content": format!("<p>{}</p>", HtmlEscape(description)), "thumb": [],
            "user": me, "url": url, "timestamp": call.now.seconds(),
        }));
    }
    network.events.insert(id, event.clone());
    network.show(call, event)
}

/// A date and a time as one text, which sorts in order of time.
fn moment(call: &Call, date: &str, time: &str) -> Result<String, Reply> {
    let text = format!("{} {}:00", call.text(date)?, call.text(time)?);
    text.parse::<DateTime>().map(|_| text).map_err(|_| Reply::invalid(date, "or its time does not exist"))
}
