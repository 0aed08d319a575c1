//! Serves two tools of its own beside Hub Culture's: a notebook for each member or agent.
//!
//! ```sh
//! cargo run --example notebook -- demo
//! ```
//!
//! The program has every `hub-mcp` command. Its notes are kept in memory, where a real one would use a database.

use std::collections::BTreeMap;
use std::process::ExitCode;

use hub_mcp::{About, Call, HubId, Kind, Registry, Scope, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

const MOST_NOTES: usize = 100;

static NOTEBOOKS: Mutex<BTreeMap<HubId, Vec<String>>> = Mutex::const_new(BTreeMap::new());

struct ListNotes;

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

#[derive(Serialize, JsonSchema)]
struct Notebook {
    notes: Vec<String>,
}

impl Tool for ListNotes {
    const ABOUT: About = About::new("notes_list", "List notes", Scope::ProfileRead, Kind::Read)
        .describe("The caller's private notes, the oldest first.");
    type Input = NoArguments;
    type Output = Notebook;

    async fn run(call: &Call, _: NoArguments) -> Result<Notebook, ToolError> {
        Ok(Notebook { notes: NOTEBOOKS.lock().await.get(&call.principal().hubid).cloned().unwrap_or_default() })
    }
}

struct AddNote;

#[derive(Deserialize, JsonSchema)]
struct Note {
    /// What to remember.
    #[schemars(length(min = 1, max = 500))]
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Added {
    number: usize,
}

impl Tool for AddNote {
    // The pipeline adds the `idempotency_key` argument, replays a repeated call, and writes the audit record.
    const ABOUT: About = About::new("notes_add", "Add a note", Scope::HubidWrite, Kind::Write)
        .describe("Add a private note. To read the notes, use notes_list.")
        .with_required_key()
        .shown_by("notes_list");
    type Input = Note;
    type Output = Added;

    async fn run(call: &Call, note: Note) -> Result<Added, ToolError> {
        let mut notebooks = NOTEBOOKS.lock().await;
        let notes = notebooks.entry(call.principal().hubid).or_default();
        if notes.len() >= MOST_NOTES {
            return Err(ToolError::Refused("The notebook is full, and nothing was added. Tell the user.".into()));
        }
        notes.push(note.text);
        Ok(Added { number: notes.len() })
    }
}

fn tools() -> Registry {
    Registry::built_in().with::<ListNotes>().with::<AddNote>()
}

fn main() -> ExitCode {
    hub_mcp::run(tools())
}

#[cfg(test)]
mod tests {
    use hub_mcp::testing::TestServer;
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_note_that_is_sent_twice_under_one_key_is_added_once() {
        let server = TestServer::with(tools).start().await;
        let token = server.mint_token(&[Scope::ProfileRead, Scope::HubidWrite]).await;
        let note = json!({ "text": "Buy tea", "idempotency_key": "note-0001" });

        assert_eq!(server.call(&token, "notes_add", note.clone()).await, Ok(json!({ "number": 1 })));
        assert_eq!(server.call(&token, "notes_add", note).await, Ok(json!({ "number": 1, "replayed": true })));

        assert_eq!(server.call(&token, "notes_list", json!({})).await, Ok(json!({ "notes": ["Buy tea"] })));
        assert!(server.call(&token, "hubid_get_profile", json!({})).await.is_ok());
    }
}
