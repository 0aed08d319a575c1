//! The means of breaking things.

mod link;
mod process;

use std::time::Duration;

use hub_mcp::sandbox::Person;
use hub_mcp::testing::Setup;
use serde_json::{Value, json};
use sqlx::{AnyConnection, Connection as _};

pub use link::Link;
pub use process::{Process, command, operate};

use crate::support::{Connection, Outcome};

/// Ends a wait for what should take a moment. It is under the minute for which a stopping server waits for clients.
pub const PATIENCE: Duration = Duration::from_secs(50);

pub async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

/// A connection of the test's own.
pub async fn open_database(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}

pub async fn count(database: &mut AnyConnection, query: &'static str) -> i64 {
    sqlx::query_scalar(query).fetch_one(database).await.unwrap()
}

pub fn ada(setup: &Setup) -> Person {
    setup.sandbox.person("ada").unwrap()
}

/// The arguments of a send to Bram. Its key is also its purpose, and so shows in the sandbox's ledger.
pub fn payment(setup: &Setup, key: &str, hundredths: i64) -> Value {
    let (to, amount) = (setup.sandbox.person("bram").unwrap().id, hundredths as f64 / 100.0);
    json!({ "to_user_id": to, "amount": amount, "purpose": key, "idempotency_key": key })
}

/// Sends one Ven.
pub async fn pay(connection: &Connection, setup: &Setup, key: &str) -> Outcome {
    connection.call("ven_send", payment(setup, key, 100)).await
}

pub async fn read(connection: &Connection) -> Outcome {
    connection.call("hubid_get_profile", json!({})).await
}

/// The keys of the sends that moved Ven, in order.
pub fn moved(setup: &Setup) -> Vec<String> {
    setup.sandbox.transfers().into_iter().map(|transfer| transfer.message).collect()
}
