//! Message threads and alerts.

use serde_json::{Value, json};

use crate::sandbox::call::Call;
use crate::sandbox::network::{Message, Network, Thread};
use crate::sandbox::replies::{Outcome, Reply, numeric_check};

pub fn list(network: &mut Network, call: &Call) -> Outcome {
    let me = call.me();
    let belongs: fn(&Message, u64) -> bool = match call.segment.as_str() {
        "inbox" => |message, me| message.sender != me,
        "sent" => |message, me| message.sender == me,
        "all" => |_, _| true,
        _ => return Err(Reply::not_found().blaming("no such box")),
    };
    let threads = network.account(me)?.threads.iter().rev().filter_map(|id| network.threads.get_key_value(id));
    let threads: Vec<_> = threads.filter(|(_, thread)| thread.messages.iter().any(|it| belongs(it, me))).collect();
    network.page(call, threads, |(id, thread)| {
        let last = thread.messages.last();
        json!({
            "thread": id, "subject": thread.subject, "unread": u8::from(thread.unread_by.contains(&me)),
            "creator": thread.participants.first(), "participants": thread.participants,
            "last": last.map(|it| it.time.seconds()), "lastMessage": last.map(brief),
        })
    })
}

pub fn read(network: &mut Network, call: &Call) -> Outcome {
    let thread = own_thread(network, call)?;
    network.page(call, &thread.messages, |message| {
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

pub fn start(network: &mut Network, call: &Call) -> Outcome {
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
    network.open_thread(id, call.field("subject").as_str().unwrap_or(""), participants);
    network.say(id, call.me(), content, call.now);
    Ok(Reply::success(json!({ "thread": { "thread": id } })))
}

pub fn reply(network: &mut Network, call: &Call) -> Outcome {
    own_thread(network, call)?;
    network.say(call.id(), call.me(), call.text("content")?, call.now);
    Ok(Reply::done())
}

pub fn alerts(network: &mut Network, call: &Call) -> Outcome {
    let unread = match call.segment.as_str() {
        "" => None,
        "unread" => Some(true),
        "read" => Some(false),
        _ => return Err(Reply::not_found().blaming("no such filter")),
    };
    let alerts = network.account(call.me())?.alerts.iter();
    let alerts: Vec<_> = alerts.filter(|alert| unread.is_none_or(|unread| unread == (alert["read"] == 0))).collect();
    network.page(call, alerts, Value::clone)
}

fn own_thread<'a>(network: &'a Network, call: &Call) -> Result<&'a Thread, Reply> {
    network.threads.get(&call.id()).filter(|it| it.participants.contains(&call.me())).ok_or_else(Reply::not_found)
}

fn brief(message: &Message) -> Value {
    json!({ "id": message.id, "content": numeric_check(&message.content), "timestamp": message.time.seconds() })
}
