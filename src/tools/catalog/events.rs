//! Events.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Scope, ToolError};
use crate::tools::gather::{Bound, Gaps, Gatherer, Scan, Window};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Card, Kind, Tool, Trial};
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::hubs::{self, ALL_HUBS, Event, EventInFull, Order};

pub struct ListEvents;

#[derive(Deserialize, JsonSchema)]
pub struct WhichEvents {
    #[schemars(range(min = 0))]
    hub_id: Option<i64>,
    since: Option<Bound>,
    until: Option<Bound>,
    order: Option<Order>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListEvents {
    const ABOUT: About = About::new("hubs_list_events", "List events", Scope::HubsRead, Kind::Read)
        .describe(
            "Events of all hubs, or of one. For what is on, give since and until: those that start on these days, \
             soonest first. With no since, past ones come too. Times are local to each event's timezone.",
        )
        .ids_from("hubs_list")
        .tried_with(&[Trial::with("{}"), Trial::with(r#"{"since":"2000-01-01"}"#).labelled("since")])
        .shown_in(Card::Events);
    type Input = WhichEvents;
    type Output = Listing<Event>;

    async fn run(call: &Call, input: WhichEvents) -> Result<Listing<Event>, ToolError> {
        let WhichEvents { since, until, order, paging, .. } = input;
        let hub = input.hub_id.unwrap_or(ALL_HUBS);
        let days = Window::between(since.map(Bound::whole_day), until.map(Bound::whole_day))?;
        if days.is_all_time() {
            return Ok(Listing::of_page(call.read(hubs::events(hub, order, paging)).await?, paging));
        }
        let mut gaps = Gaps::default();
        let mut events = gaps.note("events", starting_on(days, hub).read(&Gatherer::new(call)).await).newest_first();
        if !matches!(order, Some(Order::Desc)) {
            events.reverse();
        }
        Ok(Listing::of_all(&events, paging, gaps.coverage("Ask for fewer days, or for one hub.")?))
    }
}

pub(super) fn starting_on(days: Window, hub: i64) -> Scan<'static, Event> {
    Scan::of(move |paging| hubs::events_after(hub, days.since, paging)).within(days)
}

pub struct GetEvent;

#[derive(Deserialize, JsonSchema)]
pub struct WhichEvent {
    #[schemars(range(min = 1))]
    event_id: i64,
}

impl Tool for GetEvent {
    const ABOUT: About = About::new("hubs_get_event", "Get an event", Scope::HubsRead, Kind::Read)
        .describe("One event, with its whole description.")
        .ids_from("hubs_list_events")
        .tried_with(&[Trial::borrowing("event_id", "hubs_list_events", "/items/0/id")])
        .shown_in(Card::Events);
    type Input = WhichEvent;
    type Output = Shown<EventInFull>;

    async fn run(call: &Call, input: WhichEvent) -> Result<Shown<EventInFull>, ToolError> {
        call.read(hubs::event(input.event_id)).await.map(Shown::whole)
    }
}
