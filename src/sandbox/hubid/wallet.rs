//! Wallets. Neither route for sending remembers a request, so a send that arrives twice moves Ven twice.

use serde_json::{Value, json};

use crate::sandbox::access::Access::{Mandala, Member, Public};
use crate::sandbox::call::{Call, hundredths};
use crate::sandbox::delivery::Recipient;
use crate::sandbox::network::{Network, Transfer};
use crate::sandbox::replies::{Outcome, Reply, amount_number, amount_text, numeric_check};
use crate::sandbox::route::Route;

pub const ROUTES: &[Route] = &[
    ("GET /statistic/ven", Public, supply),
    ("GET /balance", Member, balance),
    ("GET /v2/transactions", Member, transactions),
    ("GET /transactions/{id}", Member, transaction),
    ("POST /transactions", Member, member_send),
    ("POST /mandala/send", Mandala, agent_send),
    ("POST /v2/transactions/request", Member, request),
    ("POST /mandala/request", Mandala, request),
    // Only a probe of the app's key comes here.
    ("GET /markets", Member, |_, _| Ok(Reply::done())),
];

fn supply(network: &mut Network, _: &Call) -> Outcome {
    let total = network.accounts.values().fold(0, |sum: i64, it| sum.saturating_add(it.balance));
    let wallets = network.accounts.len();
    let transactions = network.ledger.len();
    Ok(Reply::success(json!({ "circulation": amount_text(total), "wallets": wallets, "transactions": transactions })))
}

fn balance(network: &mut Network, call: &Call) -> Outcome {
    Ok(Reply::success(json!({ "user": call.me(), "balance": amount_text(network.account(call.me())?.balance) })))
}

fn transactions(network: &mut Network, call: &Call) -> Outcome {
    network.dated_page(call, &network.account(call.me())?.transactions, |&place| record(network, place))
}

fn transaction(network: &mut Network, call: &Call) -> Outcome {
    let own = &network.account(call.me())?.transactions;
    let place = call.segment.parse::<usize>().ok().and_then(|id| id.checked_sub(1));
    let place = place.filter(|place| own.binary_search(place).is_ok()).ok_or_else(Reply::not_found)?;
    network.show(call, record(network, place))
}

fn record(network: &Network, place: usize) -> Value {
    let Transfer { from, to, hundredths, message, time, .. } = &network.ledger[place];
    json!({
        "id": place + 1, "from": from.to_string(), "to": to.to_string(), "amount": amount_text(*hundredths),
        "message": numeric_check(message), "timestamp": time.seconds(), "user_from": from, "user_to": to,
    })
}

fn member_send(network: &mut Network, call: &Call) -> Outcome {
    let transfer = read_send(network, call)?;
    let reply = pay(network, call, transfer)?;
    // HubID lets an agent through here, past its owner's policy.
    let is_agent = network.account(call.me())?.agent.is_some();
    Ok(if is_agent { reply.blaming("an agent must send through Mandala") } else { reply })
}

fn agent_send(network: &mut Network, call: &Call) -> Outcome {
    let transfer = read_send(network, call)?;
    match network.account(call.me())?.agent.clone() {
        Some(agent) if transfer.hundredths > agent.policy.refuse_above => {
            Err(Reply::mandala_error(403, "forbidden", "The owner's policy does not allow a send this large"))
        }
        Some(agent) if transfer.hundredths > agent.policy.hold_above => {
            let message = format!("Your agent asks to send {} Ven", amount_text(transfer.hundredths));
            if let Some(owner) = agent.owner {
                network.alert(owner, call.me(), "agent_approval", &message, call.now);
                network.deliver(call, Recipient::Person(owner), &[&message], 0);
            }
            Ok(Reply::success(json!({ "status": "pending_approval", "approval_id": network.next_id() })).under(202))
        }
        _ => pay(network, call, transfer),
    }
}

fn request(network: &mut Network, call: &Call) -> Outcome {
    let amount = if call.route == "POST /mandala/request" {
        amount_text(amount(call)?)
    } else {
        call.number("amount")?.to_string()
    };
    let news = format!("Asks for {amount} Ven: {}", call.text("message")?);
    let payer = network.account(call.number("user")?)?.id;
    network.alert(payer, call.me(), "ven_request", &news, call.now);
    network.deliver(call, Recipient::Person(payer), &[&news], 0);
    Ok(Reply::done())
}

fn amount(call: &Call) -> Result<i64, Reply> {
    let amount = call.field("amount").as_number().and_then(|amount| hundredths(&amount.to_string()));
    amount.ok_or_else(|| Reply::malformed("amount", "must be a positive number with at most two decimal places"))
}

fn read_send(network: &Network, call: &Call) -> Result<Transfer, Reply> {
    let hundredths = amount(call)?;
    let message = call.text("message")?.into();
    let email = call.field("email").as_str();
    let to = match (call.field("to").as_u64(), email) {
        (Some(id), None) => network.account(id)?.id,
        (None, Some(email)) => network.owner_of(email).ok_or_else(|| Reply::error(404, "No member has this email"))?,
        _ => return Err(Reply::malformed("recipient", "is exactly one of to and email")),
    };
    if to == call.me() {
        return Err(Reply::invalid("recipient", "cannot be yourself"));
    }
    Ok(Transfer {
        from: call.me(),
        to,
        email: email.map(String::from),
        hundredths,
        message,
        time: call.now,
        route: call.route,
    })
}

fn pay(network: &mut Network, call: &Call, transfer: Transfer) -> Outcome {
    let sender = network.account(transfer.from)?;
    let balance = sender.balance;
    if balance < transfer.hundredths {
        return Err(Reply::error(400, "Insufficient funds").under(200));
    }
    let news = format!("{} sent you {} Ven", sender.name(), amount_text(transfer.hundredths));
    network.alert(transfer.to, transfer.from, "ven_received", &news, transfer.time);
    network.deliver(call, Recipient::Person(transfer.to), &[&news, &transfer.message], transfer.hundredths);
    let mut receipt = json!({
        "to": transfer.to, "email": transfer.email.as_deref().unwrap_or(""),
        "amount": amount_number(transfer.hundredths), "balance": amount_number(balance - transfer.hundredths),
    });
    receipt["transaction_id"] = network.transfer(transfer).into();
    Ok(Reply::success(receipt))
}
