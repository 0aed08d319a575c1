//! A hub's wall and its news.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::scan::Reader;
use crate::tools::gather::{Bound, Coverage, Gap, Gaps, Gathered, Gatherer, Scan, Window};
use crate::tools::results::{Listing, Room, Shown};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::hubs::{self, Article, Post};
use crate::upstream::hubid::{Paging, Request};
use crate::upstream::{Page, Record};

pub struct ReadDiscussions;

#[derive(Deserialize, JsonSchema)]
pub struct WhichDiscussions {
    #[schemars(range(min = 1))]
    hub_id: i64,
    since: Option<Bound>,
    only: Option<Part>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Part {
    Posts,
    News,
}

#[derive(Serialize, JsonSchema)]
pub struct Discussions {
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    discussions: Option<Listing<Post>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    news: Option<Listing<Article>>,
}

impl Tool for ReadDiscussions {
    const ABOUT: About = About::new("hubs_read_discussions", "Read a hub's posts", Scope::HubsRead, Kind::Read)
        .describe("One hub's wall posts and news articles. For a whole article: only news, its offset, limit 1.")
        .ids_from("hubs_list")
        .tried_with(&[Trial::borrowing("hub_id", "hubs_list", "/items/0/id")]);
    type Input = WhichDiscussions;
    type Output = Discussions;

    async fn run(call: &Call, input: WhichDiscussions) -> Result<Discussions, ToolError> {
        let gatherer = Gatherer::new(call);
        let (posts, news) =
            tokio::join!(input.read(&gatherer, Part::Posts, hubs::wall), input.read(&gatherer, Part::News, hubs::news));
        let mut gaps = Gaps::default();
        let half = Room::LIST.less(if news.is_some() { Room::LIST.total / 2 } else { 0 });
        let discussions = posts.and_then(|posts| input.show(Part::Posts, posts, half, &mut gaps));
        let rest = Room::LIST.less(discussions.as_ref().map_or(0, |posts| Shown::size_of(&posts.items)));
        let news = news.and_then(|news| input.show(Part::News, news, rest, &mut gaps));
        Ok(Discussions { coverage: gaps.coverage("Give a later since, or only one part.")?, discussions, news })
    }
}

enum Read<T> {
    OnePage(Page<T>),
    AllSince(Gathered<T>),
}

impl WhichDiscussions {
    /// Nothing, if the part is not asked for.
    async fn read<T: Record>(
        &self,
        gatherer: &Gatherer<'_>,
        part: Part,
        route: fn(i64, Paging) -> Request<Page<T>>,
    ) -> Option<Result<Read<T>, Gap>> {
        if self.only.is_some_and(|only| only != part) {
            return None;
        }
        let route = |paging| route(self.hub_id, paging);
        Some(match self.since {
            None => gatherer.read(route(self.paging)).await.map(Read::OnePage),
            since => Scan::of(route).within(Window::since(since)).read(gatherer).await.map(Read::AllSince),
        })
    }

    fn show<T: Record + Serialize>(
        &self,
        part: Part,
        read: Result<Read<T>, Gap>,
        room: Room,
        gaps: &mut Gaps,
    ) -> Option<Listing<T>> {
        Some(match gaps.attempt(part, read)? {
            Read::OnePage(page) => {
                gaps.add(part, page.any_unusable.then_some(Gap::Unreadable));
                Listing::of_page_in(room, page, self.paging)
            }
            Read::AllSince(all) => Listing::of_all_in(room, &gaps.note(part, Ok(all)).newest_first(), self.paging),
        })
    }
}
