use hub_mcp::sandbox::{Large, Listing, Order, Sandbox};
use hub_mcp::testing::Clock;

use super::caller::Caller;
use crate::support::World;

#[tokio::test]
async fn ada_is_as_busy_as_the_scale_says() {
    for scale in [1, 3] {
        let world = World::start().await;
        world.sandbox.grow(Large { scale, seed: 7 });
        let ada = Caller::sign_in(&world, world.ada.id).await;

        for (path, count) in [
            ("/v2/messages/thread/all", 320),
            ("/v2/transactions", 640),
            ("/events/list/group/0", 450),
            ("/friends", 180),
        ] {
            assert_eq!(ada.get(path).await["total"], (count * scale).to_string(), "{path}");
        }
        assert_eq!(ada.get("/user/hubs").await.as_array().unwrap().len(), 12 * scale);
        assert_eq!(ada.get("/balance").await["balance"], "1250.00");
        assert_eq!(world.sandbox.transfers(), []);
    }
}

#[test]
fn a_seed_gives_the_same_words_again_and_always_the_long_thread_and_the_key() {
    let threads = |seed| {
        let sandbox = Sandbox::start(Clock::default()).unwrap();
        sandbox.grow(Large { scale: 1, seed });
        let threads = sandbox.threads(101);
        let long = threads.iter().find(|thread| thread.id == Large::LONG_THREAD).unwrap();
        assert_eq!((long.participants.len(), long.messages.len()), (12, 120));
        let with_key = (threads.iter())
            .filter(|thread| thread.messages.iter().any(|it| it.sender == 102 && it.content.contains("key")));
        assert_eq!(with_key.map(|thread| thread.id).collect::<Vec<_>>(), [Large::KEY_THREAD]);
        threads.into_iter().flat_map(|thread| thread.messages).map(|it| it.content).collect::<Vec<_>>()
    };

    assert_eq!(threads(1), threads(1));
    assert_ne!(threads(1), threads(2));
}

#[tokio::test]
async fn every_dated_list_follows_the_order_chosen_and_unsorted_pages_miss_nothing() {
    let world = World::start().await;
    world.sandbox.grow(Large::default());
    let ada = Caller::sign_in(&world, world.ada.id).await;

    for (path, field) in [
        ("/v2/messages/thread/sent", "last"),
        ("/v2/messages/thread/81", "timestamp"),
        ("/v2/alerts", "timestamp"),
        ("/v2/transactions", "timestamp"),
        ("/wall/group/11/list", "timestamp"),
        ("/articles/group/11/news", "timestamp"),
    ] {
        let times = async |order| {
            world.sandbox.set_listing(Listing { order: Some(order), ..Listing::default() });
            let first = ada.each(&format!("{path}?limit=5"), field).await;
            [first, ada.each(&format!("{path}?offset=5&limit=999"), field).await].concat()
        };
        let oldest_first = times(Order::OldestFirst).await;
        let mut unsorted = times(Order::Unsorted).await;

        assert!(oldest_first.is_sorted() && !unsorted.is_sorted(), "{path}");
        assert!(times(Order::NewestFirst).await.iter().rev().eq(&oldest_first), "{path}");
        unsorted.sort();
        assert_eq!(unsorted, oldest_first, "{path}");
    }
}
