//! Whom each write reaches, and so whether it waits.

use hub_mcp::sandbox::{Fault, Listing, Sandbox};
use serde_json::{Value, json};

use super::fixture::{ADA, BRAM, CLEO, DOV, choose, guarded, message};
use crate::money::payer::{payment, with};
use crate::support::{DAY, World};
use crate::tools::seat::success;

const THREAD: &str = "GET /v2/messages/thread/{id}";

fn event(private: bool, share: bool) -> Value {
    json!({
        "hub_id": 11, "title": "Knots", "description": "Bring rope.", "address": "The quay", "private": private, "share": share,
        "start_date": "2031-05-01", "start_time": "10:00", "end_date": "2031-05-01", "end_time": "12:00",
    })
}

fn reply(thread: u64) -> Value {
    json!({ "thread_id": thread, "content": "Yes" })
}

#[tokio::test]
async fn the_list_starts_empty_and_one_visit_opens_each_audience() {
    let (world, ada) = guarded().await;
    let request = |key: &str| json!({ "from_user_id": CLEO, "amount": 3, "message": key, "idempotency_key": key });
    for (tool, first, second) in [
        ("messages_send", message(&[BRAM], "One"), message(&[BRAM, ADA], "Two")),
        ("ven_request", request("first request"), request("second request")),
        ("hubs_post_discussion", json!({ "hub_id": 11, "message": "One" }), json!({ "hub_id": 11, "message": "Two" })),
        ("hubid_set_status", json!({ "message": "One" }), json!({ "message": "Two" })),
    ] {
        let before = world.delivered().len();
        let held = ada.connection.is_held(tool, first).await;
        assert_eq!(world.delivered().len(), before, "{tool}");

        ada.answers(&held, "allow").await;
        let requests = world.sandbox.requests("*").len();
        ada.connection.goes(tool, second).await;

        assert_eq!((world.delivered().len(), world.sandbox.requests("*").len()), (before + 2, requests + 1), "{tool}");
    }
    // Bram and Cleo are all the others in this thread, and the list outlives a connection.
    world.connect(&world.ada, &[]).await.connection.goes("messages_reply", reply(71)).await;
    ada.connection.is_held("hubs_post_discussion", json!({ "hub_id": 12, "message": "One" })).await;
}

#[tokio::test]
async fn approving_once_befriending_or_being_written_to_puts_nobody_on_the_list() {
    let (world, ada) = guarded().await;
    let app = &ada.connection;
    ada.answers(
        &app.is_held("hubid_answer_friend_request", json!({ "request_id": DOV, "accept": true })).await,
        "approve",
    )
    .await;
    ada.answers(&app.is_held("messages_send", message(&[DOV], "One")).await, "approve").await;
    world.sandbox.pay(DOV, ADA, 100, "A gift");

    app.is_held("messages_send", message(&[DOV], "Two")).await;
    app.is_held("messages_reply", reply(74)).await;
    app.is_held("hubid_send_friend_request", json!({ "user_id": Sandbox::STRANGER, "message": "Hello" })).await;
    assert_eq!(world.delivered().len(), 2);
}

#[tokio::test]
async fn a_person_gets_no_more_ven_unasked_than_their_amount() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("ven_send", payment(20, "first")).await;
    ada.submits(held["approval_url"].as_str().unwrap(), "/approvals/", |form| {
        form.set("decision", "allow").set("allow_per_24h", "30")
    })
    .await;

    // What was approved does not count against it.
    ada.pays(&payment(25, "second")).await;
    assert!(
        ada.connection.is_held("ven_send", payment(5.01, "third")).await["reason"]
            .as_str()
            .unwrap()
            .contains("24 hours")
    );
    world.connect(&world.ada, &[]).await.pays(&payment(5, "fourth")).await;
    ada.asks(&payment(0.01, "fifth")).await;

    world.clock.advance(DAY);
    ada.pays(&payment(30, "sixth")).await;
    assert_eq!(world.moved(), [2000, 2500, 500, 3000]);
}

#[tokio::test]
async fn someone_allowed_for_a_message_gets_no_ven() {
    let (_world, ada) = guarded().await;
    ada.allows("messages_send", message(&[BRAM], "One")).await;

    ada.asks(&payment(0.01, "a crumb")).await;
}

#[tokio::test]
async fn a_link_or_a_tag_is_held_in_any_argument_whoever_it_is_for() {
    let (world, ada) = guarded().await;
    let app = &ada.connection;
    ada.allows("ven_send", payment(20, "first")).await;
    ada.allows("hubs_create_event", event(true, false)).await;

    for (tool, arguments) in [
        ("messages_send", message(&[BRAM], "See example\u{200b}.org")),
        ("messages_send", with(&message(&[BRAM], "Hi"), json!({ "subject": "<img src=x>" }))),
        ("ven_send", with(&payment(1, "a link"), json!({ "purpose": "www.example" }))),
        ("hubs_create_event", with(&event(true, false), json!({ "ticket_link": "https://tickets.example/1" }))),
        ("hubs_create_event", with(&event(true, false), json!({ "address": "maps.example.com" }))),
    ] {
        assert_eq!(app.is_held(tool, arguments).await["reason"], "It holds a link or HTML.");
    }
    let harmless = format!("Node.js is at https://hubculture.com/hubs and {}/connections.", world.site.url);
    app.goes("messages_send", message(&[BRAM], &harmless)).await;
}

#[tokio::test]
async fn a_link_is_pointed_out_even_where_a_new_audience_holds_the_action_first() {
    let (world, ada) = guarded().await;

    let held = ada.connection.is_held("messages_send", message(&[DOV], "See example.com")).await;

    let page = world.site.browser().open(held["approval_url"].as_str().unwrap(), &world.ada).await;
    for told in [held["reason"].as_str().unwrap(), &page.text] {
        assert!(told.contains("not on the allowed list") && told.contains("holds a link"), "{told}");
    }
}

#[tokio::test]
async fn an_address_is_the_one_user_who_has_it_and_leaves_as_their_id() {
    let (world, ada) = guarded().await;
    let held = ada.connection.is_held("ven_send", payment(20, "first")).await;
    let url = held["approval_url"].as_str().unwrap();
    ada.submits(url, "/approvals/", |form| choose(form, "allow").set("allow_per_24h", "20")).await;
    let to = |address: &str, name| with(&payment(1, name), json!({ "to_user_id": null, "to_email": address }));
    let holders =
        |ids: &[u64]| success(ids.iter().map(|id| json!({ "id": id, "email": "Bram@Sandbox.example" })).collect());

    world.sandbox.fault("GET /users/search", holders(&[BRAM, BRAM]));
    assert_eq!(ada.pays(&to("bram@sandbox.EXAMPLE", "one holder")).await["to"], BRAM);
    assert_eq!(world.sandbox.transfers()[1].email, None);

    for (address, ids) in
        [("bram@sandbox.example", &[BRAM, CLEO][..]), ("bram+1@sandbox.example", &[BRAM]), ("a@b.example", &[])]
    {
        world.sandbox.fault("GET /users/search", holders(ids));
        ada.asks(&to(address, address)).await;
    }
    ada.send(&to(&world.ada.email.to_uppercase(), "own")).await.assert_error("the caller's own address");
    for nobody in [json!({ "total": 0 }), json!({ "items": null })] {
        world.sandbox.fault("GET /users/search", success(nobody));
        ada.send(&to(&world.ada.email, "own")).await.assert_error("the caller's own address");
    }
    let own_id = json!({ "user_id": ADA, "message": "Hello" });
    ada.connection.call("hubid_send_friend_request", own_id).await.assert_error("the caller's own id");
    let both = json!({ "user_id": BRAM, "email": "a@b.example", "message": "Hello" });
    ada.connection.call("hubid_send_friend_request", both).await.assert_error("exactly one");
    assert_eq!(world.moved().len(), 2);
}

#[tokio::test]
async fn an_address_that_is_nobodys_cannot_be_put_on_the_list() {
    let (world, ada) = guarded().await;
    let invitation = |text| json!({ "email": "new@elsewhere.example", "message": text });

    ada.allows("hubid_send_friend_request", invitation("Hello")).await;

    ada.connection.is_held("hubid_send_friend_request", invitation("Hello again")).await;
    assert_eq!(world.count("allowed").await, 0);
}

#[tokio::test]
async fn a_reply_waits_for_anyone_whom_any_page_of_the_thread_names() {
    let (world, ada) = guarded().await;
    ada.allows("messages_send", message(&[BRAM], "One")).await;
    let page = |items: Value| success(json!({ "total": 11, "items": items }));
    let from_bram = || json!({ "sender": BRAM, "participants": [ADA, { "id": "102" }] });
    let first_page = || page((0..10).map(|id| with(&from_bram(), json!({ "id": id }))).collect());

    for (place, someone) in [
        ("sender", json!({ "id": DOV })),
        ("creator", json!(DOV.to_string())),
        ("recipients", json!([BRAM, DOV])),
        ("participants", json!({ "3": { "id": DOV } })),
        ("participants", json!([BRAM, { "name": "No id" }])),
        ("recipients", json!(["someone"])),
        ("sender", json!({ "id": 0 })),
        ("participants", json!([BRAM, null])),
        ("participants", json!({ "total": 2, "items": [BRAM] })),
    ] {
        world.sandbox.fault(THREAD, first_page());
        world.sandbox.fault(THREAD, page(json!([with(&from_bram(), json!({ place: someone }))])));
        let content = format!("{place} {}", someone.to_string().replace(['"', ':'], " "));
        let held = ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": content })).await;
        assert!(held["reason"].as_str().unwrap().contains("not on the allowed list"), "{place} {someone}");
    }
    world.sandbox.fault(THREAD, first_page());
    world.sandbox.fault(THREAD, success(Value::Null));
    ada.connection.is_held("messages_reply", json!({ "thread_id": 71, "content": "The last page is missing" })).await;

    world.sandbox.fault(THREAD, first_page());
    world.sandbox.fault(THREAD, page(json!([{ "participants": { "total": 2, "items": [ADA, BRAM] } }])));
    ada.connection.goes("messages_reply", reply(71)).await;
}

#[tokio::test]
async fn the_guardian_is_shown_a_threads_subject_and_the_first_name_given_for_each_person() {
    let (world, ada) = guarded().await;
    let participants = json!({ "0": 901, "2": { "id": 0 } });
    let sender = |name| json!({ "id": 901, "first": name, "last": "Reed" });
    let items = json!([
        { "subject": "Moorings", "participants": participants },
        { "sender": sender("Una") },
        { "sender": sender("Another") },
    ]);
    world.sandbox.fault(THREAD, success(json!({ "total": 3, "items": items })));

    let held = ada.connection.is_held("messages_reply", reply(71)).await;

    assert_eq!(held["summary"], "Reply in conversation 71 to Una Reed (HubID 901), someone with no HubID");
    let page = world.site.browser().open(held["approval_url"].as_str().unwrap(), &world.ada).await;
    assert!(page.text.contains("Moorings"));
}

#[tokio::test]
async fn a_short_page_with_no_total_is_not_taken_for_the_whole_thread() {
    let (world, ada) = guarded().await;
    ada.allows("messages_send", message(&[BRAM], "One")).await;

    for page in [json!([{ "sender": BRAM }]), json!([{ "sender": DOV }]), json!([])] {
        world.sandbox.fault(THREAD, success(page));
    }

    ada.connection.is_held("messages_reply", reply(71)).await;
}

#[tokio::test]
async fn a_thread_too_long_to_read_is_held() {
    let (world, ada) = guarded().await;
    ada.allows("messages_send", message(&[BRAM], "One")).await;
    let thread = world.sandbox.start_thread(&[BRAM, ADA], "Long", "0");
    world.sandbox.set_listing(Listing { max_page: 1, ..Listing::default() });
    (1..80).for_each(|n| world.sandbox.say(thread, BRAM, &n.to_string()));

    ada.connection.goes("messages_reply", reply(thread)).await;
    ada.connection.is_held("messages_reply", reply(thread)).await;
}

#[tokio::test]
async fn if_a_look_up_fails_or_names_nobody_nothing_leaves_even_with_the_guard_off() {
    let world = World::lasting(&[]).await;
    let ada = world.site.connect(&world.ada).await;
    let by_email = with(&payment(1, "tea"), json!({ "to_user_id": null, "to_email": world.bram.email }));
    let invitation = json!({ "event_id": 42, "user_ids": [BRAM], "idempotency_key": "invitation" });
    for (tool, arguments, route, fault) in [
        ("messages_reply", reply(71), THREAD, Fault::unavailable()),
        ("messages_reply", reply(71), THREAD, success(json!({ "total": 1, "items": [{ "content": "Hi" }] }))),
        ("messages_reply", reply(71), THREAD, success(json!([{ "sender": ADA }])).times(2)),
        ("messages_reply", reply(71), THREAD, success(json!({ "total": 3, "items": "odd" }))),
        ("ven_send", by_email.clone(), "GET /users/search", Fault::rubbish()),
        ("ven_send", by_email, "GET /users/search", success(json!({ "found": true }))),
        ("hubs_invite_to_event", invitation, "GET /event/{id}", Fault::error(404, "Not Found")),
        ("hubs_create_event", event(true, false), "GET /group/id/{id}", Fault::drop_connection()),
    ] {
        world.sandbox.fault(route, fault);
        let outcome = ada.call(tool, arguments).await;
        assert!(outcome.error().is_some_and(|text| text.to_lowercase().contains("nothing was")), "{outcome:?}");
    }
    assert_eq!(world.delivered(), [""; 0]);
}

#[tokio::test]
async fn an_allowed_hub_takes_only_private_events_and_only_the_callers_own_take_invitations() {
    let (world, ada) = guarded().await;
    let app = &ada.connection;
    ada.allows("hubs_post_discussion", json!({ "hub_id": 11, "message": "One" })).await;
    ada.allows("messages_send", message(&[BRAM], "One")).await;
    let invite = |event: u64, to: &[u64]| json!({ "event_id": event, "user_ids": to, "idempotency_key": format!("{event} for {to:?}") });

    app.goes("hubs_create_event", with(&event(true, false), json!({ "share": null }))).await;
    assert_eq!(world.sandbox.requests("POST /events/new/v2")[0].json["share"], false);
    let with_tickets = |link: &str| with(&event(true, false), json!({ "ticket_link": link }));
    for split_link in ["https:\t//example.\tcom/x", "https://hubculture.com @example%2Ecom/x"] {
        app.call("hubs_create_event", with_tickets(split_link)).await.assert_error("ticket_link");
    }
    app.goes("hubs_create_event", with_tickets("https://hubculture.com/tickets")).await;
    for link in ["someapp:text", "http://tickets"] {
        app.is_held("hubs_create_event", with_tickets(link)).await;
    }
    for arguments in [event(false, false), event(true, true), with(&event(true, false), json!({ "private": null }))] {
        app.is_held("hubs_create_event", arguments).await;
    }
    app.goes("hubs_invite_to_event", invite(42, &[BRAM])).await;
    app.is_held("hubs_invite_to_event", invite(42, &[BRAM, CLEO])).await;
    app.is_held("hubs_invite_to_event", invite(41, &[BRAM])).await;
    app.is_held("hubs_delete_event", json!({ "event_id": 42 })).await;
}

#[tokio::test]
async fn a_write_with_no_audience_goes_at_once_unless_the_connection_always_asks() {
    let (world, ada) = guarded().await;
    let careful = world.connect(&world.ada, &[("ask_first", "always")]).await.connection;
    for (tool, arguments) in [
        ("hubid_answer_friend_request", json!({ "request_id": DOV, "accept": false })),
        ("messages_mark_read", json!({ "thread_id": 71 })),
        ("hubs_attend_event", json!({ "event_id": 43 })),
        ("ven_create_purchase_order", json!({ "ven_amount": 110, "currency": "USD" })),
    ] {
        let held = careful.is_held(tool, arguments.clone()).await;
        let cancelled = careful.call("actions_cancel", json!({ "action_id": held["action_id"] })).await.assert_ok();
        assert_eq!(cancelled["status"], "cancelled");
        ada.connection.goes(tool, arguments).await;
    }
}
