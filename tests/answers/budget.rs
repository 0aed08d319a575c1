//! No result is over 40,000 characters, and no list of tools over 20 kB.

use hub_mcp::sandbox::Fault;
use serde_json::{Value, json};

use super::busy::*;
use crate::tools::catalog::examples;
use crate::tools::schemas::{assert_fits, definitions};
use crate::tools::seat::*;

#[tokio::test]
async fn the_names_descriptions_and_input_schemas_are_under_20_kb() {
    let tools = definitions(&Seat::start().await.ada).await;
    let brief = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] });
    let bytes = tools.iter().map(brief).collect::<Value>().to_string().len();
    assert!(bytes < 20_000, "{bytes} bytes");
}

#[tokio::test]
async fn no_read_tool_passes_the_budget_whatever_a_stranger_writes() {
    let seat = Seat::start().await;
    let tools = definitions(&seat.ada).await;
    let text = |repeats| Value::from("\"🏮\" ".repeat(repeats));
    let item = |id, repeats| {
        let person = json!({ "id": ADA, "name": text(repeats) });
        let mut item = json!({
            "id": id, "thread": 1, "timestamp": seat.clock.now().seconds(), "start": seat.date(1), "user": person,
            "sender": person, "participants": vec![json!({ "id": 7, "name": "Someone Else" }); repeats / 4],
        });
        for field in ["name", "title", "subject", "message", "content", "description", "address", "currency"] {
            item[field] = text(repeats);
        }
        item
    };
    let many: Value = (1..=50).map(|id| item(id, 40)).collect();
    let mut largest = 0;

    for data in [
        item(1, 3000),
        json!({ "total": 1, "items": [item(1, 3000)] }),
        json!({ "total": 50, "limit": 50, "items": many }),
    ] {
        seat.sandbox.fault("GET /user/hubs", success(json!([item(1, 3000)])).always());
        seat.sandbox.fault("*", Fault::reply(200, data).always());
        for (name, arguments, ..) in examples() {
            let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
            if tool["annotations"]["readOnlyHint"] == true
                && let Some(result) = seat.ada.call(&name, arguments).await.data()
            {
                assert!(size(result) <= 40_000, "{name} gave {} characters", size(result));
                assert_fits(result, &tool["outputSchema"]);
                largest = largest.max(size(result));
            }
        }
        seat.sandbox.clear_faults();
    }
    assert!(largest > 30_000);
}

#[tokio::test]
async fn a_page_that_would_be_too_long_has_fewer_items_and_paging_on_misses_none() {
    let seat = Seat::start().await;
    let thread = seat.sandbox.start_thread(&[BRAM, ADA], "Minutes", "First");
    for _ in 0..29 {
        seat.sandbox.say(thread, BRAM, &"Item carried. ".repeat(250));
    }
    let mut ids = Vec::new();
    let mut offset = json!(0);
    while !offset.is_null() {
        let mut page =
            seat.ask("messages_get_thread", json!({ "thread_id": thread, "offset": offset, "limit": 50 })).await;
        assert!(each(&page["items"], "id").len() < 15);
        ids.extend(each(&page["items"], "id"));
        offset = page["next_offset"].take();
    }
    let latest = seat.ask("messages_get_thread", json!({ "thread_id": thread, "limit": 50 })).await;

    assert_eq!(ids, seat.sandbox.threads(ADA).pop().unwrap().messages.iter().map(|it| it.id).collect::<Vec<_>>());
    assert_eq!(each(&latest["items"], "id"), ids[latest["offset"].as_u64().unwrap() as usize..]);
}

#[tokio::test]
async fn text_in_a_list_is_cut_at_a_word_and_comes_whole_with_a_limit_of_one() {
    let seat = Seat::start().await;
    let text = "lanterns ".repeat(500) + "end";
    seat.sandbox.say(71, BRAM, &text);

    let listed = seat.ask("messages_list", json!({})).await["items"].take();
    let alone = seat.ask("messages_list", json!({ "limit": 1 })).await["items"][0].take();

    assert_eq!(listed[0]["lastMessage"]["content"], "lanterns ".repeat(65) + "lanterns…");
    assert_eq!([listed[0].get("truncated"), listed[1].get("truncated")], [Some(&json!(true)), None]);
    assert_eq!((&alone["lastMessage"]["content"], alone.get("truncated")), (&json!(text), None));
}

#[tokio::test]
async fn a_long_rate_history_drops_its_oldest_rows() {
    let seat = Seat::start().await;
    let rows: Value =
        (0..2000).map(|day| json!({ "id": day, "amount": "0.1070", "date": seat.date(day - 1999) })).collect();

    let history =
        seat.call_with(Fault::reply(200, rows), "ven_get_rate_history", json!({ "currency": "USD" })).await.assert_ok();

    assert_partial(&history, "older rates");
    assert!(history["items"][0]["id"] == 1999 && size(&history) <= 40_000);
}
