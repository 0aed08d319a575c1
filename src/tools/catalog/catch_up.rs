//! Everything that is new, in one call.

use std::cmp::Reverse;

use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::{self, ListedAction};
use super::events::starting_on;
use crate::domain::{DAY, HubId, Scope, Time, ToolError};
use crate::tools::gather::{Bound, Coverage, Gap, Gaps, Gathered, Gatherer, Scan, Window};
use crate::tools::results::{Room, Shown};
use crate::tools::{About, Access, Call, Card, Kind, Tool, Trial};
use crate::upstream::Record;
use crate::upstream::hubid::hubs::{self, ALL_HUBS, Article, Event, Post};
use crate::upstream::hubid::messages::{self, Alert, AlertFilter, Mailbox, Thread};
use crate::upstream::hubid::people::{self, Direction, FriendRequest};
use crate::upstream::hubid::wallet::{self, Transaction};

const DAYS_AHEAD: u32 = 7;
/// An event that began this long ago may still be on.
const DAYS_BEHIND: u32 = 31;
/// Over this, texts are cut shorter: it is a summary, and the other tools give any item whole.
const COMFORTABLE_CHARS: usize = 23_000;
/// Each takes two requests at a time, so a member of many hubs still has requests left for the other sections.
const HUBS_AT_ONCE: usize = Gatherer::MAX_AT_ONCE / 2;

const ADVICE: &str = "Ask each such section's own tool: with the same since for messages, posts, news and \
                      transactions, with filter all for alerts, and with since today for events.";

pub struct CatchUp;

#[derive(Deserialize, JsonSchema)]
pub struct Since {
    since: Option<Bound>,
}

/// A section is present only if the caller has the tool that gives it.
#[derive(Serialize, JsonSchema)]
pub struct Summary {
    caller_id: HubId,
    since: String,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    messages: Option<Vec<Shown<Thread>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alerts: Option<Vec<Shown<Alert>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    friend_requests: Option<Vec<Shown<FriendRequest>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    posts: Option<Vec<Shown<InHub<Post>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    news: Option<Vec<Shown<InHub<Article>>>>,
    /// Those that the posts and the news are from.
    #[serde(skip_serializing_if = "Option::is_none")]
    hubs: Option<Vec<Shown<HubName>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transactions: Option<Vec<Shown<Transaction>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<Shown<Event>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<Vec<Shown<ListedAction>>>,
}

#[derive(Serialize, JsonSchema)]
struct InHub<T> {
    hub_id: i64,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize, JsonSchema)]
struct HubName {
    id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

impl Tool for CatchUp {
    const ABOUT: About = About::new("catch_up", "Catch up", Scope::ProfileRead, Kind::Read)
        .or_scopes(Scope::READS)
        .describe(
            "What did I miss? All that is new since then (a day ago, if left out): messages, alerts, posts and news in \
             the caller's hubs, and transactions. Also pending friend requests, the next seven days' events, and \
             actions that wait for approval.",
        )
        .tried_with(&[Trial::with(r#"{"since":"2000-01-01"}"#)])
        .shown_in(Card::CatchUp);
    type Input = Since;
    type Output = Summary;

    async fn run(call: &Call, input: Since) -> Result<Summary, ToolError> {
        let now = call.cx().now();
        let since = input.since.map_or(now - DAY, Bound::start);
        let window = Window { since: Some(since), until: None };
        let gatherer = Gatherer::new(call);
        let source = Source { call, gatherer: &gatherer };
        let (threads, alerts, requests, transactions, events, from_hubs) = tokio::join!(
            source.read("messages_list", Scan::of(|paging| messages::threads(Mailbox::Inbox, paging)).within(window)),
            source.read(
                "messages_list_alerts",
                Scan::of(|paging| messages::alerts(AlertFilter::All, paging)).within(window)
            ),
            source.read(
                "hubid_list_friend_requests",
                Scan::of(|paging| people::friend_requests(Direction::Incoming, paging))
            ),
            source.read("ven_list_transactions", Scan::of(wallet::transactions).within(window)),
            source.read("hubs_list_events", week_ahead(now)),
            source.read_hubs(window),
        );

        let mut gaps = Gaps::default();
        let threads = note("messages", threads, &mut gaps).map(Gathered::newest_first);
        let alerts = note("alerts", alerts, &mut gaps).map(Gathered::newest_first);
        let requests = note("friend_requests", requests, &mut gaps).map(Gathered::in_order);
        let transactions = note("transactions", transactions, &mut gaps).map(Gathered::newest_first);
        let events = note("events", events, &mut gaps).map(Gathered::oldest_first);
        let FromHubs { posts, news, names, gaps: gaps_in_hubs } = from_hubs;
        gaps.absorb(gaps_in_hubs);
        let can_list_actions = call.access_to("actions_list") == Access::Open;
        let waiting = if can_list_actions { Some(actions::waiting(call).await?) } else { None };

        let sections: [&dyn Section; _] =
            [&threads, &alerts, &requests, &posts, &news, &names, &transactions, &events, &waiting];
        let room = room_for_each(&sections);
        Ok(Summary {
            caller_id: call.principal().hubid,
            since: since.to_string(),
            messages: show("messages", &threads, room, &mut gaps),
            alerts: show("alerts", &alerts, room, &mut gaps),
            friend_requests: show("friend_requests", &requests, room, &mut gaps),
            posts: show("posts", &posts, room, &mut gaps),
            news: show("news", &news, room, &mut gaps),
            hubs: show("hubs", &names, room, &mut gaps),
            transactions: show("transactions", &transactions, room, &mut gaps),
            events: show("events", &events, room, &mut gaps),
            waiting: show("waiting", &waiting, room, &mut gaps),
            coverage: gaps.coverage(ADVICE)?,
        })
    }
}

/// The events that are not over, up to the end of the seventh day.
fn week_ahead(now: Time) -> Scan<'static, Event> {
    let today = Bound::day_of(now).start();
    let days =
        Window { since: Some(today - DAY * DAYS_BEHIND), until: Some(Bound::day_of(now + DAY * DAYS_AHEAD).end()) };
    starting_on(days, ALL_HUBS).keeping(move |event| !event.is_over(now))
}

/// Reads a section only if the caller could call its own tool, so that no scope or kill switch is got round.
struct Source<'a> {
    call: &'a Call,
    gatherer: &'a Gatherer<'a>,
}

#[derive(Default)]
struct FromHubs {
    posts: Option<Vec<InHub<Post>>>,
    news: Option<Vec<InHub<Article>>>,
    names: Option<Vec<HubName>>,
    gaps: Gaps,
}

impl Source<'_> {
    async fn read<T: Record>(&self, tool: &str, scan: Scan<'_, T>) -> Option<Result<Gathered<T>, Gap>> {
        match self.call.access_to(tool) {
            Access::Open => Some(scan.read(self.gatherer).await),
            Access::SwitchedOff => Some(Err(Gap::SwitchedOff)),
            Access::NotGranted => None,
        }
    }

    async fn read_hubs(&self, window: Window) -> FromHubs {
        let mut gaps = Gaps::default();
        let mine = self.read("hubs_read_discussions", Scan::of(hubs::mine).usually_whole()).await;
        let Some(mine) = note("posts and news", mine, &mut gaps).map(Gathered::in_order) else {
            return FromHubs { gaps, ..FromHubs::default() };
        };
        let mine: Vec<_> = mine.into_iter().filter_map(|hub| Some(HubName { id: hub.id?, name: hub.name })).collect();
        let read_one = async |hub: HubName| {
            let id = hub.id;
            let wall = Scan::of(move |paging| hubs::wall(id, paging)).within(window).read(self.gatherer);
            let news = Scan::of(move |paging| hubs::news(id, paging)).within(window).read(self.gatherer);
            (hub, tokio::join!(wall, news))
        };
        let read: Vec<_> = stream::iter(mine).map(read_one).buffer_unordered(HUBS_AT_ONCE).collect().await;

        let mut posts = Vec::new();
        let mut news = Vec::new();
        let mut names = Vec::new();
        for (hub, (its_posts, its_news)) in read {
            let count = posts.len() + news.len();
            add_from(hub.id, gaps.note(format_args!("posts of hub {}", hub.id), its_posts), &mut posts);
            add_from(hub.id, gaps.note(format_args!("news of hub {}", hub.id), its_news), &mut news);
            names.extend((posts.len() + news.len() > count).then_some(hub));
        }
        names.sort_by_key(|hub| hub.id);
        FromHubs { posts: Some(posts), news: Some(news), names: Some(names), gaps }
    }
}

/// A section that is switched off is absent, as one without its scope is, but is said to be left out.
fn note<T>(name: &str, read: Option<Result<Gathered<T>, Gap>>, gaps: &mut Gaps) -> Option<Gathered<T>> {
    match read? {
        Err(Gap::SwitchedOff) => {
            gaps.add(name, [Gap::SwitchedOff]);
            None
        }
        read => Some(gaps.note(name, read)),
    }
}

/// Keeps `all` newest first.
fn add_from<T: Record>(hub_id: i64, gathered: Gathered<T>, all: &mut Vec<InHub<T>>) {
    all.extend(gathered.in_order().into_iter().map(|item| InHub { hub_id, item }));
    all.sort_by_key(|it| Reverse((it.item.time(), it.item.id())));
}

trait Section {
    fn size_in(&self, room: Room) -> usize;
}

impl<T: Serialize> Section for Option<Vec<T>> {
    fn size_in(&self, room: Room) -> usize {
        Shown::size_of(&room.fill(self.iter().flatten()))
    }
}

/// Short sections come whole, and the long ones share what is left equally.
fn room_for_each(sections: &[&dyn Section]) -> Room {
    let room = Room::LIST.tightened(COMFORTABLE_CHARS, |room| sections.iter().map(|it| it.size_in(room)).sum());
    let mut sizes: Vec<_> = sections.iter().map(|section| section.size_in(room)).collect();
    sizes.sort_unstable();
    let mut left = room.total;
    for (place, size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - place);
        if *size > share {
            return Room { total: share, ..room };
        }
        left -= size;
    }
    room
}

/// What does not fit is dropped from the end, where the oldest items are, or the furthest events.
fn show<T: Serialize>(name: &str, section: &Option<Vec<T>>, room: Room, gaps: &mut Gaps) -> Option<Vec<Shown<T>>> {
    let items = section.as_ref()?;
    let shown = room.fill(items);
    let dropped = items.len() - shown.len();
    gaps.add(format_args!("{dropped} more {name}"), (dropped > 0).then_some(Gap::TooLong));
    Some(shown)
}
