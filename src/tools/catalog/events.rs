//! Events, and the pavilions where they are held.

use schemars::JsonSchema;
use serde::Deserialize;

use super::abridge;
use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::hubs::{self, Event, EventInFull, Order, Pavilion, PavilionInFull};

pub struct ListEvents;

#[derive(Deserialize, JsonSchema)]
pub struct WhichEvents {
    /// From hubs_list. Leave out for all hubs.
    #[schemars(range(min = 0))]
    hub_id: Option<i64>,
    /// DESC, the newest first, if left out.
    order: Option<Order>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListEvents {
    const ABOUT: About = About::new("hubs_list_events", "List events", Scope::HubsRead, Kind::Read)
        .describe("Events, past ones included. Descriptions are cut short; hubs_get_event gives the whole.")
        .with_untrusted_text()
        .ids_from("hubs_list")
        .shown_in(Card::Events);
    type Input = WhichEvents;
    type Output = Page<Event>;

    async fn run(call: &Call, input: WhichEvents) -> Result<Page<Event>, ToolError> {
        let mut page = call.read(hubs::events(input.hub_id.unwrap_or(0), input.order, input.paging)).await?;
        page.items.iter_mut().for_each(|event| abridge(&mut event.description));
        Ok(page)
    }
}

pub struct GetEvent;

#[derive(Deserialize, JsonSchema)]
pub struct WhichEvent {
    /// From hubs_list_events.
    #[schemars(range(min = 1))]
    event_id: i64,
}

impl Tool for GetEvent {
    const ABOUT: About = About::new("hubs_get_event", "Get an event", Scope::HubsRead, Kind::Read)
        .describe("One event, with its whole description and its coordinates.")
        .with_untrusted_text()
        .ids_from("hubs_list_events")
        .tried_with(&[Trial::borrowing("event_id", "hubs_list_events", "/items/0/id")])
        .shown_in(Card::Events);
    type Input = WhichEvent;
    type Output = EventInFull;

    async fn run(call: &Call, input: WhichEvent) -> Result<EventInFull, ToolError> {
        call.read(hubs::event(input.event_id)).await
    }
}

pub struct ListPavilions;

#[derive(Deserialize, JsonSchema)]
pub struct WhichPavilions {
    /// Only pavilions with this in their name.
    title: Option<String>,
    /// Only those in this country or region.
    territory: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListPavilions {
    const ABOUT: About = About::new("hubs_list_pavilions", "List pavilions", Scope::HubsRead, Kind::Read)
        .describe("Pavilions, which are Hub Culture's physical venues, with their addresses.")
        .with_untrusted_text();
    type Input = WhichPavilions;
    type Output = Page<Pavilion>;

    async fn run(call: &Call, input: WhichPavilions) -> Result<Page<Pavilion>, ToolError> {
        call.read(hubs::pavilions(input.title.as_deref(), input.territory.as_deref(), input.paging)).await
    }
}

pub struct GetPavilion;

#[derive(Deserialize, JsonSchema)]
pub struct WhichPavilion {
    /// From hubs_list_pavilions.
    #[schemars(range(min = 1))]
    pavilion_id: i64,
}

impl Tool for GetPavilion {
    const ABOUT: About = About::new("hubs_get_pavilion", "Get a pavilion", Scope::HubsRead, Kind::Read)
        .describe("One pavilion, with its hub (group), its message and who created it.")
        .with_untrusted_text()
        .ids_from("hubs_list_pavilions")
        .tried_with(&[Trial::borrowing("pavilion_id", "hubs_list_pavilions", "/items/0/id")]);
    type Input = WhichPavilion;
    type Output = PavilionInFull;

    async fn run(call: &Call, input: WhichPavilion) -> Result<PavilionInFull, ToolError> {
        call.read(hubs::pavilion(input.pavilion_id)).await
    }
}
