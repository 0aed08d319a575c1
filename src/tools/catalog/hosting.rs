//! Creating an event.

use super::abridge;
use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::hubs::{self, Event, NewEvent};

pub struct CreateEvent;

impl Tool for CreateEvent {
    const ABOUT: About = About::new("hubs_create_event", "Create an event", Scope::HubsWrite, Kind::Write)
        .describe("Create an event in a hub. The hub may have to approve it before it shows.")
        .with_optional_key()
        .ids_from("hubs_list")
        .shown_by("hubs_list_events");
    type Input = NewEvent;
    type Output = Event;

    async fn run(call: &Call, input: NewEvent) -> Result<Event, ToolError> {
        let mut event = call.write(hubs::create_event(&input)).await?;
        abridge(&mut event.description);
        Ok(event)
    }
}
