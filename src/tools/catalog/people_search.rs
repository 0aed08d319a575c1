//! Finding a person. A send may follow, so a friend must never be mistaken for a stranger of the same name.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError, Words};
use crate::tools::gather::{Gaps, Gatherer, Scan};
use crate::tools::results::Listing;
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::people::{self, User};

const MAX_MATCHES: usize = 200;

pub struct Search;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    #[schemars(length(min = 3, max = 50))]
    search: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Match {
    #[serde(flatten)]
    user: User,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    friend: bool,
}

impl Tool for Search {
    const ABOUT: About = About::new("hubid_search", "Search for people", Scope::ProfileRead, Kind::Read)
        .describe(
            "Find anyone's user id by name or email. Friends come first, with friend: true. Two people can have one \
             name: if in doubt, ask the user which.",
        )
        .tried_with(&[Trial::borrowing("search", "hubid_get_profile", "/name")]);
    type Input = Query;
    type Output = Listing<Match>;

    async fn run(call: &Call, Query { search, paging }: Query) -> Result<Listing<Match>, ToolError> {
        let gatherer = Gatherer::new(call);
        let found = Scan::of(|paging| people::search(&search, paging)).usually_whole().until(|n| n >= MAX_MATCHES);
        // All of them: HubID's own filter knows no addresses, and its search may stop before it reaches a friend.
        let friends = Scan::of(|paging| people::friends(None, paging));
        let (found, friends) = tokio::join!(found.read(&gatherer), friends.read(&gatherer));

        let mut gaps = Gaps::default();
        let found = gaps.note("people", Ok(found?)).in_order();
        let friends = gaps.note("which people are friends", friends).in_order();
        let ids = |users: &[User]| users.iter().filter_map(|user| user.id).collect::<HashSet<_>>();
        let (found_ids, friend_ids) = (ids(&found), ids(&friends));
        let words = Words::of(&search);
        let has_the_name = |friend: &User| {
            words.as_ref().zip(friend.name.as_ref()).is_some_and(|(words, name)| words.find(name).is_some())
        };
        let missed =
            friends.into_iter().filter(|it| it.id.is_some_and(|id| !found_ids.contains(&id)) && has_the_name(it));
        let mark = |user: User| Match { friend: user.id.is_some_and(|id| friend_ids.contains(&id)), user };
        let mut matches: Vec<_> = found.into_iter().chain(missed).map(mark).collect();
        matches.sort_by_key(|it| !it.friend);

        let coverage = gaps.coverage("Search for more of the name, or ask hubid_list_friends for it.")?;
        Ok(Listing::of_all(&matches, paging.or_limit(Paging::DEFAULT_LIMIT), coverage))
    }
}
