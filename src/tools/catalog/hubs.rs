//! Hubs and their members.

use schemars::JsonSchema;
use serde::Deserialize;

use super::no_arguments::NoArguments;
use crate::domain::{Scope, ToolError};
use crate::tools::gather::{Gaps, Gatherer, Scan};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::Counts;
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::hubs::{self, Hub};
use crate::upstream::hubid::people::User;

pub struct List;

impl Tool for List {
    const ABOUT: About = About::new("hubs_list", "List my hubs", Scope::HubsRead, Kind::Read)
        .describe("The hubs (communities) that the caller belongs to, with their ids.");
    type Input = NoArguments;
    type Output = Listing<Hub>;

    async fn run(call: &Call, _: NoArguments) -> Result<Listing<Hub>, ToolError> {
        let mut gaps = Gaps::default();
        let mine = gaps.note("hubs", Scan::of(hubs::mine).usually_whole().read(&Gatherer::new(call)).await);
        let counts = Counts { limit: mine.counts.limit.map(|limit| limit.max(mine.found.len())), ..mine.counts };
        Ok(Listing { counts, ..Listing::unpaged("hubs", &mine.in_order(), gaps, "hubs_get finds a hub by its slug.")? })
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
        .describe("One hub's whole description and terms.")
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub", "hubs_list", "/items/0/id")]);
    type Input = WhichHub;
    type Output = Shown<Hub>;

    async fn run(call: &Call, input: WhichHub) -> Result<Shown<Hub>, ToolError> {
        let name = match input.hub {
            IdOrSlug::Id(id) => id.to_string(),
            IdOrSlug::Slug(slug) => slug,
        };
        call.read(hubs::named(&name).ok_or_else(ToolError::not_found)?).await.map(Shown::whole)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct InHub {
    #[schemars(range(min = 1))]
    hub_id: i64,
    #[serde(flatten)]
    paging: Paging,
}

pub struct ListMembers;

impl Tool for ListMembers {
    const ABOUT: About = About::new("hubs_list_members", "List a hub's members", Scope::HubsRead, Kind::Read)
        .describe("The people in one hub.")
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub_id", "hubs_list", "/items/0/id")]);
    type Input = InHub;
    type Output = Listing<User>;

    async fn run(call: &Call, InHub { hub_id, paging }: InHub) -> Result<Listing<User>, ToolError> {
        Ok(Listing::of_page(call.read(hubs::members(hub_id, paging)).await?, paging))
    }
}
