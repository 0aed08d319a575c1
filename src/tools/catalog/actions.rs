//! What became of a connection's writes, and taking one back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actions::outcome::{self, Fields, Listener};
use crate::actions::{Details, hold, reconcile, settle};
use crate::domain::{ActionState, Id, Scope, Time, ToolError, Ven};
use crate::store::{Action, ActionFilter};
use crate::tools::results::{Listing, Room};
use crate::tools::{About, Call, Card, Kind, Tool};
use crate::upstream::hubid::Paging;

#[derive(Serialize, JsonSchema)]
pub struct ListedAction {
    #[schemars(with = "String")]
    action_id: Id,
    tool: String,
    status: &'static str,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount: Option<Ven>,
    #[schemars(with = "String")]
    created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    expires_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    result: Option<Fields>,
}

impl ListedAction {
    fn of(call: &Call, action: &Action) -> Result<Self, ToolError> {
        let cx = call.cx();
        let now = cx.now();
        let details = Details::of(cx, action)?;
        let is_waiting = action.is_waiting(now);
        Ok(Self {
            action_id: action.id,
            tool: action.tool.clone(),
            status: action.status_at(now),
            summary: details.summary_for(call.scopes),
            amount: action.send.as_ref().map(|send| send.amount).or(details.transfer.as_ref().map(|it| it.amount)),
            created_at: action.created_at,
            approval_url: is_waiting.then(|| outcome::approval_url(cx, action.id)),
            expires_at: is_waiting.then_some(action.ends_at),
            reason: outcome::reason(action, &details, action.state_at(now)),
            result: Listener { scopes: call.scopes, gets_action_id: false }.result(action, &details),
        })
    }
}

/// The held actions that the caller may see, the newest first.
pub async fn waiting(call: &Call) -> Result<Vec<ListedAction>, ToolError> {
    let waiting = call.cx().store.waiting_actions(call.principal().hubid, call.cx().now()).await?;
    waiting.iter().rev().filter(|action| may_see(call, action)).map(|action| ListedAction::of(call, action)).collect()
}

fn may_see(call: &Call, action: &Action) -> bool {
    let is_own_send = action.send.is_some() && action.principal.hubid == call.principal().hubid;
    action.connection_id == call.session.id || (is_own_send && call.has_scope(Scope::VenRead))
}

async fn find(call: &Call, id: &str) -> Result<Action, ToolError> {
    let id = id.trim().parse().map_err(|_| ToolError::not_found())?;
    call.cx().store.action(id).await?.filter(|action| may_see(call, action)).ok_or_else(ToolError::not_found)
}

pub struct List;

#[derive(Deserialize, JsonSchema)]
pub struct WhichActions {
    action_id: Option<String>,
    status: Option<Status>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Status {
    AwaitingMember,
    AwaitingOwner,
    InFlight,
    Sent,
    Done,
    Unknown,
    Refused,
    NotSent,
    Denied,
    Expired,
    Cancelled,
}

impl Tool for List {
    const ABOUT: About = About::new("actions_list", "List what was done", Scope::HubidWrite, Kind::Read)
        .or_scopes(Scope::WRITES)
        .describe(
            "What became of this connection's writes and of the caller's Ven sends, newest first: whether one was \
             approved, went through, or still waits (awaiting_member).",
        )
        .ids_from("actions_list, with no action_id,")
        .shown_in(Card::Action);
    type Input = WhichActions;
    type Output = Listing<ListedAction>;

    async fn run(call: &Call, input: WhichActions) -> Result<Listing<ListedAction>, ToolError> {
        let cx = call.cx();
        let hubid = call.principal().hubid;
        settle::record_lapses_of(cx, hubid).await?;
        let mut doubtful = cx.store.watched_sends(hubid).await?;
        let is_asked_for =
            |action: &Action| input.action_id.as_ref().is_none_or(|id| id.trim().parse() == Ok(action.id));
        doubtful.retain(|action| may_see(call, action) && is_asked_for(action));
        reconcile::while_caller_waits(call.auth(), &call.session, doubtful).await;

        let offset = input.paging.offset.unwrap_or(0) as i64;
        let limit = input.paging.limit.unwrap_or(Paging::DEFAULT_LIMIT) as i64;
        let status = input.status.map(<&str>::from);
        let (total, actions) = match &input.action_id {
            Some(id) => {
                let action = find(call, id).await?;
                let matches = status.is_none_or(|status| status == action.status_at(cx.now()));
                (i64::from(matches), Vec::from_iter((matches && offset == 0).then_some(action)))
            }
            None => {
                let or_any_send = call.has_scope(Scope::VenRead);
                let filter =
                    ActionFilter { connection: Some(call.session.id), or_any_send, status, ..Default::default() };
                tokio::try_join!(cx.store.count_actions(hubid, filter), cx.store.actions(hubid, filter, offset, limit))?
            }
        };
        let items: Vec<_> = actions.iter().map(|action| ListedAction::of(call, action)).collect::<Result<_, _>>()?;
        let limit = if input.action_id.is_some() { 1 } else { limit as usize };
        Ok(Listing::of_stretch(Room::LIST, &items, total as usize, Paging::at(offset as usize, limit)))
    }
}

pub struct Cancel;

#[derive(Deserialize, JsonSchema)]
pub struct WhichAction {
    action_id: String,
}

impl Tool for Cancel {
    const ABOUT: About =
        About::new("actions_cancel", "Cancel a waiting action", Scope::HubidWrite, Kind::IdempotentWrite)
            .or_scopes(Scope::WRITES)
            .describe("Withdraw a write of this connection's that still waits for approval.")
            .ids_from("actions_list")
            .bookkeeping();
    type Input = WhichAction;
    type Output = ListedAction;

    async fn run(call: &Call, input: WhichAction) -> Result<ListedAction, ToolError> {
        let action = find(call, &input.action_id).await?;
        if action.connection_id != call.session.id {
            let why = "Another connection made this action, so this one cannot cancel it. Nothing was done.";
            return Err(ToolError::Refused(why.into()));
        }
        let action = match hold::withdraw(call.cx(), action).await? {
            Some(cancelled) => cancelled,
            None => find(call, &input.action_id).await?,
        };
        if action.state != ActionState::Cancelled {
            let status = action.status_at(call.cx().now());
            return Err(ToolError::Refused(format!(
                "This action does not wait, so it was not cancelled: it is {status}."
            )));
        }
        ListedAction::of(call, &action)
    }
}
