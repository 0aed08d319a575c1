//! Zeke, and the public feeds that it draws on.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::abridge;
use crate::domain::{DAY, Scope, ToolError};
use crate::secrets::Purpose;
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::hubs::{self, Article, Event, FeedName, Pavilion, StoreItem};
use crate::upstream::{Feed, Lenient, Service};

const THREAD_LIFETIME: Duration = DAY.saturating_mul(30);

pub struct Ask;

#[derive(Deserialize, JsonSchema)]
pub struct Question {
    #[schemars(length(min = 1, max = 4000))]
    message: String,
    /// From an earlier answer, to continue that conversation.
    #[schemars(length(max = 100))]
    thread_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread_id: Option<String>,
    caller_context: bool,
}

impl Tool for Ask {
    const ABOUT: About = About::new("ask_zeke", "Ask Zeke", Scope::ZekeAsk, Kind::Read)
        .describe(
            "Ask Zeke, Hub Culture's assistant, an open question about the network or Ven. It is slow and cannot act, \
             so prefer a specific tool where one fits. caller_context says whether Zeke knew who asked.",
        )
        .with_untrusted_text()
        .needs(Service::Zeke)
        .streaming()
        .tried_with(&[Trial::with(r#"{"message":"What is Ven?"}"#)]);
    type Input = Question;
    type Output = Answer;

    async fn run(call: &Call, input: Question) -> Result<Answer, ToolError> {
        let cx = call.cx();
        let zeke = cx.upstream.zeke.as_ref().ok_or(ToolError::NoSuchTool)?;
        let owned =
            |thread: &str| cx.digests.digest(Purpose::ZekeThread, &[&call.principal().hubid.to_string(), thread]);
        let thread = input.thread_id.filter(|thread| !thread.is_empty());
        // Zeke resumes any thread that it is given, whoever began it.
        if let Some(thread) = &thread
            && !cx.store.has_zeke_thread(owned(thread), cx.now()).await?
        {
            return Err(ToolError::bad_argument(
                "thread_id",
                "is not from one of the caller's recent answers; leave it out",
            ));
        }
        let jwt = match zeke.has_read_only_mode().await {
            true => Some(call.auth().credentials.fresh_jwt(&call.session).await?),
            false => None,
        };

        call.begin_waiting();
        let said = zeke.ask(&input.message, thread.as_deref(), jwt.as_ref()).await?;
        let mut thread_id = said.thread.or(thread);
        if let Some(digest) = thread_id.as_deref().map(owned) {
            let until = cx.now() + THREAD_LIFETIME;
            // The answer is worth having even if its thread cannot be kept.
            let kept = cx.store.write(move |tx| async move { tx.keep_zeke_thread(digest, until).await }).await;
            thread_id = thread_id.filter(|_| kept.is_ok());
        }
        let answer = said.text.unwrap_or_else(|| "Zeke gave no answer.".into());
        Ok(Answer { answer, thread_id, caller_context: jwt.is_some() })
    }
}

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
pub struct Knowledge {
    total: i64,
    items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Item {
    Event(Event),
    Article(Article),
    Pavilion(Pavilion),
    ForSale(StoreItem),
}

impl Tool for ListKnowledge {
    const ABOUT: About = About::new("zeke_list_knowledge", "List a public feed", Scope::HubsRead, Kind::Read)
        .describe(
            "The start of one of Hub Culture's public feeds, across the whole network. For one hub's, use \
             hubs_list_events or hubs_read_discussions.",
        )
        .with_untrusted_text()
        .tried_with(&[
            Trial::with(r#"{"feed":"events"}"#).labelled("events"),
            Trial::with(r#"{"feed":"news"}"#).labelled("news"),
            Trial::with(r#"{"feed":"pavilions"}"#).labelled("pavilions"),
            Trial::with(r#"{"feed":"store-items"}"#).labelled("store-items"),
        ]);
    type Input = WhichFeed;
    type Output = Knowledge;

    async fn run(call: &Call, input: WhichFeed) -> Result<Knowledge, ToolError> {
        let mut knowledge = match input.feed {
            FeedName::Events => head_of(call, &input, Item::Event).await,
            FeedName::News => head_of(call, &input, Item::Article).await,
            FeedName::Pavilions => head_of(call, &input, Item::Pavilion).await,
            FeedName::StoreItems => head_of(call, &input, Item::ForSale).await,
        }?;
        for item in &mut knowledge.items {
            if let Item::Event(Event { description, .. }) | Item::ForSale(StoreItem { description, .. }) = item {
                abridge(description);
            }
        }
        Ok(knowledge)
    }
}

async fn head_of<T: Lenient>(call: &Call, input: &WhichFeed, item: fn(T) -> Item) -> Result<Knowledge, ToolError> {
    let Feed { total, head } = call.read(hubs::feed(input.feed)).await?;
    Ok(Knowledge { total, items: head.into_iter().take(input.limit).map(item).collect() })
}
