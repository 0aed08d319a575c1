//! The code of a tool as a value, with the types of its arguments and its result erased.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::permit::Permit;
use super::tool::WriteTool;
use super::{About, Call, Kind, Tool};
use crate::actions::{Done, Granted, Plan};
use crate::domain::{ActionState, Audience, Principal, ToolError};

type Work<T> = BoxFuture<'static, Result<T, ToolError>>;
/// Checks a call's arguments. Nothing else happens until the work is polled.
type Begin<T> = Box<dyn Fn(Call, &str) -> Result<Work<T>, ToolError> + Send + Sync>;
/// Makes a write, once that has been granted.
pub type Act = Box<dyn FnOnce(Granted) -> Work<Done> + Send>;

pub enum Handler {
    /// Runs at once, and gives a JSON object.
    Direct(Begin<String>),
    /// Gives a plan, which goes to the claim.
    Action(Begin<(Plan, Act)>),
}

impl Handler {
    pub fn of_tool<T: Tool>() -> Self {
        Self::of_fn(T::ABOUT, T::check, T::audience, async |call, input| T::run(&call, input).await)
    }

    /// A tool that has no [`Permit`], and so writes only to things of its own.
    pub fn of_fn<I, O, F>(
        about: About,
        check: fn(Principal, &I) -> Result<(), ToolError>,
        audience: fn(&I) -> Option<Audience>,
        run: impl Fn(Call, I) -> F + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + Send + 'static,
        O: Serialize,
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
    {
        if about.kind == Kind::Read || about.is_bookkeeping {
            return Self::Direct(Box::new(move |call, arguments| {
                let input = checked(&call, arguments, check)?;
                let output = run(call, input);
                Ok(Box::pin(async move { to_json(&output.await?) }))
            }));
        }
        let run = Arc::new(run);
        Self::Action(Box::new(move |call, arguments| {
            let input = checked(&call, arguments, check)?;
            let plan = match audience(&input) {
                Some(audience) => Plan::new(about.title, "for", audience.without(call.principal().hubid)),
                None => Plan::for_nobody(about.title),
            };
            let run = run.clone();
            let act: Act = Box::new(move |_| {
                Box::pin(async move {
                    let json = to_json(&run(call, input).await?).map_err(|_| ToolError::unknown())?;
                    Ok(Done { json, state: ActionState::Done, shortfall: None })
                })
            });
            Ok(Box::pin(async { Ok((plan, act)) }))
        }))
    }

    pub fn of_write<T: WriteTool>() -> Self {
        Self::Action(Box::new(|call, arguments| {
            let mut input = checked(&call, arguments, T::check)?;
            Ok(Box::pin(async move {
                let plan = T::plan(&call, &mut input).await?;
                let act: Act = Box::new(move |granted| {
                    Box::pin(async move {
                        let permit = Permit::new(call, granted);
                        let result = T::run(&permit, input).await.and_then(|output| to_json(&output));
                        permit.conclude(result)
                    })
                });
                Ok((plan, act))
            }))
        }))
    }
}

/// A type may have a rule that its schema cannot state, as `Ven` has its two decimal places.
fn checked<I: DeserializeOwned>(
    call: &Call,
    arguments: &str,
    check: fn(Principal, &I) -> Result<(), ToolError>,
) -> Result<I, ToolError> {
    let input =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(arguments)).map_err(|error| {
            let message = error.inner().to_string();
            ToolError::bad_argument(&error.path().to_string(), message.split(" at line ").next().unwrap_or(&message))
        })?;
    check(call.principal(), &input).map(|()| input)
}

fn to_json(output: &impl Serialize) -> Result<String, ToolError> {
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, output).map_err(ToolError::internal)?;
    String::from_utf8(json).map_err(ToolError::internal)
}
