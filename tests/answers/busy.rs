//! Ada on the large network, and ways to read what she is told.

use hub_mcp::sandbox::{Large, Listing, Order};
use hub_mcp::testing::Time;
use serde_json::Value;

use crate::support::{DAY, setup};
use crate::tools::seat::Seat;

pub const BRAM: u64 = 102;
pub const CLEO: u64 = 103;

/// With no limit on reads that a test could reach.
pub async fn unhurried() -> Seat {
    Seat::of(setup().set("RATE_LIMIT_READ_PER_MINUTE", 10_000)).await
}

pub async fn busy(scale: usize) -> Seat {
    let seat = unhurried().await;
    seat.sandbox.grow(Large { scale, seed: 0 });
    seat
}

/// Each way of sorting, and a server that gives smaller pages than it is asked for and ignores `startTime`.
pub fn listings() -> [Listing; 4] {
    let sorted = |order| Listing { order: Some(order), ..Listing::default() };
    let stingy = Listing { max_page: 17, heeds_start_time: false, ..Listing::default() };
    [sorted(Order::NewestFirst), sorted(Order::OldestFirst), sorted(Order::Unsorted), stingy]
}

impl Seat {
    /// The date so many days from now, or ago.
    pub fn date(&self, days: i32) -> String {
        let distance = DAY * days.unsigned_abs();
        date_of(if days < 0 { self.clock.now() - distance } else { self.clock.now() + distance })
    }

    pub async fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.ada.call(tool, arguments).await.assert_ok()
    }

    /// The result, and how many requests it took.
    pub async fn ask_counting(&self, tool: &str, arguments: Value) -> (Value, usize) {
        let before = self.count("*");
        let result = self.ask(tool, arguments).await;
        (result, self.count("*") - before)
    }
}

pub fn date_of(time: Time) -> String {
    time.to_string()[..10].into()
}

/// One numeric field of each item.
#[track_caller]
pub fn each(items: &Value, field: &str) -> Vec<u64> {
    items.as_array().unwrap().iter().map(|item| item[field].as_u64().unwrap()).collect()
}

pub fn sorted(mut ids: Vec<u64>) -> Vec<u64> {
    ids.sort_unstable();
    ids
}

pub fn size(result: &Value) -> usize {
    result.to_string().encode_utf16().count()
}

#[track_caller]
pub fn assert_partial(result: &Value, words: &str) {
    let heading = [&result["complete"], &result["left_out"], &result["next_step"]];
    assert!(result["complete"] == false && result["next_step"].is_string(), "{heading:?}");
    assert!(result["left_out"].to_string().contains(words), "{heading:?}");
}
