use minijinja::{Value, context};

use super::apps;
use crate::actions::state_at;
use crate::domain::Time;
use crate::store::{LedgerEntry, Write};

/// A send as the pages show it.
pub fn view(write: &Write, send: &LedgerEntry, now: Time) -> Value {
    context! {
        id => write.id.to_string(),
        status => state_at(write, now).send_status(),
        amount => send.transfer.amount.in_full(),
        to_hubid => send.transfer.recipient.user(),
        to_email => send.transfer.recipient.email(),
        purpose => send.transfer.purpose.clone(),
        client => apps::name(write.connection_id, &send.client_name),
        created_at => write.created_at.to_string(),
        ends_at => write.ends_at.to_string(),
    }
}
