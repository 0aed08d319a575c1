//! How HubID shows records: people written out in full, private fields and all, and lists in pages.

use serde_json::{Value, json};

use crate::sandbox::call::Call;
use crate::sandbox::keys::PRIVATE_MARKER as MARKER;
use crate::sandbox::listing::Order;
use crate::sandbox::network::Network;
use crate::sandbox::replies::{Outcome, Reply, amount_number};

const PERSON_FIELDS: [&str; 8] =
    ["user", "user_from", "user_to", "created_by_user", "creator", "sender", "participants", "recipients"];

impl Network {
    /// A person as `viewer` gets them.
    pub(super) fn person(&self, id: u64, viewer: u64) -> Value {
        let Some(account) = self.accounts.get(&id) else { return id.into() };
        let own = id == viewer;
        let handle = &account.handle;
        let status = account.status.as_ref();
        // An agent that nobody has claimed bears no mark.
        let owner = account.agent.as_ref().and_then(|agent| agent.owner);
        json!({
            "id": if own { json!(id) } else { json!(id.to_string()) },
            "name": account.name(), "first": account.first, "last": account.last, "location": account.location,
            "url": format!("https://sandbox.example/people/{handle}"),
            "picture": match account.agent {
                None => json!({ "thumbnail": format!("https://sandbox.example/images/{handle}.jpg") }),
                Some(_) => json!([]),
            },
            "status": status.map(|(message, _)| message),
            "statusInfo": match status {
                Some((message, at)) => json!({ "message": message, "timestamp": at.seconds() }),
                None => json!([]),
            },
            "is_merchant": u8::from(account.is_merchant),
            "email": if own { account.email() } else { format!("{handle}+{MARKER}@sandbox.example") },
            "memberships": [if own { "Approved Member" } else { MARKER }],
            "ven_balance": { "balance": amount_number(account.balance), "wallet": format!("{MARKER}-{id}") },
            "phone": format!("+00 {id} {MARKER}"),
            "profile": {
                "banking_iban": format!("XX00-{MARKER}-{id}"), "banking_name": format!("Bank of {MARKER}"),
                "profile_type": owner.map(|_| "bot"), "parent_user_id": owner.map(|owner| owner.to_string()),
            },
        })
    }

    /// Replaces the ids of people in a record with the people.
    pub(super) fn expand(&self, mut record: Value, call: &Call) -> Value {
        for field in PERSON_FIELDS {
            let slots = match record.get_mut(field) {
                Some(Value::Array(slots)) => slots.as_mut_slice(),
                Some(slot) => std::slice::from_mut(slot),
                None => continue,
            };
            for slot in slots {
                if let Some(id) = slot.as_u64() {
                    *slot = self.person(id, call.me());
                }
            }
        }
        record
    }

    /// One record.
    pub(super) fn show(&self, call: &Call, record: Value) -> Outcome {
        Ok(Reply::success(self.expand(record, call)))
    }

    /// A list with no page around it.
    pub(super) fn list(&self, call: &Call, records: impl Iterator<Item = Value>) -> Outcome {
        Ok(Reply::success(records.map(|record| self.expand(record, call)).collect()))
    }

    /// As [`Self::page`], for items that are given oldest first and usually listed newest first.
    pub(super) fn dated_page<T>(
        &self,
        call: &Call,
        items: impl IntoIterator<Item = T>,
        record: impl Fn(T) -> Value,
    ) -> Outcome {
        self.page(call, self.listing.order.unwrap_or(Order::NewestFirst).arrange(items), record)
    }

    /// The page of `items` that the query asks for. Only those on it are turned into records.
    pub(super) fn page<T>(
        &self,
        call: &Call,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        record: impl Fn(T) -> Value,
    ) -> Outcome {
        let offset = call.query_number("offset")?.unwrap_or(0);
        let limit = call.query_number("limit")?.unwrap_or(10).min(self.listing.max_page);
        let items = items.into_iter();
        let total = items.len().to_string();
        let items: Vec<_> = items.skip(offset).take(limit).map(|item| self.expand(record(item), call)).collect();
        Ok(Reply::success(
            json!({ "total": total, "offset": offset, "limit": limit, "count": items.len(), "items": items }),
        ))
    }
}
