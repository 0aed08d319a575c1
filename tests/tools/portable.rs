//! A tool may declare rules that some models' APIs refuse. They are advertised in other terms, and still hold.

use hub_mcp::testing::TestServer;
use hub_mcp::{About, Call, Kind, Registry, Scope, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::tools::schemas::{assert_portable, definitions};
use crate::tools::seat::Seat;

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Parcel {
    #[schemars(inner(pattern(r"^\d[\d\]-]\.\d$")))]
    codes: Vec<String>,
    /// In grams.
    #[schemars(extend("exclusiveMinimum" = 0))]
    weight: i64,
    #[schemars(length(max = 2000))]
    note: Option<String>,
    to: Destination,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(untagged)]
enum Destination {
    Locker(i64),
    Door { street: String },
}

struct Echo;

impl Tool for Echo {
    const ABOUT: About = About::new("echo", "Echo", Scope::ProfileRead, Kind::Read).describe("Its arguments.");
    type Input = Parcel;
    type Output = Parcel;

    async fn run(_: &Call, parcel: Parcel) -> Result<Parcel, ToolError> {
        Ok(parcel)
    }
}

#[tokio::test]
async fn rules_that_cannot_be_advertised_are_stated_in_words_and_enforced() {
    let seat = Seat::of(TestServer::with(|| Registry::default().with::<Echo>())).await;

    let schema = &definitions(&seat.ada).await[0]["inputSchema"];
    assert_portable(schema);
    let expected = json!({
        "codes": { "type": "array", "items": { "type": "string", "pattern": r"^[0-9][0-9\]-]\.[0-9]$" } },
        "weight": { "type": "integer", "minimum": 0, "description": "In grams. Above 0." },
        "note": { "type": "string", "description": "At most 2000 characters." },
        "to": { "type": "string" },
    });
    assert_eq!(schema["properties"], expected);

    let good = json!({ "codes": ["1-.2"], "weight": 1, "to": "7" });
    assert_eq!(seat.ada.call("echo", good.clone()).await.assert_ok()["to"], 7);
    let to_a_door = json!({ "codes": [], "weight": 1, "to": r#"{"street": "Quay"}"# });
    assert_eq!(seat.ada.call("echo", to_a_door).await.assert_ok()["to"], json!({ "street": "Quay" }));
    for (name, value) in [("weight", json!(0)), ("note", json!("a".repeat(2001))), ("to", json!("Quay"))] {
        let mut arguments = good.clone();
        arguments[name] = value;
        seat.ada.call("echo", arguments).await.assert_error(&format!("{name}: must be"));
    }
}
