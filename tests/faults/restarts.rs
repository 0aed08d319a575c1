//! Replicas start together, stop, and are replaced.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;
use hub_mcp::sandbox::Fault;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::faults::rig::{Process, ada, in_time, moved, operate, pay, read};
use crate::support::{eventually, setup};

#[tokio::test]
async fn replicas_that_start_together_on_an_empty_database_all_serve_it() {
    let setup = setup();
    let replicas = join_all((0..4).map(|_| Process::start(&setup))).await;
    let connection = replicas[0].site.connect(&ada(&setup)).await;
    for replica in &replicas {
        pay(&connection.at(&replica.site), &setup, "the-same-key").await.assert_ok();
    }
    assert_eq!(moved(&setup), ["the-same-key"]);
}

#[tokio::test]
async fn replicas_are_restarted_one_by_one_under_load_and_no_call_fails() {
    // The balancer must notice within the drain, even if the machine stalls.
    let setup = setup().set("SHUTDOWN_DRAIN_SECONDS", 10).set("VEN_SEND_PER_DAY", 1_000_000);
    // The faster the machine, the more is sent.
    setup.sandbox.set_balance(ada(&setup).id, 100_000_000);
    let mut replicas = join_all((0..2).map(|_| Process::start(&setup))).await;
    let in_rotation = RefCell::new(replicas.iter().map(|replica| replica.site.clone()).collect::<Vec<_>>());
    let (connection, sends, over) = (replicas[0].site.connect(&ada(&setup)).await, Cell::new(0), Cell::new(false));

    let client = async |mut turn: usize| {
        let mut next = || {
            turn += 1;
            let sites = in_rotation.borrow();
            connection.at(&sites[turn / 3 % sites.len()])
        };
        while !over.get() {
            read(&next()).await.assert_ok();
            let key = format!("rolling-{}", sends.replace(sends.get() + 1));
            pay(&next(), &setup, &key).await.assert_ok();
        }
    };
    let deployment = async {
        for replica in &mut replicas {
            let (site, due) = (replica.site.clone(), sends.get() + 10);
            eventually(async || sends.get() >= due).await;
            // A balancer goes on sending calls until its probe fails.
            let balancer = async {
                eventually(async || site.get("/readyz").await.text == "draining\n").await;
                in_rotation.borrow_mut().retain(|other| other.address != site.address);
            };
            tokio::join!(replica.stop(), balancer);
            *replica = Process::start(&setup).await;
            in_rotation.borrow_mut().push(replica.site.clone());
        }
        over.set(true);
    };
    tokio::join!(join_all((0..3).map(client)), deployment);
    assert_eq!(moved(&setup).len(), sends.get());
    assert_eq!(operate(&setup, &["audit", "verify", "--json"]).await.json()["records"], sends.get());
}

#[tokio::test]
async fn stopping_closes_idle_connections_and_waits_for_a_send() {
    let setup = setup();
    let mut server = Process::start(&setup).await;
    let connection = server.site.connect(&ada(&setup)).await;
    let mut idle = TcpStream::connect(server.site.address).await.unwrap();
    idle.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();
    assert_ne!(idle.read(&mut [0; 1024]).await.unwrap(), 0);

    let held = setup.sandbox.fault("POST /transactions", Fault::hold());
    let stop = async {
        in_time("the send leaves", held.arrived(1)).await;
        // The send is let go only once the idle connection has been closed.
        let close = async {
            in_time("the idle connection is closed", idle.read_to_end(&mut Vec::new())).await.unwrap();
            held.release();
        };
        tokio::join!(server.stop(), close);
    };
    tokio::join!(pay(&connection, &setup, "the-last-send"), stop).0.assert_ok();
    assert_eq!(operate(&setup, &["sends", "list", "--json"]).await.json()[0]["status"], "sent");
}
