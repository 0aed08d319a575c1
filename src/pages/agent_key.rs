//! The agent key field, which the consent page and the sign-in page share.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::notice::{KeyProblem, Notice, Unheeded};
use super::{PageError, Visit};
use crate::auth::credentials::{Identity, SignInError};
use crate::auth::limits::Limit;
use crate::secrets::Secret;

pub fn posted(visit: &Visit) -> Result<Option<Secret>, PageError> {
    Ok(visit.params.optional("agent_key")?.filter(|key| !key.trim().is_empty()).map(Secret::from))
}

pub async fn check(visit: &Visit, key: &Secret) -> Result<Result<Identity, KeyProblem>, PageError> {
    let limiter = &visit.oauth().limiter;
    let wrong_keys = Limit::WrongAgentKeys.of_address(visit.address());
    // Counted first, so that guesses sent together cannot all pass before one is known to be wrong.
    limiter.take_exactly(wrong_keys).await?;
    let agent = match Identity::of_agent(visit.cx(), key).await {
        Err(SignInError::Refused | SignInError::AgentAsMember) => return Ok(Err(KeyProblem::Wrong)),
        Err(SignInError::Outage(_)) => Ok(Err(KeyProblem::Outage)),
        Err(SignInError::Store(error)) => Err(error.into()),
        Ok(agent) => Ok(Ok(agent)),
    };
    limiter.give_back(wrong_keys);
    agent
}

/// The variable that opens the field, and says why.
pub fn variables(visit: &Visit) -> Value {
    let problem = match visit.notice {
        Some(Notice::Key(problem)) => Some(problem),
        Some(Notice::Unheeded(Unheeded::KeyAndMember)) => Some(KeyProblem::NotKept),
        _ => None,
    };
    context! { key_problem => Serde(problem) }
}
