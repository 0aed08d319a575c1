use minijinja::{Value, context};

use super::apps;
use crate::actions::Details;
use crate::domain::{Party, Time};
use crate::store::Action;

/// A send as the pages show it.
pub fn view(action: &Action, details: &Details, now: Time) -> Value {
    let recipient = details.recipient();
    context! {
        id => action.id.to_string(),
        status => action.status_at(now),
        amount => action.send.as_ref().map(|send| send.amount.in_full()),
        to_hubid => recipient.and_then(Party::hubid),
        to_email => recipient.filter(|party| party.hubid().is_none()).and_then(Party::address),
        purpose => details.transfer.as_ref().map(|transfer| transfer.purpose.clone()),
        client => apps::name(action.connection_id, &action.client_name),
        created_at => action.created_at.to_string(),
        ends_at => action.ends_at.to_string(),
    }
}
