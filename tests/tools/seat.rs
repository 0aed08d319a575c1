//! A server with Ada connected to it.

use std::ops::Deref;

use hub_mcp::sandbox::{Fault, Request, Sandbox};
use hub_mcp::testing::Setup;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

pub use crate::support::eventually;
use crate::support::{Client, Connection, DAY, Outcome, World, setup};

pub const ADA: u64 = 101;
pub const MODERN: &str = "2026-07-28";

pub struct Seat {
    pub world: World,
    pub ada: Connection,
}

impl Deref for Seat {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Seat {
    pub async fn start() -> Self {
        Self::of(setup()).await
    }

    /// Access tokens outlast every move of the clock.
    pub async fn of(setup: Setup) -> Self {
        let world = World::of(setup.set("ACCESS_TOKEN_SECONDS", (60 * DAY).as_secs())).await;
        Self { ada: world.site.connect(&world.ada).await, world }
    }

    /// Another process on the same database, and Ada's connection as used there.
    pub async fn replica(&self, settings: &[(&str, &str)]) -> (World, Connection) {
        let replica = self.world.replica(settings).await;
        let ada = self.ada.at(&replica.site);
        (replica, ada)
    }

    /// An empty `scope` asks for all.
    pub async fn connect(&self, name: &str, scope: &str) -> Connection {
        Client::register(&self.site).await.connect(&self.sandbox.person(name).unwrap(), &[("scope", scope)]).await
    }

    /// Calls a tool as Ada, with its next request spoiled.
    pub async fn call_with(&self, fault: Fault, tool: &str, arguments: Value) -> Outcome {
        self.sandbox.fault("*", fault);
        self.ada.call(tool, arguments).await
    }

    pub fn count(&self, route: &str) -> usize {
        self.sandbox.requests(route).len()
    }

    pub fn last(&self, route: &str) -> Request {
        self.sandbox.requests(route).pop().unwrap_or_else(|| panic!("nothing reached {route}"))
    }

    #[track_caller]
    pub fn assert_no_leak(&self, text: &str) {
        for secret in self.sandbox.secrets().iter().map(String::as_str).chain([Sandbox::PRIVATE_MARKER]) {
            assert!(!text.contains(secret), "{secret} leaked in {text}");
        }
    }
}

/// HubID's envelope around some data.
pub fn success(data: Value) -> Fault {
    Fault::reply(200, json!({ "status": "success", "errors": [], "code": 200, "data": data }))
}

pub fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

/// A message that names its version and its client's capabilities.
pub fn modern_message(method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    message(method, params)
}

pub fn modern(connection: &Connection, method: &str, params: Value) -> RequestBuilder {
    let request = connection.post(&modern_message(method, params.clone()));
    let request = request.header("mcp-protocol-version", MODERN).header("mcp-method", method);
    match params["name"].as_str().or(params["uri"].as_str()) {
        Some(name) => request.header("mcp-name", name),
        None => request,
    }
}
