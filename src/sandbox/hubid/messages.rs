//! Message threads and alerts.

use serde_json::{Value, json};

use crate::sandbox::access::Access::Member;
use crate::sandbox::call::Call;
use crate::sandbox::delivery::Recipient;
use crate::sandbox::listing::Order;
use crate::sandbox::network::{Message, Network, Thread};
use crate::sandbox::replies::{Outcome, Reply, numeric_check};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /v2/messages/thread/{id}", Member, read),
    ("GET /v2/messages/thread/{box}", Member, list),
    ("POST /messages/thread", Member, start),
    ("PUT /messages/thread/{id}", Member, reply),
    ("GET /v2/alerts", Member, alerts),
    ("GET /v2/alerts/{filter}", Member, alerts),
    ("GET /v2/messages/thread/inbox/unread", Member, unread),
    ("PUT /messages/tag/thread/{id}/updateUnread", Member, toggle_unread),
];

fn list(network: &mut Network, call: &Call) -> Outcome {
    let me = call.me();
    let belongs: fn(&Message, u64) -> bool = match call.segment.as_str() {
        "inbox" => |message, me| message.sender != me,
        "sent" => |message, me| message.sender == me,
        "all" => |_, _| true,
        _ => return Err(Reply::not_found().blaming("no such box")),
    };
    threads(network, call, |thread| thread.messages.iter().any(|message| belongs(message, me)))
}

fn unread(network: &mut Network, call: &Call) -> Outcome {
    threads(network, call, |thread| thread.unread_by.contains(&call.me()))
}

/// The last message's sender is at the top of an item alone, where HubID's own SDK reads it.
fn threads(network: &Network, call: &Call, is_wanted: impl Fn(&Thread) -> bool) -> Outcome {
    network.dated_page(call, network.threads_of(call.me()).filter(|thread| is_wanted(thread)), |thread| {
        let last = thread.messages.last();
        json!({
            "thread": thread.id, "subject": thread.subject, "unread": u8::from(thread.unread_by.contains(&call.me())),
            "creator": thread.participants.first(), "participants": thread.participants,
            "last": last.map(|it| it.time.seconds()), "lastMessage": last.map(brief),
            "content": last.map(|it| numeric_check(&it.content)), "sender": last.map(|it| it.sender),
        })
    })
}

/// The route's name leaves open that it toggles, so here it does.
fn toggle_unread(network: &mut Network, call: &Call) -> Outcome {
    own_thread(network, call)?;
    if let Some(thread) = network.threads.get_mut(&call.id())
        && !thread.unread_by.remove(&call.me())
    {
        thread.unread_by.insert(call.me());
    }
    Ok(Reply::done())
}

fn read(network: &mut Network, call: &Call) -> Outcome {
    let thread = own_thread(network, call)?;
    let messages = network.listing.order.unwrap_or(Order::OldestFirst).arrange(&thread.messages);
    network.page(call, messages, |message| {
        let mut record = brief(message);
        record["thread"] = call.id().to_string().into();
        record["threadsubject"] = numeric_check(&thread.subject);
        record["sender"] = message.sender.into();
        record["creator"] = json!(thread.participants.first());
        record["participants"] = json!(thread.participants);
        record["recipients"] = thread.participants.iter().copied().filter(|&id| id != message.sender).collect();
        record
    })
}

fn start(network: &mut Network, call: &Call) -> Outcome {
    let content = call.text("content")?;
    let recipients =
        serde_json::from_value::<Vec<u64>>(call.field("recipients").clone()).ok().filter(|it| !it.is_empty());
    let mut participants = vec![call.me()];
    for id in recipients.ok_or_else(|| Reply::malformed("recipients", "must be a list of ids"))? {
        if !participants.contains(&id) {
            participants.push(network.account(id)?.id);
        }
    }
    let id = network.next_id();
    let subject = call.field("subject").as_str().unwrap_or("");
    deliver_to_others(network, call, &participants, &[subject, content]);
    network.open_thread(id, subject, participants);
    network.say(id, call.me(), content, call.now);
    Ok(Reply::success(json!({ "thread": { "thread": id } })))
}

fn reply(network: &mut Network, call: &Call) -> Outcome {
    let participants = own_thread(network, call)?.participants.clone();
    let content = call.text("content")?;
    deliver_to_others(network, call, &participants, &[content]);
    network.say(call.id(), call.me(), content, call.now);
    Ok(Reply::done())
}

fn deliver_to_others(network: &mut Network, call: &Call, participants: &[u64], texts: &[&str]) {
    for &id in participants.iter().filter(|&&id| id != call.me()) {
        network.deliver(call, Recipient::Person(id), texts, 0);
    }
}

fn alerts(network: &mut Network, call: &Call) -> Outcome {
    let unread = match call.segment.as_str() {
        "" => None,
        "unread" => Some(true),
        "read" => Some(false),
        _ => return Err(Reply::not_found().blaming("no such filter")),
    };
    let alerts = network.account(call.me())?.alerts.iter();
    let alerts = alerts.filter(|alert| unread.is_none_or(|unread| unread == (alert["read"] == 0)));
    network.dated_page(call, alerts, Value::clone)
}

fn own_thread<'a>(network: &'a Network, call: &Call) -> Result<&'a Thread, Reply> {
    network.threads.get(&call.id()).filter(|it| it.participants.contains(&call.me())).ok_or_else(Reply::not_found)
}

fn brief(message: &Message) -> Value {
    json!({ "id": message.id, "content": numeric_check(&message.content), "timestamp": message.time.seconds() })
}
