//! Requests that a member picks from their client's menu. Each is offered to those who can call its tool.

use std::collections::BTreeMap;

use rmcp::model::{self, GetPromptResult, ListPromptsResult, PromptArgument, PromptMessage, Role};

use super::error::McpError;
use super::result::McpResult;
use crate::auth::Caller;
use crate::domain::Time;
use crate::tools::Gateway;

const MAX_ARGUMENT_CHARS: usize = 200;

struct Prompt {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    tool: &'static str,
    argument: Option<Argument>,
    /// `{}` stands for the argument.
    text: &'static str,
}

struct Argument {
    name: &'static str,
    description: &'static str,
    default: &'static str,
}

const PROMPTS: [Prompt; 3] = [
    Prompt {
        name: "catch_up",
        title: "Catch me up",
        description: "What is new for you, with whatever needs an answer first.",
        tool: "catch_up",
        argument: Some(Argument {
            name: "since",
            description: "A date, or words such as Tuesday. A day ago if left out.",
            default: "a day ago",
        }),
        text: "What have I missed since {}? Call catch_up once. Start with what needs me: approvals that wait, \
               messages to answer and friend requests. Give the rest in a few lines, and say so if the result is \
               not complete. Do not send or change anything.",
    },
    Prompt {
        name: "week_ahead",
        title: "The week ahead",
        description: "The events of the next seven days.",
        tool: "hubs_list_events",
        argument: None,
        text: "What is on in the next seven days? Call hubs_list_events with since and until. List the events by \
               day, each with its local time and its place, and point out any that clash. Do not sign me up for any.",
    },
    Prompt {
        name: "spending",
        title: "My spending",
        description: "Where your Ven went, and where it came from.",
        tool: "ven_list_transactions",
        argument: Some(Argument {
            name: "period",
            description: "Such as last month, or a year. The last 30 days if left out.",
            default: "the last 30 days",
        }),
        text: "Where did my Ven go in this period: {}? Call ven_list_transactions with since and until. Report its \
               totals as they are given, then the largest transfers and whom I paid most often, and say so if the \
               result is not complete. Do not send any Ven.",
    },
];

pub fn list(gateway: &Gateway, caller: &Caller) -> McpResult<'static> {
    let prompts = offered(gateway, caller).map(Prompt::definition).collect();
    McpResult::cacheable(ListPromptsResult::with_all_items(prompts))
}

/// `arguments` is a JSON object.
pub fn get(
    gateway: &Gateway,
    caller: &Caller,
    name: &str,
    arguments: &str,
    now: Time,
) -> Result<McpResult<'static>, McpError> {
    let prompt = offered(gateway, caller).find(|prompt| prompt.name == name).ok_or(McpError::NoSuchPrompt)?;
    // The model has to turn "Tuesday" into a date, and not every client tells it today's.
    let text = format!("{} The time now is {now}.", prompt.text_with(arguments)?);
    let result = GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]);
    Ok(McpResult::plain(result.with_description(prompt.description)))
}

fn offered(gateway: &Gateway, caller: &Caller) -> impl Iterator<Item = &'static Prompt> {
    PROMPTS.iter().filter(move |prompt| gateway.list(caller).any(|tool| tool.about.name == prompt.tool))
}

impl Prompt {
    fn definition(&self) -> model::Prompt {
        let optional = |argument: &Argument| {
            vec![PromptArgument::new(argument.name).with_description(argument.description).with_required(false)]
        };
        model::Prompt::new(self.name, Some(self.description), self.argument.as_ref().map(optional))
            .with_title(self.title)
    }

    fn text_with(&self, arguments: &str) -> Result<String, McpError> {
        let given: BTreeMap<String, Option<String>> =
            serde_json::from_str(arguments).map_err(|_| McpError::BadParams("a prompt's arguments must be strings"))?;
        if given.keys().any(|name| self.argument.as_ref().is_none_or(|argument| argument.name != name)) {
            return Err(McpError::BadParams("the prompt has no such argument: prompts/list gives those that it has"));
        }
        let Some(argument) = &self.argument else { return Ok(self.text.into()) };
        let value = given.values().flatten().map(|value| value.trim()).find(|value| !value.is_empty());
        if value.is_some_and(|value| value.chars().count() > MAX_ARGUMENT_CHARS) {
            return Err(McpError::BadParams("a prompt's argument has at most 200 characters"));
        }
        Ok(self.text.replace("{}", value.unwrap_or(argument.default)))
    }
}
