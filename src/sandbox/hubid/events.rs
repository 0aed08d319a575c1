//! Events and their guests.

use jiff::civil::DateTime;
use minijinja::HtmlEscape;
use serde_json::json;

use crate::domain::Time;
use crate::sandbox::access::Access::Member;
use crate::sandbox::call::Call;
use crate::sandbox::delivery::Recipient;
use crate::sandbox::event::{Event, Guest};
use crate::sandbox::listing::Order;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /events/list/group/{id}", Member, list),
    ("GET /event/{id}", Member, one),
    ("POST /events/new/v2", Member, create),
    ("GET /events/list/group", Member, list),
    ("DELETE /event/{id}", Member, delete),
    ("POST /event/{id}/request", Member, ask_to_attend),
    ("POST /event/{id}/invite/{user}", Member, invite),
    ("PUT /event/{id}/invite", Member, accept_invitation),
];

fn list(network: &mut Network, call: &Call) -> Outcome {
    let hub = call.id();
    if hub != 0 {
        network.open_hub(hub, call.me())?;
    }
    let order = match (network.listing.order, call.query("order")) {
        (Some(Order::Unsorted), _) => Order::Unsorted,
        (_, Some("ASC")) => Order::OldestFirst,
        (_, Some("DESC")) => Order::NewestFirst,
        (_, Some(_)) => return Err(Reply::malformed("order", "must be ASC or DESC")),
        (order, None) => order.unwrap_or(Order::NewestFirst),
    };
    let after = call.query_number("startTime")?.filter(|_| network.listing.heeds_start_time).map(Time::from_seconds);
    let mut events = network.events_for(call.me());
    events.retain(|event| (hub == 0 || event.hub == hub) && after.is_none_or(|after| event.start > after));
    network.page(call, order.arrange(events), |event| event.record.clone())
}

fn one(network: &mut Network, call: &Call) -> Outcome {
    let record = visible_event(network, call)?.record.clone();
    network.show(call, record)
}

fn create(network: &mut Network, call: &Call) -> Outcome {
    let title = call.text("title")?;
    let description = call.text("description")?;
    let address = call.text("address")?;
    let start = moment(call, "startDate", "startTime")?;
    let end = moment(call, "endDate", "endTime")?;
    if end < start {
        return Err(Reply::invalid("endDate", "is before the start"));
    }
    let id = network.next_id();
    let group = call.number("group")?;
    let hub = network.joined_hub(group, call.me())?;
    let url = format!("https://sandbox.example/events/{id}");
    let event = Event::new(json!({
        "id": id, "group": group, "user": call.me(), "title": title, "description": description, "address": address,
        "dates": { "start": { "dateTimeString": start }, "end": { "dateTimeString": end } }, "coordinates": [],
        "timezone": call.field("timezone"), "ticket_link": call.field("ticket_link"), "url": url,
        "private": u8::from(call.field("private") == true),
        "approved": u8::from(hub.members.first() == Some(&call.me())),
    }));
    let is_shared = call.field("share") == true;
    if is_shared {
        hub.articles.push(json!({
            "id": id, "title": title, "content": format!("<p>{}</p>", HtmlEscape(description)), "thumb": [],
            "user": call.me(), "url": url, "timestamp": call.now.seconds(),
        }));
    }
    let readers = if event.is_private && !is_shared { Recipient::Hub(group) } else { Recipient::Public };
    network.deliver(call, readers, &event.texts(), 0);
    let record = event.record.clone();
    network.events.insert(id, event);
    network.show(call, record)
}

fn delete(network: &mut Network, call: &Call) -> Outcome {
    let event = visible_event(network, call)?;
    if event.record["user"] != call.me() {
        return Err(Reply::error(403, "Only its host can delete an event"));
    }
    let hub = event.hub;
    network.events.remove(&call.id());
    network.deliver(call, Recipient::Hub(hub), &[], 0);
    Ok(Reply::done())
}

fn ask_to_attend(network: &mut Network, call: &Call) -> Outcome {
    visible_event(network, call)?.guests.entry(call.me()).or_insert(Guest::Asked);
    Ok(Reply::done())
}

/// An invitation that arrives twice alerts its guest twice.
fn invite(network: &mut Network, call: &Call) -> Outcome {
    let guest = network.account(call.segment.parse().unwrap_or(0))?.id;
    let event = visible_event(network, call)?;
    event.guests.entry(guest).or_insert(Guest::Invited);
    let texts = event.texts().join("\n");
    let news = format!("You are invited to {}", event.record["title"].as_str().unwrap_or(""));
    network.alert(guest, call.me(), "event_invitation", &news, call.now);
    network.deliver(call, Recipient::Person(guest), &[&news, &texts], 0);
    Ok(Reply::done())
}

fn accept_invitation(network: &mut Network, call: &Call) -> Outcome {
    let guest = visible_event(network, call)?.guests.get_mut(&call.me()).filter(|guest| **guest != Guest::Asked);
    *guest.ok_or_else(|| Reply::error(404, "You have no invitation to this event"))? = Guest::Accepted;
    Ok(Reply::done())
}

fn visible_event<'a>(network: &'a mut Network, call: &Call) -> Result<&'a mut Event, Reply> {
    let is_visible = network.events.get(&call.id()).is_some_and(|event| network.may_see(event, call.me()));
    network.events.get_mut(&call.id()).filter(|_| is_visible).ok_or_else(|| Reply::not_found().under(200))
}

/// A date and a time as one text, which sorts in order of time.
fn moment(call: &Call, date: &str, time: &str) -> Result<String, Reply> {
    let text = format!("{} {}:00", call.text(date)?, call.text(time)?);
    text.parse::<DateTime>().map(|_| text).map_err(|_| Reply::invalid(date, "or its time does not exist"))
}
