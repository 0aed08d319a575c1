//! Puts a PostgreSQL server on loopback at a distance, and counts the round trips to it.
//!
//! It listens on `PORT`, and passes each request on to `TARGET_PORT` after `DELAY_MICROSECONDS`. A connection to
//! `COUNT_PORT` is told the number of requests so far. It sleeps on threads, since tokio's timer counts in milliseconds.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use hub_mcp_peers::settings;

static ROUND_TRIPS: AtomicU64 = AtomicU64::new(0);

fn main() -> anyhow::Result<()> {
    let target: u16 = settings::variable("TARGET_PORT")?.parse()?;
    let delay = Duration::from_micros(settings::variable("DELAY_MICROSECONDS")?.parse()?);
    let counter = TcpListener::bind((Ipv4Addr::LOCALHOST, settings::variable("COUNT_PORT")?.parse()?))?;
    thread::spawn(move || {
        for mut asker in counter.incoming().flatten() {
            let _ = writeln!(asker, "{}", ROUND_TRIPS.load(SeqCst));
        }
    });
    for client in TcpListener::bind(settings::address()?)?.incoming().flatten() {
        thread::spawn(move || relay(&client, &TcpStream::connect((Ipv4Addr::LOCALHOST, target))?, delay));
    }
    Ok(())
}

/// A request is whatever the client sends after the server has spoken, in however many pieces.
fn relay(client: &TcpStream, server: &TcpStream, delay: Duration) -> io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let answered = AtomicBool::new(true);
    thread::scope(|scope| {
        scope.spawn(|| pump(server, client, || answered.store(true, SeqCst)));
        pump(client, server, || {
            if answered.swap(false, SeqCst) {
                ROUND_TRIPS.fetch_add(1, SeqCst);
                thread::sleep(delay);
            }
        });
    });
    Ok(())
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, before_each: impl Fn()) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        before_each();
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
