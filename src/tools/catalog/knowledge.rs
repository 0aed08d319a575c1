//! The public feeds that Zeke draws on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::gather::Gaps;
use crate::tools::results::Listing;
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::hubs::{self, Article, Event, FeedName, Pavilion, StoreItem};
use crate::upstream::{Feed, Lenient};

pub struct ListKnowledge;

#[derive(Deserialize, JsonSchema)]
pub struct WhichFeed {
    feed: FeedName,
    #[serde(default = "usual_limit")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

fn usual_limit() -> usize {
    20
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Item {
    Event(Event),
    Article(Article),
    Pavilion(Pavilion),
    ForSale(StoreItem),
}

impl Tool for ListKnowledge {
    const ABOUT: About = About::new("zeke_list_knowledge", "List a public feed", Scope::HubsRead, Kind::Read)
        .describe("The start of a public feed of the whole network, the store included.")
        .tried_with(&[
            Trial::with(r#"{"feed":"events"}"#).labelled("events"),
            Trial::with(r#"{"feed":"news"}"#).labelled("news"),
            Trial::with(r#"{"feed":"pavilions"}"#).labelled("pavilions"),
            Trial::with(r#"{"feed":"store-items"}"#).labelled("store-items"),
        ]);
    type Input = WhichFeed;
    type Output = Listing<Item>;

    async fn run(call: &Call, input: WhichFeed) -> Result<Listing<Item>, ToolError> {
        match input.feed {
            FeedName::Events => head_of(call, &input, Item::Event).await,
            FeedName::News => head_of(call, &input, Item::Article).await,
            FeedName::Pavilions => head_of(call, &input, Item::Pavilion).await,
            FeedName::StoreItems => head_of(call, &input, Item::ForSale).await,
        }
    }
}

async fn head_of<T: Lenient>(call: &Call, input: &WhichFeed, item: fn(T) -> Item) -> Result<Listing<Item>, ToolError> {
    let Feed { total, head } = call.read(hubs::feed(input.feed)).await?;
    let head: Vec<_> = head.into_iter().take(input.limit).map(item).collect();
    let advice = "A feed has no further pages. hubs_list_events, hubs_read_discussions and hubs_list_pavilions do.";
    let mut listing = Listing::unpaged("items", &head, Gaps::default(), advice)?;
    listing.counts.total = Some(total);
    Ok(listing)
}
