//! What a model is told of an action: at its first call, at a repeat, and in a list.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::{Details, Receipt};
use crate::context::Context;
use crate::domain::ActionState::{self, *};
use crate::domain::{Cancellation, Id, Party, Scope, Scopes, Time, ToolError};
use crate::store::Action;

/// A tool's result.
pub enum Answer {
    /// A JSON object.
    Result(String),
    /// An action that this very call has made to wait.
    NewlyHeld(Held),
}

pub struct Held {
    /// The result, for a client that cannot ask its user mid-call.
    pub json: String,
    pub action_id: Id,
    pub approval_url: String,
    pub expires_at: Time,
}

impl Answer {
    pub fn json(&self) -> &str {
        match self {
            Self::Result(json) | Self::NewlyHeld(Held { json, .. }) => json,
        }
    }
}

/// Who is told.
#[derive(Clone, Copy)]
pub struct Listener {
    pub scopes: Scopes,
    /// False for another crate's tool, whose results stay as its author wrote them.
    pub gets_action_id: bool,
}

/// A result's fields, each kept digit for digit.
#[derive(Default, Serialize)]
pub struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    fn set(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.0.extend(to_raw_value(&value).ok().filter(|json| json.get() != "null").map(|json| (name.into(), json)));
        self
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// The schemas of the fields that any write's result may have, whatever its tool returns.
pub fn added_properties() -> Map<String, Value> {
    let texts = [
        "status",
        "action_id",
        "summary",
        "approval_url",
        "expires_at",
        "reason",
        "next_step",
        "first_called_at",
        "note",
    ];
    let texts = texts.map(|name| (name.into(), json!({ "type": "string" })));
    texts.into_iter().chain([("replayed".into(), json!({ "type": "boolean" }))]).collect()
}

pub fn approval_url(cx: &Context, action: Id) -> String {
    cx.settings.url(&format!("/approvals/{action}"))
}

impl Listener {
    pub(super) fn first_answer(self, cx: &Context, action: &Action, details: &Details) -> Result<Answer, ToolError> {
        match action.state {
            AwaitingMember => Ok(Answer::NewlyHeld(Held {
                json: self.pending(cx, action, details).to_json(),
                action_id: action.id,
                approval_url: approval_url(cx, action.id),
                expires_at: action.ends_at,
            })),
            Refused => {
                let effect = if details.transfer.is_some() { "moved" } else { "did" };
                Err(ToolError::Refused(format!(
                    "{} This call {effect} nothing. {}",
                    details.outcome(),
                    details.advice.unwrap_or_default()
                )))
            }
            _ => self.later_answer(cx, action, details),
        }
    }

    pub(super) fn later_answer(self, cx: &Context, action: &Action, details: &Details) -> Result<Answer, ToolError> {
        Ok(Answer::Result(self.fields(cx, action, details)?.to_json()))
    }

    pub(super) fn replay(self, cx: &Context, action: &Action, details: &Details) -> Result<Answer, ToolError> {
        let mut fields = self.fields(cx, action, details)?;
        fields.set("replayed", true);
        if self.gets_action_id {
            let note = match (&action.send, action.state) {
                (_, AwaitingMember) => "This is an earlier call, which still waits. Nothing was done now.",
                (Some(_), _) => {
                    "This is the outcome of an earlier call. No Ven moved now: a further payment needs a new \
                     idempotency_key, and repeat: true if it is the same again."
                }
                (None, _) => "This is the outcome of an earlier call. Nothing was done now.",
            };
            fields.set("first_called_at", action.created_at).set("note", note);
        }
        Ok(Answer::Result(fields.to_json()))
    }

    /// Names the action in an error whose outcome the model may want to follow.
    pub(super) fn about(self, action: &Action, error: ToolError) -> ToolError {
        match error {
            ToolError::Unknown(text) if self.gets_action_id => {
                ToolError::Unknown(format!("{} {text}", heading(action)))
            }
            error => error,
        }
    }

    fn fields(self, cx: &Context, action: &Action, details: &Details) -> Result<Fields, ToolError> {
        match action.state {
            AwaitingMember => Ok(self.pending(cx, action, details)),
            // Only a write of several requests has a result that says what is in doubt.
            Unknown if details.result.is_none() || action.send.is_some() => {
                Err(self.about(action, ToolError::unknown()))
            }
            Done | AwaitingOwner | Unknown => {
                let mut fields = self.result(action, details).unwrap_or_default();
                fields.set("action_id", Some(action.id).filter(|_| self.gets_action_id));
                Ok(fields)
            }
            InFlight => Err(self.about(action, ToolError::still_in_flight())),
            state @ (Refused | Denied | Expired | Cancelled | NotSent) => {
                let why = reason(action, details, state).unwrap_or_default();
                Err(ToolError::Refused(format!("{} {why} {}", heading(action), after_nothing(action, state))))
            }
        }
    }

    /// What the tool returned, less what this listener may not know.
    pub fn result(self, action: &Action, details: &Details) -> Option<Fields> {
        let json = match (&details.result, &action.send) {
            (Some(json), _) => json.clone(),
            // It was settled, so there was no reply to make a receipt from.
            (None, Some(send)) if action.state == Done => {
                let mut receipt = Receipt::sent(send.amount, details.recipient());
                receipt.to = send.recipient;
                to_raw_value(&receipt).ok()?
            }
            (None, Some(send)) if action.state == AwaitingOwner => {
                to_raw_value(&Receipt::awaiting_owner(send.amount, None)).ok()?
            }
            (None, _) => return None,
        };
        let mut fields = Fields(serde_json::from_str(json.get()).ok()?);
        if action.send.is_some() && !self.scopes.contains(Scope::VenRead) {
            fields.0.remove("balance_after");
        }
        fields.set("to_name", self.recipient_name(details));
        Some(fields)
    }

    fn pending(self, cx: &Context, action: &Action, details: &Details) -> Fields {
        let who = if action.principal.is_agent() { "the agent's owner" } else { "the member" };
        let next_step = format!(
            "Nothing has left. Give {who} approval_url, where it can be approved until expires_at. Do not repeat this \
             call: actions_list gives its outcome."
        );
        let mut fields = Fields::default();
        fields
            .set("status", "pending_approval")
            .set("action_id", action.id)
            .set("summary", details.summary_for(self.scopes))
            .set("approval_url", approval_url(cx, action.id))
            .set("expires_at", action.ends_at)
            .set("reason", reason(action, details, AwaitingMember))
            .set("next_step", next_step)
            .set("amount", action.send.as_ref().map(|send| send.amount))
            .set("to_name", self.recipient_name(details));
        fields
    }

    fn recipient_name(self, details: &Details) -> Option<&str> {
        details.recipient().and_then(Party::name).filter(|_| details.may_be_named_to(self.scopes))
    }
}

/// Why an action is in this state, where that needs saying.
pub fn reason(action: &Action, details: &Details, state: ActionState) -> Option<String> {
    let guardian = if action.principal.is_agent() { "The agent's owner" } else { "The member" };
    let noun = if action.send.is_some() { "send" } else { "action" };
    Some(match state {
        InFlight => return None,
        Done => details.failure.clone()?,
        AwaitingMember => {
            let reasons = action.hold_reason.iter().chain(&details.cautions).map(ToString::to_string);
            reasons.collect::<Vec<_>>().join(" ")
        }
        AwaitingOwner => "Hub Culture holds it for the agent's owner, and does not report the decision.".into(),
        Unknown => "No clear answer came back, so it may have gone through. Do not repeat it.".into(),
        Refused if action.hold_reason.is_some() => format!("It was approved, but failed. {}", details.outcome()),
        Refused => details.failure.clone()?,
        Denied => format!("{guardian} denied this {noun}."),
        Expired => format!("{guardian} did not approve this {noun} in time."),
        Cancelled => {
            let why = action.cancellation.map(|why| format!(" {why}")).unwrap_or_default();
            format!("This {noun} was cancelled.{why}")
        }
        NotSent => "A check found that this send never went through.".into(),
    })
}

fn heading(action: &Action) -> String {
    format!("Action {}, first called at {}:", action.id, action.created_at)
}

/// The one next step after an action that had no effect.
fn after_nothing(action: &Action, state: ActionState) -> String {
    // A key that is free may yet move Ven, so only one that stays bound is given this promise.
    let effect =
        if action.send.is_some() && action.key_digest.is_some() { "No Ven moved." } else { "Nothing was done." };
    let key = if action.key_digest.is_some() { " with a new idempotency_key" } else { "" };
    match state {
        _ if action.cancellation == Some(Cancellation::Restored) => {
            "It may have gone through. Do not call again until the user has checked in Hub Culture.".into()
        }
        Denied => format!("{effect} Only if the user asks for it again, call again{key}."),
        _ => format!("{effect} If the user still wants it, call again{key}."),
    }
}
