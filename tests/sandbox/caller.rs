//! Someone who calls the sandbox's HubID with no connector in between.

use hub_mcp::sandbox::Service;
use reqwest::Response;
use serde_json::Value;
use url::Url;

use crate::support::World;

pub struct Caller<'a> {
    world: &'a World,
    jwt: String,
}

impl<'a> Caller<'a> {
    pub async fn sign_in(world: &'a World, id: u64) -> Self {
        let hubid = world.sandbox.url(Service::HubId);
        let client = &world.server.setup.settings["HUBID_CLIENT_ID"];
        let page = format!(
            "{hubid}/oauth/authorization?response_type=token&client_id={client}&redirect_uri={hubid}&member={id}"
        );
        let response = world.server.http.get(page).send().await.unwrap();
        let callback: Url = response.headers()["location"].to_str().unwrap().parse().unwrap();
        Self { world, jwt: callback.query_pairs().next().unwrap().1.into() }
    }

    /// `route` is a method and a path. A null body is none.
    pub async fn send(&self, route: &str, body: Value) -> reqwest::Result<Response> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = (self.world.server.http)
            .request(method.parse().unwrap(), self.world.sandbox.url(Service::HubId) + path)
            .header("private-key", &self.world.server.setup.settings["HUBID_PRIVATE_KEY"])
            .header("accept", "application/json")
            .header("content-type", "application/json")
            .bearer_auth(&self.jwt);
        request.body(if body.is_null() { String::new() } else { body.to_string() }).send().await
    }

    /// The reply's `data`, or the `code` of its error.
    pub async fn call(&self, route: &str, body: Value) -> Result<Value, u64> {
        let mut reply: Value = self.send(route, body).await.unwrap().text().await.unwrap().parse().unwrap();
        if reply["status"] == "success" { Ok(reply["data"].take()) } else { Err(reply["code"].as_u64().unwrap()) }
    }

    /// Calls a route that takes no body, for its effect.
    pub async fn act(&self, route: &str) -> Result<(), u64> {
        self.call(route, Value::Null).await.map(drop)
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).await.unwrap()
    }

    /// A number from each item of a page.
    pub async fn each(&self, path: &str, field: &str) -> Vec<u64> {
        self.get(path).await["items"].as_array().unwrap().iter().map(|item| item[field].as_u64().unwrap()).collect()
    }
}
