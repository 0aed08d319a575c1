//! Decides which tools a caller has, and takes a call through its steps. It is closed by default.

use std::sync::Arc;

use tokio::sync::Notify;

use super::arguments::Arguments;
use super::registry::Prepared;
use super::{Call, Kind, RegisteredTool, Registry};
use crate::actions::{self, CALLER_PATIENCE, Intent};
use crate::auth::limits::Limiter;
use crate::auth::{Auth, Caller};
use crate::domain::{Time, ToolError};

pub struct Gateway {
    /// Only the tools that the settings leave on.
    tools: Vec<RegisteredTool>,
    pub auth: Arc<Auth>,
    pub limiter: Arc<Limiter>,
}

impl Gateway {
    pub fn new(registry: Registry, auth: Arc<Auth>, limiter: Arc<Limiter>) -> Self {
        let on = |entry: &RegisteredTool| entry.why_off(&auth.cx.settings).is_none();
        Self { tools: registry.into_entries().filter(on).collect(), auth, limiter }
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

    /// Gives the result as a JSON object. `waiting` is notified when a streaming tool begins its long wait.
    pub async fn call(
        &self,
        caller: &Caller,
        tool: &RegisteredTool,
        arguments: &str,
        now: Time,
        waiting: Option<Arc<Notify>>,
    ) -> Result<String, ToolError> {
        let cx = &self.auth.cx;
        let result = match self.run(caller, tool, arguments, now, waiting).await {
            Ok(json) if json.len() > cx.settings.max_result_bytes => Err(too_large(tool, cx.settings.max_result_bytes)),
            result => result.map_err(|error| tool.about.advise(error)),
        };
        let outcome = result.as_ref().map_or_else(Into::into, |_| "ok");
        cx.metrics.tool_call(tool.about.name, outcome, || cx.now().since(now));
        tracing::debug!(tool = tool.about.name, outcome, "tool call");
        result
    }

    async fn run(
        &self,
        caller: &Caller,
        tool: &RegisteredTool,
        arguments: &str,
        now: Time,
        waiting: Option<Arc<Notify>>,
    ) -> Result<String, ToolError> {
        let (about, session) = (&tool.about, &caller.session);
        let may_write = about.kind != Kind::Read;
        if !about.is_open_to(caller.scopes) {
            return Err(ToolError::MissingScope);
        }
        let mut call = Call {
            auth: self.auth.clone(),
            limiter: self.limiter.clone(),
            session: session.clone(),
            scopes: caller.scopes,
            key: None,
            may_write,
            waiting,
        };
        // A write is counted with its claim.
        if !may_write {
            call.count_read(now)?;
        }
        let Arguments { json: arguments, key } = tool.rule.read(arguments)?;
        call.key = key.clone();
        let Prepared { spend, run } = (tool.prepare)(call, &arguments)?;

        if may_write {
            let intent =
                Intent { caller: caller.clone(), tool: about.name, scopes: about.scopes, arguments, key, spend };
            return Box::pin(actions::perform(&self.auth.cx, intent, run)).await;
        }
        let done = match about.streams {
            true => run.await,
            false => tokio::time::timeout(CALLER_PATIENCE, run)
                .await
                .unwrap_or(Err(ToolError::Outage(about.service.title()))),
        };
        Ok(done?.json)
    }
}

fn too_large(tool: &RegisteredTool, most: usize) -> ToolError {
    ToolError::Refused(match tool.about.kind {
        Kind::Read => format!(
            "The result is over this connector's limit of {most} bytes. Ask for less, such as with a smaller limit."
        ),
        _ => format!(
            "The action was done, so do not repeat it, but its result is over this connector's limit of {most} bytes."
        ),
    })
}
