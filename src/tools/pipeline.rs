//! Decides which tools a caller has, and takes a call through its steps. It is closed by default.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::arguments::Arguments;
use super::call::Shared;
use super::handler::Handler;
use super::{Call, Kind, RegisteredTool, Registry};
use crate::actions::outcome::{Answer, Listener};
use crate::actions::resume::{self, Allow};
use crate::actions::{self, CALLER_PATIENCE, DecisionError, Details, Guardian, Intent};
use crate::auth::limits::{Limit, Limiter};
use crate::auth::{Auth, Caller};
use crate::domain::{Id, Time, ToolError};
use crate::secrets::Digest;
use crate::store::Action;
use crate::upstream::Service;
use crate::upstream::hubid::lookups;

/// For the look-ups before a write. It leaves the write itself time to be answered.
const PLANNING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Gateway {
    /// Only the tools that the settings leave on.
    tools: Vec<RegisteredTool>,
    shared: Arc<Shared>,
    pub auth: Arc<Auth>,
    pub limiter: Arc<Limiter>,
}

impl Gateway {
    pub fn new(registry: Registry, auth: Arc<Auth>, limiter: Arc<Limiter>) -> Self {
        let mut tools: Vec<_> = registry.into_entries().collect();
        let scopes_by_tool = tools.iter().map(|tool| (tool.about.name, tool.about.scopes)).collect();
        tools.retain(|tool| tool.why_off(&auth.cx.settings).is_none());
        let served = tools.iter().map(|tool| tool.about.name).collect();
        let shared = Shared { auth: auth.clone(), limiter: limiter.clone(), scopes_by_tool, served };
        Self { tools, shared: Arc::new(shared), auth, limiter }
    }

    pub fn list<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a RegisteredTool> {
        self.tools.iter().filter(|tool| self.is_available(caller, tool) && tool.about.is_open_to(caller.scopes))
    }

    /// The tool of this name, whether or not the caller has its scope.
    pub fn find(&self, caller: &Caller, name: &str) -> Option<&RegisteredTool> {
        self.tools.iter().find(|tool| tool.about.name == name).filter(|tool| self.is_available(caller, tool))
    }

    fn is_available(&self, caller: &Caller, tool: &RegisteredTool) -> bool {
        (tool.available_to)(caller.session.principal) && !self.auth.kill_switches.is_off(tool.about.name)
    }

    /// `waiting` is notified when a streaming tool begins its long wait.
    pub async fn call(
        &self,
        caller: &Caller,
        tool: &RegisteredTool,
        arguments: &str,
        now: Time,
        waiting: Option<Arc<Notify>>,
    ) -> Result<Answer, ToolError> {
        let cx = &self.auth.cx;
        let answer = self.fit_for_client(tool, self.run(caller, tool, arguments, now, waiting).await);
        let outcome = answer.as_ref().map_or_else(Into::into, |_| "ok");
        cx.metrics.tool_call(tool.about.name, outcome, || cx.now().since(now));
        tracing::debug!(tool = tool.about.name, outcome, "tool call");
        answer
    }

    /// The outcome of one of the caller's held actions, once it has been decided or `patience` has run out. It makes
    /// no new action, and counts against no limit.
    pub async fn await_decision(
        &self,
        caller: &Caller,
        tool: &RegisteredTool,
        action: Id,
        patience: Duration,
    ) -> Result<Answer, ToolError> {
        let answer = actions::await_decision(&self.auth.cx, caller, action, patience, listener(caller, tool)).await;
        self.fit_for_client(tool, answer)
    }

    /// Equal for two calls of a tool exactly if their arguments and keys mean the same.
    pub fn digest_of_call(&self, tool: &RegisteredTool, arguments: &str) -> Result<Digest, ToolError> {
        let Arguments { json, key, .. } = tool.rule.read(arguments)?;
        Ok(Digest::of([tool.about.name, &json, key.as_deref().unwrap_or_default()].join("\n")))
    }

    /// Runs a held action's tool again, on its stored arguments. Says whether this approval released it.
    pub async fn approve(&self, guardian: Guardian, id: Id, allow: Allow) -> Result<bool, DecisionError> {
        let cx = &self.auth.cx;
        let action = guardian.action(&cx.store, id).await?;
        if !action.is_waiting(cx.now()) {
            return Ok(false);
        }
        let planning = async {
            let tool = self.tools.iter().find(|tool| tool.about.name == action.tool);
            let Some(RegisteredTool { handler: Handler::Action(begin), about, .. }) = tool else {
                return Err(ToolError::NoSuchTool);
            };
            let call = self.resumed_call(&action).await?;
            // A write that is held back after its release would use up the approval.
            if about.service == Service::HubId {
                cx.upstream.hubid.admit_write(call.read(lookups::me())).await?;
            }
            begin(call, &Details::of(cx, &action)?.arguments)?.await
        };
        let planned = within(PLANNING_PATIENCE, Service::HubId, planning).await;
        resume::approve(cx, guardian, action, allow, planned).await
    }

    /// An agent is read afresh, since it may have a new owner, or have lost the scope.
    async fn resumed_call(&self, action: &Action) -> Result<Call, ToolError> {
        let cx = &self.auth.cx;
        let connection = cx.store.connection(action.connection_id).await?.ok_or(ToolError::SignedOut)?;
        let session = self.auth.credentials.session(&connection)?;
        if action.principal.is_agent() {
            self.auth.credentials.confirm_owner(&session).await?;
        }
        let scopes = connection.held_scopes(cx.settings.enabled_scopes);
        Ok(Call { shared: self.shared.clone(), session, scopes, waiting: None })
    }

    async fn run(
        &self,
        caller: &Caller,
        tool: &RegisteredTool,
        arguments: &str,
        now: Time,
        waiting: Option<Arc<Notify>>,
    ) -> Result<Answer, ToolError> {
        let about = &tool.about;
        if !about.is_open_to(caller.scopes) {
            return Err(ToolError::MissingScope);
        }
        let call =
            Call { shared: self.shared.clone(), session: caller.session.clone(), scopes: caller.scopes, waiting };
        match &tool.handler {
            Handler::Direct(begin) => {
                call.count_read(now)?;
                let work = begin(call, &tool.rule.read(arguments)?.json)?;
                let json = if about.streams { work.await } else { within(CALLER_PATIENCE, about.service, work).await };
                json.map(Answer::Result)
            }
            // A write is counted with its claim.
            Handler::Action(begin) => {
                let give_up_at = Instant::now() + CALLER_PATIENCE;
                let Arguments { json: arguments, key, .. } = tool.rule.read(arguments)?;
                let planning = begin(call, &arguments)?;
                self.limiter.take(Limit::WritePlans.of_connection(caller.session.id), now)?;
                let planned = within(PLANNING_PATIENCE, Service::HubId, planning).await;
                let intent = Intent { caller: caller.clone(), tool: about.name, scopes: about.scopes, arguments, key };
                Box::pin(actions::perform(&self.auth, intent, planned, listener(caller, tool), give_up_at)).await
            }
        }
    }

    fn fit_for_client(&self, tool: &RegisteredTool, answer: Result<Answer, ToolError>) -> Result<Answer, ToolError> {
        let max_bytes = self.auth.cx.settings.max_result_bytes;
        match answer {
            Ok(Answer::Result(json)) if json.len() > max_bytes => Err(too_large(tool, max_bytes)),
            answer => answer.map_err(|error| tool.about.advise(error)),
        }
    }
}

fn listener(caller: &Caller, tool: &RegisteredTool) -> Listener {
    Listener { scopes: caller.scopes, gets_action_id: tool.gets_action_id }
}

async fn within<T>(
    patience: Duration,
    service: Service,
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    timeout(patience, work).await.unwrap_or(Err(ToolError::Outage(service.title())))
}

fn too_large(tool: &RegisteredTool, max_bytes: usize) -> ToolError {
    ToolError::Refused(match tool.about.kind {
        Kind::Read => format!(
            "The result is over this connector's limit of {max_bytes} bytes. Ask for less, such as with a smaller limit."
        ),
        _ => format!(
            "The action was done or waits for approval, so do not repeat it, but its result is over this connector's \
             limit of {max_bytes} bytes."
        ),
    })
}
