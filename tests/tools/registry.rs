//! Tools of someone else's own get the whole pipeline.

use hub_mcp::testing::TestServer;
use hub_mcp::{About, Audience, Call, Kind, Principal, Registry, Scope, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{World, run};
use crate::tools::schemas::{assert_fits, definitions};
use crate::tools::seat::*;

#[derive(Deserialize, JsonSchema)]
struct Whom {
    #[schemars(length(max = 10))]
    id: String,
    manner: Option<Manner>,
}

#[derive(Deserialize, JsonSchema)]
enum Manner {
    /// A doc comment changes the schema that is derived.
    Broken,
    Panicking,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Named {
    first: String,
}

/// For members only, and never about Cleo.
struct FirstName;

impl Tool for FirstName {
    const ABOUT: About = About::new("first_name", "First name", Scope::ProfileRead, Kind::Read).describe("A name.");
    type Input = Whom;
    type Output = Named;

    fn available_to(principal: Principal) -> bool {
        !principal.is_agent()
    }

    fn check(_: Principal, whom: &Whom) -> Result<(), ToolError> {
        if whom.id == "103" { Err(ToolError::bad_argument("id", "is private")) } else { Ok(()) }
    }

    async fn run(call: &Call, whom: Whom) -> Result<Named, ToolError> {
        match whom.manner {
            Some(Manner::Broken) => Err(ToolError::internal("the password is swordfish")),
            Some(Manner::Panicking) => panic!("the password is swordfish"),
            None => call.hubid_get(&["user", &whom.id]).await,
        }
    }
}

struct Greet;

impl Tool for Greet {
    const ABOUT: About =
        About::new("greet", "Greet", Scope::MessagesSend, Kind::Write).describe("A greeting.").with_required_key();
    type Input = Whom;
    type Output = Named;

    async fn run(call: &Call, whom: Whom) -> Result<Named, ToolError> {
        FirstName::run(call, whom).await
    }
}

async fn start() -> Seat {
    Seat::of(TestServer::with(|| Registry::default().with::<FirstName>().with::<Greet>())).await
}

#[tokio::test]
async fn only_registered_tools_exist_and_only_for_those_they_are_available_to() {
    let seat = start().await;
    let pip = seat.connect("pip", "").await;

    assert_eq!(seat.ada.tool_names().await, ["first_name", "greet"]);
    assert_eq!(pip.tool_names().await, ["greet"]);
    assert_eq!(seat.ada.call("first_name", json!({ "id": "102" })).await.assert_ok(), json!({ "first": "Bram" }));
    for tool in ["first_name", "hubs_list"] {
        assert_eq!(pip.call(tool, json!({ "id": "102" })).await.0.json["error"]["code"], -32602);
    }
    assert_eq!(
        seat.connect("ada", "messages:send").await.call("first_name", json!({ "id": "102" })).await.0.status,
        403
    );
    assert_eq!(seat.count("GET /user/102"), 1);
}

#[tokio::test]
async fn its_schema_and_its_own_check_come_before_it_runs() {
    let seat = start().await;
    let before = seat.count("*");

    for (id, words) in [("103", "id: is private"), ("12345678901", "at most 10"), ("..", "Not found")] {
        seat.ada.call("first_name", json!({ "id": id })).await.assert_error(words);
    }

    seat.ada.call("first_name", json!({ "id": "102", "manner": "Kind" })).await.assert_error("manner: must be one of");

    assert_eq!(seat.count("*"), before);
}

#[tokio::test]
async fn no_internal_error_text_reaches_the_client() {
    let seat = start().await;

    let reply = seat.ada.call("first_name", json!({ "id": "102", "manner": "Broken" })).await.0;

    assert_eq!((reply.status, &reply.json["error"]), (500, &json!({ "code": -32603, "message": "internal error" })));
}

#[tokio::test]
async fn a_write_is_replayed_and_audited_and_one_that_panics_is_unknown() {
    let seat = start().await;
    let greet =
        async |id: &str| seat.ada.call("greet", json!({ "id": id, "idempotency_key": format!("greeting {id}") })).await;

    greet("102").await.assert_ok();
    assert_eq!(greet("102").await.assert_ok(), json!({ "first": "Bram", "replayed": true }));
    assert_eq!(seat.count("GET /user/102"), 1);
    assert_eq!(run(&seat.server.setup, &["audit", "export"]).await.stdout.matches(r#""tool":"greet""#).count(), 2);

    let crashed =
        seat.ada.call("greet", json!({ "id": "102", "manner": "Panicking", "idempotency_key": "a new key" })).await;
    crashed.assert_error("may have gone through");
    assert!(!crashed.0.text.contains("swordfish"));
}

#[test]
#[should_panic(expected = "two tools named greet")]
fn a_name_cannot_be_taken_twice() {
    Registry::default().with::<Greet>().with::<Greet>();
}

/// Brings its text to a person, by some means of its own.
struct Postcard;

impl Tool for Postcard {
    const ABOUT: About =
        About::new("postcard", "Send a postcard", Scope::MessagesSend, Kind::Write).describe("A card.");
    type Input = Whom;
    type Output = Named;

    fn audience(whom: &Whom) -> Option<Audience> {
        Some(Audience::people(whom.id.parse()))
    }

    async fn run(call: &Call, whom: Whom) -> Result<Named, ToolError> {
        FirstName::run(call, whom).await
    }
}

#[tokio::test]
async fn a_write_is_held_only_if_it_states_an_audience_and_runs_on_approval() {
    let setup = TestServer::with(|| Registry::built_in().with::<Greet>().with::<Postcard>());
    let world = World::of(setup).await;
    let ada = world.connect(&world.ada, &[]).await;
    let app = &ada.connection;
    let greeting = app.call("greet", json!({ "id": "102", "idempotency_key": "greeting" })).await.assert_ok();
    assert_eq!(greeting, json!({ "first": "Bram" }));

    let held = app.is_held("postcard", json!({ "id": "103" })).await;
    assert_fits(&held, &definitions(app).await.pop().unwrap()["outputSchema"]);
    ada.answers(&held, "approve").await;

    assert_eq!(app.action(&held).await["result"], json!({ "first": "Cleo" }));
}

#[tokio::test]
async fn a_closure_is_a_tool_with_its_own_state_scopes_and_meta() {
    let registry = || {
        let about = About::new("find", "Find", Scope::VenRead, Kind::Read).or_scopes(&[Scope::HubsRead]);
        let parameter = String::from("search");
        Registry::default().with_fn(about.describe("Finds.").with_meta(r#"{"k":1}"#), move |call: Call, whom: Whom| {
            let parameter = parameter.clone();
            async move {
                let found: Vec<Named> =
                    call.hubid_get_with_query(&["users", "search"], &[(&parameter, &whom.id)]).await?;
                found.into_iter().next().ok_or_else(ToolError::not_found)
            }
        })
    };
    let seat = Seat::of(TestServer::with(registry)).await;
    let reader = seat.connect("ada", "hubs:read").await;

    assert_eq!(reader.call("find", json!({ "id": "m Tinder" })).await.assert_ok(), json!({ "first": "Bram" }));
    assert_eq!(definitions(&reader).await[0]["_meta"], json!({ "k": 1 }));
    assert_eq!(seat.connect("ada", "profile:read").await.tool_names().await, [""; 0]);
}
