//! Creating an event, and deleting one.

use http::Method;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actions::Plan;
use crate::domain::{HoldReason, Party, Principal, Scope, ToolError};
use crate::tools::results::{Room, Shown};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::hubs::Event;
use crate::upstream::hubid::{Request, lookups};

pub struct CreateEvent;

/// Read under the tool's argument names, and sent under HubID's.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewEvent {
    #[serde(rename(serialize = "group"))]
    #[schemars(range(min = 1))]
    hub_id: i64,
    #[schemars(length(min = 1, max = 255))]
    title: String,
    #[schemars(length(min = 1, max = 20_000))]
    description: String,
    /// YYYY-MM-DD.
    #[serde(rename(serialize = "startDate"))]
    #[schemars(pattern(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"))]
    start_date: String,
    /// HH:MM, 24-hour.
    #[serde(rename(serialize = "startTime"))]
    #[schemars(pattern(r"^[0-9]{2}:[0-9]{2}$"))]
    start_time: String,
    #[serde(rename(serialize = "endDate"))]
    #[schemars(pattern(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"))]
    end_date: String,
    #[serde(rename(serialize = "endTime"))]
    #[schemars(pattern(r"^[0-9]{2}:[0-9]{2}$"))]
    end_time: String,
    #[schemars(length(min = 1, max = 255))]
    address: String,
    /// Such as Europe/Lisbon. The hub's if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 255))]
    timezone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(url, length(max = 255))]
    ticket_link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    private: Option<bool>,
    /// Also post it to the hub's news.
    #[serde(skip_serializing_if = "Option::is_none")]
    share: Option<bool>,
}

impl WriteTool for CreateEvent {
    const ABOUT: About = About::new("hubs_create_event", "Create an event", Scope::HubsWrite, Kind::Write)
        .describe("Create an event in a hub, which may have to approve it before it shows.")
        .with_optional_key()
        .ids_from("hubs_list")
        .shown_by("hubs_list_events")
        .shown_in(Card::Action);
    type Input = NewEvent;
    type Output = Shown<Event>;

    fn check(_: Principal, event: &NewEvent) -> Result<(), ToolError> {
        let unknown_zone =
            |_| ToolError::bad_argument("timezone", "is not a time zone; give one such as Europe/Lisbon");
        let zone = event.timezone.as_deref().map(TimeZone::get).transpose().map_err(unknown_zone)?;
        event.check_times(zone.as_ref())
    }

    async fn plan(call: &Call, event: &mut NewEvent) -> Result<Plan, ToolError> {
        let hub = match event.timezone {
            None => Some(call.read(lookups::hub(event.hub_id)).await?),
            Some(_) => None,
        };
        let hubs_zone = hub.as_ref().and_then(|hub| hub.text("timezone"));
        event.timezone = event.timezone.take().or(hubs_zone.clone());
        if let Some(zone) = event.timezone.as_deref().and_then(|name| TimeZone::get(name).ok()) {
            event.check_times(Some(&zone))?;
            event.timezone = zone.iana_name().map(String::from);
        }
        // The guard lets it go as not shared, so that cannot be left to HubID's default.
        if event.private == Some(true) {
            event.share.get_or_insert(false);
        }
        let audience = Party::Hub { id: event.hub_id, name: hub.and_then(|hub| hub.name()) };
        Ok(Plan::new("Create an event", "in", audience.into())
            .named_by(&[Scope::HubsRead])
            .with_fact("Time zone", hubs_zone)
            .held_if(event.private != Some(true) || event.share == Some(true), HoldReason::PublicEvent)
            // In prose an unknown scheme is a word and a colon, but here it is certain to be a link.
            .held_if(event.ticket_link.as_ref().is_some_and(|link| !is_web_link(link)), HoldReason::LinkOrMarkup))
    }

    async fn run(permit: &Permit, input: NewEvent) -> Result<Shown<Event>, ToolError> {
        let event = permit.write(Request::with_body(Method::POST, "/events/new/v2", &input)).await?;
        Ok(Shown::within(&event, Room::LIST))
    }
}

impl NewEvent {
    fn check_times(&self, zone: Option<&TimeZone>) -> Result<(), ToolError> {
        let start = existing_time(("start_date", &self.start_date), ("start_time", &self.start_time), zone)?;
        let end = existing_time(("end_date", &self.end_date), ("end_time", &self.end_time), zone)?;
        let argument = if end.date() < start.date() { "end_date" } else { "end_time" };
        if end < start { Err(ToolError::bad_argument(argument, "must not be before the start")) } else { Ok(()) }
    }
}

fn is_web_link(link: &str) -> bool {
    link.starts_with("https://") || link.starts_with("http://")
}

/// The date and the time each come with the name of their argument.
fn existing_time(date: (&str, &str), time: (&str, &str), zone: Option<&TimeZone>) -> Result<DateTime, ToolError> {
    let day: Date = date.1.parse().map_err(|_| ToolError::bad_argument(date.0, "is not a date that exists"))?;
    let hour: Time = time.1.parse().map_err(|_| ToolError::bad_argument(time.0, "must be from 00:00 to 23:59"))?;
    let local = day.to_datetime(hour);
    match zone.map(|zone| zone.to_ambiguous_timestamp(local).offset()) {
        Some(AmbiguousOffset::Gap { .. }) => {
            Err(ToolError::bad_argument(time.0, "does not exist on that day, when the clocks go forward"))
        }
        _ => Ok(local),
    }
}

pub struct DeleteEvent;

#[derive(Deserialize, JsonSchema)]
pub struct WhichEvent {
    #[schemars(range(min = 1))]
    event_id: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    event_id: i64,
    deleted: bool,
}

impl WriteTool for DeleteEvent {
    const ABOUT: About = About::new("hubs_delete_event", "Delete an event", Scope::HubsWrite, Kind::Destructive)
        .describe("Delete an event that the caller made. It cannot be undone.")
        .ids_from("hubs_list_events")
        .shown_by("hubs_get_event")
        .shown_in(Card::Action);
    type Input = WhichEvent;
    type Output = Deleted;

    async fn plan(call: &Call, &mut WhichEvent { event_id }: &mut WhichEvent) -> Result<Plan, ToolError> {
        let event = call.read(lookups::event(event_id)).await?;
        let plan = Plan::for_nobody(format!("Delete event {event_id}"));
        Ok(plan.with_fact("Event", event.text("title")).held_if(true, HoldReason::Deletion))
    }

    async fn run(permit: &Permit, WhichEvent { event_id }: WhichEvent) -> Result<Deleted, ToolError> {
        permit.write::<()>(Request::bodiless(Method::DELETE, format!("/event/{event_id}"))).await?;
        Ok(Deleted { event_id, deleted: true })
    }
}
