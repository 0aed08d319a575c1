//! Attending an event, and inviting others to one.

use futures_util::{StreamExt, stream};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actions::Plan;
use crate::domain::{Audience, HoldReason, HubId, Party, Principal, Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::{Request, lookups};

/// Twenty invitations then take three rounds, which fit a write's deadline even if each times out.
const INVITATIONS_AT_ONCE: usize = 8;

pub struct AttendEvent;

#[derive(Deserialize, JsonSchema)]
pub struct Attendance {
    #[schemars(range(min = 1))]
    event_id: i64,
    #[serde(default)]
    invited: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Attending {
    event_id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    requested: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
}

impl WriteTool for AttendEvent {
    const ABOUT: About = About::new("hubs_attend_event", "Attend an event", Scope::HubsWrite, Kind::Write)
        .describe("Ask to attend an event or, with invited: true, accept an invitation to it.")
        .ids_from("hubs_list_events");
    type Input = Attendance;
    type Output = Attending;

    async fn plan(call: &Call, &mut Attendance { event_id, invited }: &mut Attendance) -> Result<Plan, ToolError> {
        let doing = if invited { "Accept the invitation to" } else { "Ask to attend" };
        let title = call.read_if_quick(lookups::event(event_id)).await.and_then(|event| event.text("title"));
        Ok(Plan::for_nobody(format!("{doing} event {event_id}")).with_fact("Event", title))
    }

    async fn run(permit: &Permit, Attendance { event_id, invited }: Attendance) -> Result<Attending, ToolError> {
        let request = match invited {
            true => Request::bodiless(Method::PUT, format!("/event/{event_id}/invite")),
            false => Request::bodiless(Method::POST, format!("/event/{event_id}/request")),
        };
        permit.write::<()>(request).await?;
        Ok(Attending { event_id, requested: (!invited).then_some(true), accepted: invited.then_some(true) })
    }
}

pub struct InviteToEvent;

#[derive(Deserialize, JsonSchema)]
pub struct Guests {
    #[schemars(range(min = 1))]
    event_id: i64,
    #[schemars(length(min = 1, max = 20), inner(range(min = 1)))]
    user_ids: Vec<HubId>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Invitations {
    invited: Vec<HubId>,
    failed: Vec<HubId>,
    unknown: Vec<HubId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_step: Option<&'static str>,
}

impl WriteTool for InviteToEvent {
    const ABOUT: About =
        About::new("hubs_invite_to_event", "Invite people to an event", Scope::HubsWrite, Kind::IdempotentWrite)
            .describe("Invite people to an event. The result sorts them into invited, failed and unknown.")
            .with_required_key()
            .ids_from("hubs_list_events")
            .shown_in(Card::Action);
    type Input = Guests;
    type Output = Invitations;

    fn check(host: Principal, guests: &Guests) -> Result<(), ToolError> {
        match guests.user_ids.contains(&host.hubid) {
            true => Err(ToolError::bad_argument("user_ids", "holds the caller's own id; use hubs_attend_event")),
            false => Ok(()),
        }
    }

    /// An invitation to someone else's event would bring that stranger's text to people who trust the caller.
    async fn plan(call: &Call, Guests { event_id, user_ids }: &mut Guests) -> Result<Plan, ToolError> {
        let event = call.read(lookups::event(*event_id)).await?;
        let audience = Audience::people(user_ids.iter().copied());
        Ok(Plan::new(format!("Send invitations to event {event_id}"), "to", audience)
            .with_fact("Event", event.text("title"))
            .held_if(!event.is_made_by(call.principal().hubid), HoldReason::OthersEvent))
    }

    async fn run(permit: &Permit, Guests { event_id, .. }: Guests) -> Result<Invitations, ToolError> {
        let invite = |guest: HubId| async move {
            let request = Request::bodiless(Method::POST, format!("/event/{event_id}/invite/{guest}"));
            (guest, permit.write::<()>(request).await)
        };
        let guests: Vec<_> = permit.audience().0.iter().filter_map(Party::hubid).collect();
        let outcomes: Vec<_> = stream::iter(guests).map(invite).buffered(INVITATIONS_AT_ONCE).collect().await;

        let mut result = Invitations::default();
        let mut first_failure = None;
        for (guest, outcome) in outcomes {
            match outcome {
                Ok(()) => result.invited.push(guest),
                Err(ToolError::Unknown(_)) => result.unknown.push(guest),
                Err(error) => {
                    result.failed.push(guest);
                    first_failure.get_or_insert(error);
                }
            }
        }
        match first_failure {
            // Nothing was done, so the key is freed as for any other write.
            Some(error) if result.invited.is_empty() && result.unknown.is_empty() => return Err(error),
            failure => result.reason = failure.map(|error| error.cause()),
        }
        let [invited, failed, unknown] = [&result.invited, &result.failed, &result.unknown].map(Vec::len);
        if invited == 0 {
            permit.leave_in_doubt();
        }
        if failed + unknown > 0 {
            permit.fall_short(format!("Invitations sent: {invited}. Failed: {failed}. Outcome unknown: {unknown}."));
            result.next_step = Some(
                "Those in unknown may have been invited: do not invite them again. Those in failed were not, and can \
                 be invited under a new idempotency_key.",
            );
        }
        Ok(result)
    }
}
