//! Hubs, their members and their discussions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NoArguments;
use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Page;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::hubs::{self, Article, Hub, Post};
use crate::upstream::hubid::people::User;

pub struct List;

impl Tool for List {
    const ABOUT: About = About::new("hubs_list", "List my hubs", Scope::HubsRead, Kind::Read)
        .describe("The hubs (communities) that the caller belongs to, with the ids that the other hubs_ tools take.")
        .with_untrusted_text();
    type Input = NoArguments;
    type Output = Page<Hub>;

    async fn run(call: &Call, _: NoArguments) -> Result<Page<Hub>, ToolError> {
        call.read(hubs::mine()).await
    }
}

pub struct Get;

#[derive(Deserialize, JsonSchema)]
pub struct WhichHub {
    /// Its id, or its slug (url in hubs_list).
    hub: IdOrSlug,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum IdOrSlug {
    // First, or a slug such as "1e3" would be read as a number.
    Slug(#[schemars(length(min = 1))] String),
    Id(#[schemars(range(min = 1))] i64),
}

impl Tool for Get {
    const ABOUT: About = About::new("hubs_get", "Get a hub", Scope::HubsRead, Kind::Read)
        .describe("One hub's description and terms. For its posts, use hubs_read_discussions.")
        .with_untrusted_text()
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub", "hubs_list", "/items/0/id")]);
    type Input = WhichHub;
    type Output = Hub;

    async fn run(call: &Call, input: WhichHub) -> Result<Hub, ToolError> {
        let name = match input.hub {
            IdOrSlug::Id(id) => id.to_string(),
            IdOrSlug::Slug(slug) => slug,
        };
        call.read(hubs::named(&name).ok_or_else(ToolError::not_found)?).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct InHub {
    /// From hubs_list.
    #[schemars(range(min = 1))]
    hub_id: i64,
    #[serde(flatten)]
    paging: Paging,
}

pub struct ListMembers;

impl Tool for ListMembers {
    const ABOUT: About = About::new("hubs_list_members", "List a hub's members", Scope::HubsRead, Kind::Read)
        .describe("The people in one hub, with their user ids.")
        .with_untrusted_text()
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub_id", "hubs_list", "/items/0/id")]);
    type Input = InHub;
    type Output = Page<User>;

    async fn run(call: &Call, input: InHub) -> Result<Page<User>, ToolError> {
        call.read(hubs::members(input.hub_id, input.paging)).await
    }
}

pub struct ReadDiscussions;

#[derive(Serialize, JsonSchema)]
pub struct Discussions {
    discussions: Page<Post>,
    news: Page<Article>,
}

impl Tool for ReadDiscussions {
    const ABOUT: About = About::new("hubs_read_discussions", "Read a hub's posts", Scope::HubsRead, Kind::Read)
        .describe("One hub's wall posts and news articles. For private messages, use messages_list.")
        .with_untrusted_text()
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub_id", "hubs_list", "/items/0/id")]);
    type Input = InHub;
    type Output = Discussions;

    async fn run(call: &Call, InHub { hub_id, paging }: InHub) -> Result<Discussions, ToolError> {
        let (discussions, news) =
            tokio::try_join!(call.read(hubs::wall(hub_id, paging)), call.read(hubs::news(hub_id, paging)))?;
        Ok(Discussions { discussions, news })
    }
}
