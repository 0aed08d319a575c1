//! Too much, too deep or too slow, from a client or from a service. The server runs under a cap on its memory, and
//! an ordinary client goes on calling all the while.

use std::process::Stdio;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use hub_mcp::sandbox::Fault;
use hub_mcp::testing::Setup;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::faults::rig::{Process, ada, command, in_time, pay, read};
use crate::support::{Client, Connection, REDIRECT_URI, Reply, SECOND, World, eventually, setup};

/// The kernel's cap, on what is mapped.
const MAX_DATA_MIB: u64 = 512;
const MAX_RESIDENT_MIB: u64 = 256;

async fn under_a_cap(setup: Setup, strain: impl AsyncFnOnce(&Connection)) {
    let limit = format!("ulimit -d {}", MAX_DATA_MIB * 1024);
    let server = Process::spawn(command(&setup, &limit, &["serve"]).stdout(Stdio::null())).await;
    let (bystander, connection) = (server.site.connect(&ada(&setup)).await, server.site.connect(&ada(&setup)).await);
    let ordinary_calls = async {
        for _ in 0..3000 {
            read(&bystander).await.assert_ok();
            sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! {
        () = strain(&connection) => {}
        () = ordinary_calls => panic!("the strain never ended"),
    }
    pay(&bystander, &setup, "after-the-strain").await.assert_ok();
    assert!(server.peak_resident_mib() < MAX_RESIDENT_MIB, "{} MiB", server.peak_resident_mib());
}

/// The head of a request, without the line that ends it.
fn head(connection: &Connection, path: &str) -> String {
    let kind = if matches!(path, "/mcp" | "/register") { "json" } else { "x-www-form-urlencoded" };
    let token = &connection.access_token;
    format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\nContent-Type: application/{kind}\r\n"
    )
}

/// Sends `start`, and then `piece` again and again. Gives all that the server said before it hung up.
async fn without_end(connection: &Connection, start: String, piece: &str, pause: Duration) -> String {
    let (mut from, mut to) = TcpStream::connect(connection.client.site.address).await.unwrap().into_split();
    let mut said = Vec::new();
    let talk = async {
        let mut sent = to.write_all(start.as_bytes()).await;
        while sent.is_ok() {
            sleep(pause).await;
            sent = to.write_all(piece.as_bytes()).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        _ = in_time("the server hangs up", from.read_to_end(&mut said)) => {}
        () = talk => {}
    }
    String::from_utf8(said).unwrap()
}

/// A server that hangs up with input unread resets the connection, which may take its last words with it.
#[track_caller]
fn assert_cut_off(said: &str, status: u16) {
    assert!(said.is_empty() || said.contains(&format!("HTTP/1.1 {status} ")), "{said}");
}

const POSTED_TO: [&str; 4] = ["/mcp", "/token", "/register", "/consent"];

#[tokio::test]
async fn oversized_requests_are_refused() {
    under_a_cap(setup(), async |connection| {
        let declared = POSTED_TO.map(|path| head(connection, path) + "Content-Length: 10000000000\r\n\r\n");
        for said in join_all(declared.map(|head| without_end(connection, head, "", Duration::from_secs(1)))).await {
            assert!(said.starts_with("HTTP/1.1 413 "), "{said}");
        }
        let endless_header = head(connection, "/mcp") + "X-Padding: ";
        assert_cut_off(&without_end(connection, endless_header, &"x".repeat(0x10000), Duration::ZERO).await, 431);
    })
    .await;
}

#[tokio::test]
async fn chunked_bodies_without_end_are_cut_off() {
    under_a_cap(setup(), async |connection| {
        let chunked = |path| head(connection, path) + "Transfer-Encoding: chunked\r\n\r\n";
        let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
        let bodies = POSTED_TO.map(|path| without_end(connection, chunked(path), &chunk, Duration::ZERO));
        join_all(bodies).await.iter().for_each(|said| assert_cut_off(said, 413));
        // This route never reads its body.
        let trickle = without_end(connection, chunked("/healthz"), "1\r\nx\r\n", Duration::from_millis(300));
        assert_cut_off(&trickle.await, 200);
    })
    .await;
}

#[tokio::test]
async fn deeply_nested_json_is_refused() {
    under_a_cap(setup(), async |connection| {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        let call = |params: String| format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
        let deep = nested(400_000);
        let in_arguments = call(format!(r#"{{"name":"hubid_search","arguments":{{"query":{deep}}}}}"#));
        let in_meta = call(format!(r#"{{"name":"hubid_get_profile","_meta":{{"x":{deep}}}}}"#));
        for body in [in_arguments, in_meta, deep] {
            assert_eq!(Reply::to(connection.post(&json!({})).body(body)).await.status, 400);
        }
        let metadata = format!(r#"{{"redirect_uris":{}}}"#, nested(30_000));
        assert_eq!(Reply::to(connection.client.site.json("/register", &json!({})).body(metadata)).await.status, 400);
    })
    .await;
}

#[tokio::test]
async fn requests_that_trickle_in_are_cut_off() {
    under_a_cap(setup(), async |connection| {
        let answered = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n".to_owned();
        let heads = [head(connection, "/mcp"), answered + &head(connection, "/mcp")].map(|head| head + "X-Padding: ");
        let bodies = POSTED_TO.map(|path| head(connection, path) + "Content-Length: 60000\r\n\r\n");
        let starts = heads.iter().chain(&bodies).cycle().take(120).cloned();
        let trickles = starts.map(|start| without_end(connection, start, " ", Duration::from_millis(700)));
        let (silent, slow) =
            tokio::join!(without_end(connection, String::new(), "", Duration::from_secs(1)), join_all(trickles));
        assert_cut_off(&silent, 408);
        assert!(slow.iter().filter(|said| said.contains("HTTP/1.1 408 ")).count() > slow.len() / 2, "{slow:?}");
    })
    .await;
}

#[tokio::test]
async fn a_flood_of_registrations_and_abandoned_sign_ins_is_limited() {
    const LIMIT: usize = 20;
    under_a_cap(setup().set("RATE_LIMIT_ANONYMOUS_PER_MINUTE", LIMIT), async |connection| {
        let (site, client): (_, &Client) = (&connection.client.site, &connection.client);
        let metadata = json!({ "redirect_uris": [REDIRECT_URI] });
        let register = async |_| Reply::to(site.json("/register", &metadata)).await.status;
        let abandon = async |_| site.get(&client.authorization(&[]).target).await.status;
        let (registrations, sign_ins): (Vec<_>, Vec<_>) = tokio::join!(
            stream::iter(0..20 * LIMIT).map(register).buffer_unordered(16).collect(),
            stream::iter(0..20 * LIMIT).map(abandon).buffer_unordered(16).collect(),
        );
        for (statuses, admitted) in [(registrations, 201), (sign_ins, 200)] {
            let count = |wanted| statuses.iter().filter(|status| **status == wanted).count();
            assert_eq!(count(admitted) + count(429), statuses.len(), "{statuses:?}");
            // The limit starts again with each minute, and the flood may touch a few.
            assert!(count(admitted) <= 4 * LIMIT, "{statuses:?}");
        }
        read(&connection.refreshed().await).await.assert_ok();
    })
    .await;
}

#[tokio::test]
async fn an_endless_reply_from_a_service_is_cut_off() {
    let setup = setup();
    let endless = ["GET /balance", "GET /api/ven/exchange", "POST /chat"];
    let faults = endless.map(|route| setup.sandbox.fault(route, Fault::endless().always()));
    under_a_cap(setup, async |connection| {
        let calls =
            [("ven_get_balance", json!({})), ("ven_get_price", json!({})), ("ask_zeke", json!({ "message": "Hello" }))];
        for outcome in join_all(calls.map(|(tool, arguments)| connection.call(tool, arguments))).await {
            outcome.assert_error("not answering properly");
        }
    })
    .await;
    assert!(faults.iter().all(|fault| fault.arrivals() == 1));
}

#[tokio::test]
async fn a_slow_service_holds_up_no_tool_that_uses_another() {
    const WAITING: usize = 100;
    let setup = setup().set("UPSTREAM_TIMEOUT_SECONDS", 120);
    let held = setup.sandbox.fault("POST /chat", Fault::hold().always());
    under_a_cap(setup.clone(), async |connection| {
        let questions = (0..WAITING).map(|_| connection.call("ask_zeke", json!({ "message": "Hello" })));
        // Zeke answers only after the other calls have been.
        let meanwhile = async {
            in_time("every question waits", held.arrived(WAITING)).await;
            connection.call("ven_get_price", json!({})).await.assert_ok();
            pay(connection, &setup, "while-zeke-thinks").await.assert_ok();
            held.release();
        };
        for answer in tokio::join!(join_all(questions), meanwhile).0 {
            answer.assert_ok();
        }
    })
    .await;
}

#[tokio::test]
async fn a_request_whose_body_comes_after_its_connection_was_revoked_is_refused() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;
    let body = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let head = format!("{}Connection: close\r\nContent-Length: {}\r\n\r\n", head(&ada, "/mcp"), body.len());
    let mut socket = TcpStream::connect(world.site.address).await.unwrap();
    socket.write_all(head.as_bytes()).await.unwrap();

    world.command(&["grants", "revoke", "--all"]).await.assert_done();
    eventually(async || !ada.is_live().await).await;
    world.wait(SECOND);
    socket.write_all(body.as_bytes()).await.unwrap();

    let mut reply = String::new();
    socket.read_to_string(&mut reply).await.unwrap();
    assert!(reply.starts_with("HTTP/1.1 401"), "{reply}");
}
