//! Asking mid-call: a client that can open a URL is asked to open a held action's page, and then repeats its call.
//!
//! The client's answer decides nothing. Only the guardian does, on that page: some clients answer by themselves.

use std::time::Duration;

use rmcp::model::{ElicitRequest, ElicitRequestParams, InputRequest, InputRequiredResult};
use serde::{Deserialize, Serialize};

use super::result::McpResult;
use crate::actions::outcome::Held;
use crate::auth::Caller;
use crate::domain::{Id, Time};
use crate::tools::{Gateway, RegisteredTool};

/// Names our one question in `inputRequests`, and its answer in `inputResponses`.
pub const QUESTION: &str = "approval";
/// Several clients give a tool 60 s.
pub const DECISION_PATIENCE: Duration = Duration::from_secs(50);

/// What `requestState` holds. It is sealed, so any replica can read it and no client can.
#[derive(Serialize, Deserialize)]
struct State {
    action: String,
    expires_at_millis: i64,
}

/// One connection's call, with the arguments that it was first made with. A `requestState` opens for no other.
pub struct Binding<'a> {
    gateway: &'a Gateway,
    context: String,
}

impl<'a> Binding<'a> {
    /// Nothing, for arguments that cannot have made an action.
    pub fn of(gateway: &'a Gateway, caller: &Caller, tool: &RegisteredTool, arguments: &str) -> Option<Self> {
        let call = gateway.digest_of_call(tool, arguments).ok()?;
        Some(Self { gateway, context: format!("request-state {} {call}", caller.session.id) })
    }

    /// The question has no word that a stranger or the model wrote, since the client shows it as the server's own.
    pub fn ask(&self, title: &str, held: &Held) -> McpResult<'static> {
        let state = State { action: held.action_id.to_string(), expires_at_millis: held.expires_at.millis() };
        let request_state = self.gateway.auth.cx.settings.keyring.seal_token(&self.context, &state);
        let question = ElicitRequest::new(ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: format!("{title}: this needs approval, and nothing has left yet. Open the page to review it."),
            url: held.approval_url.clone(),
            // 2026-07-28 has no such field, but Codex cannot read the question without it.
            elicitation_id: state.action,
        });
        let questions = [(QUESTION.into(), InputRequest::Elicitation(question))].into();
        McpResult::input_required(InputRequiredResult::new(Some(questions), Some(request_state)))
    }

    /// The action that a repeated call is about.
    pub fn action(&self, request_state: &str, now: Time) -> Option<Id> {
        let state: State = self.gateway.auth.cx.settings.keyring.open_token(&self.context, request_state)?;
        state.action.parse().ok().filter(|_| now < Time::from_millis(state.expires_at_millis))
    }
}
