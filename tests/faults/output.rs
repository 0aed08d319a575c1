//! Nobody reads what the server prints.

use std::process::Stdio;

use futures_util::{StreamExt, stream};
use hub_mcp::testing::Setup;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::faults::rig::{Process, ada, command, in_time, moved, operate, pay};
use crate::support::setup;

/// Makes this many audit records, stops the server, and finds them all in the database.
async fn loses_no_record(setup: &Setup, mut server: Process, records: usize) {
    let connection = server.site.connect(&ada(setup)).await;
    let send = async |_| drop(pay(&connection, setup, "the-same-key").await.assert_ok());
    stream::iter(0..records).for_each_concurrent(8, send).await;
    server.stop().await;
    assert_eq!(moved(setup), ["the-same-key"]);
    assert_eq!(operate(setup, &["audit", "verify", "--json"]).await.json()["records"], records);
}

#[tokio::test]
async fn a_closed_standard_output_stops_nothing() {
    let setup = setup();
    let mut server = Process::spawn(command(&setup, "", &["serve"]).stdout(Stdio::piped())).await;
    drop(server.child.stdout.take());
    loses_no_record(&setup, server, 3).await;
}

#[tokio::test]
async fn a_standard_output_that_was_never_open_stops_nothing() {
    let setup = setup();
    loses_no_record(&setup, Process::spawn(&mut command(&setup, "exec >&-", &["serve"])).await, 3).await;
}

#[tokio::test]
async fn a_blocked_standard_output_stops_nothing() {
    let setup = setup();
    let server = Process::spawn(command(&setup, "", &["serve"]).stdout(Stdio::piped())).await;
    // A pipe holds about 140 audit lines.
    loses_no_record(&setup, server, 200).await;
}

#[tokio::test]
async fn a_log_that_is_blocked_until_its_queue_overflows_stops_nothing_either() {
    const MORE_THAN_THE_QUEUE_HOLDS: usize = 18_000;
    let setup = setup();
    let mut child = command(&setup, "exec 2>&1", &["serve"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut both_outputs = BufReader::new(child.stdout.take().unwrap()).lines();
    let server = Process::once_serving(child, &mut both_outputs).await;

    // Each is refused with a warning. On a starved machine a batch may time out part way, so the refusals are counted.
    let (batch, mut refused) = ("GET / HTTP/1.1\r\nHost: stranger.example\r\n\r\n".repeat(500), 0);
    for _ in 0..200 {
        let (mut socket, mut replies) = (TcpStream::connect(server.site.address).await.unwrap(), String::new());
        let _ = socket.write_all(batch.as_bytes()).await.and(socket.shutdown().await);
        let _ = in_time("a batch is answered", socket.read_to_string(&mut replies)).await;
        refused += replies.matches("403 Forbidden").count();
        if refused >= MORE_THAN_THE_QUEUE_HOLDS {
            break;
        }
    }
    assert!(refused >= MORE_THAN_THE_QUEUE_HOLDS, "{refused}");

    loses_no_record(&setup, server, 3).await;
}
