//! Searching messages and posts. HubID has no route for it, so they are read, as many as a call may.

mod hit;
mod lane;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::hit::{Hit, Wanted};
use self::lane::{Lane, Place, Searched};
use crate::domain::{HubId, Scope, ToolError, Words};
use crate::tools::gather::{Bound, Coverage, Gap, Gaps, Gatherer, Window};
use crate::tools::results::{Room, Shown};
use crate::tools::{About, Access, Call, Kind, Tool, Trial};

/// Leaves space for the cursor.
const HITS: Room = Room { total: 35_000, ..Room::LIST };

pub struct Search;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    #[schemars(length(min = 1, max = 200))]
    query: String,
    #[schemars(range(min = 1))]
    from_user_id: Option<HubId>,
    since: Option<Bound>,
    until: Option<Bound>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Hits {
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
    items: Vec<Shown<Hit>>,
}

/// Where to go on from, in the threads and in the hubs.
#[derive(Serialize, Deserialize)]
struct Cursor(Place, Place);

impl Tool for Search {
    const ABOUT: About =
        About::new("search_messages_and_posts", "Search messages and posts", Scope::MessagesRead, Kind::Read)
            .or_scopes(&[Scope::HubsRead])
            .describe(
                "Find private messages, and posts in the caller's hubs, whose text holds every word of query, in any \
                 case and with or without accents. Subjects and articles are not searched. from_user_id or since makes \
                 it much quicker; with them, * finds all that someone wrote. To search on, repeat the call with its cursor.",
            )
            .tried_with(&[Trial::with(r#"{"query":"e"}"#)]);
    type Input = Query;
    type Output = Hits;

    async fn run(call: &Call, input: Query) -> Result<Hits, ToolError> {
        let wanted = Wanted {
            words: Words::of(&input.query).ok_or_else(|| ToolError::bad_argument("query", "must hold a word"))?,
            sender: input.from_user_id,
            window: Window::between(input.since, input.until)?,
        };
        let keyring = &call.cx().settings.keyring;
        let context = format!("search cursor {} {wanted:?}", call.session.id);
        let Cursor(in_threads, in_hubs) = match &input.cursor {
            None => Cursor(Place::start(), Place::start()),
            Some(cursor) => keyring.open_token(&context, cursor).ok_or_else(|| {
                let rule = "is not one that this connection was given for the same query, from_user_id and dates";
                ToolError::bad_argument("cursor", rule)
            })?,
        };
        let mut gaps = Gaps::default();
        let mut if_open = |part, tool, place| {
            let access = call.access_to(tool);
            gaps.add(part, (access == Access::SwitchedOff).then_some(Gap::SwitchedOff));
            if access == Access::Open { place } else { Place::default() }
        };
        let in_threads = if_open("messages", "messages_get_thread", in_threads);
        let in_hubs = if_open("posts", "hubs_read_discussions", in_hubs);
        let gatherer = Gatherer::new(call);
        let lane = Lane { gatherer: &gatherer, wanted: &wanted, caller: call.principal().hubid };
        let (threads, hubs) = tokio::join!(lane.search_threads(in_threads), lane.search_hubs(in_hubs),);

        let mut hits = Vec::new();
        let [in_threads, in_hubs] = [threads, hubs].map(|Searched { hits: found, gaps: its_gaps, rest }| {
            hits.extend(found);
            gaps.absorb(its_gaps);
            rest
        });
        hits.sort_by_cached_key(|hit| Reverse(hit.time()));
        let items = HITS.fill(&hits);
        let dropped = hits.len() - items.len();
        gaps.add(format_args!("{dropped} older matches"), (dropped > 0).then_some(Gap::TooLong));

        let is_finished = in_threads.is_end() && in_hubs.is_end();
        let cursor = (!is_finished).then(|| keyring.seal_token(&context, &Cursor(in_threads, in_hubs)));
        let advice = match dropped {
            0 => "Unless this is enough, repeat the call with this cursor.",
            _ => "Narrow the search with more words, from_user_id, or since and until.",
        };
        Ok(Hits { coverage: gaps.coverage(advice)?, cursor, items })
    }
}
