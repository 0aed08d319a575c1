use std::io;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use url::Url;

/// The network between the servers and PostgreSQL: a TCP proxy that can fail.
pub struct Link {
    /// The database, by way of this link.
    pub url: String,
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Working,
    Cut,
    Silent,
    Dropped,
}

#[derive(Default)]
struct State {
    mode: Mode,
    wires: Vec<Weak<Wire>>,
}

struct Wire {
    client: TcpStream,
    server: TcpStream,
    /// The client is never told that the server has gone.
    silent: AtomicBool,
}

impl Link {
    /// None unless the database is PostgreSQL.
    pub fn to(database_url: &str) -> Option<Self> {
        let mut url = Url::parse(database_url).ok().filter(|url| url.scheme().starts_with("postgres"))?;
        let target = url.socket_addrs(|| Some(5432)).unwrap();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<Mutex<State>>::default());
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(address.port())).unwrap();
        let shared = state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if state.mode == Mode::Dropped {
                    return;
                }
                let Ok(server) = TcpStream::connect(&target[..]) else { continue };
                let wire = Arc::new(Wire { client, server, silent: false.into() });
                wire.suffer(state.mode);
                state.wires.retain(|wire| wire.strong_count() > 0);
                state.wires.push(Arc::downgrade(&wire));
                wire.relay();
            }
        });
        Some(Self { url: url.into(), address, state })
    }

    /// Closes every connection, and each new one.
    pub fn cut(&self) {
        self.enter(Mode::Cut);
    }

    /// Swallows all that is sent, as after a failover. The connections that this meets never work again.
    pub fn silence(&self) {
        self.enter(Mode::Silent);
    }

    pub fn restore(&self) {
        self.enter(Mode::Working);
    }

    /// How many connections the servers hold.
    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().wires.iter().filter(|wire| wire.strong_count() > 0).count()
    }

    fn enter(&self, mode: Mode) {
        let mut state = self.state.lock().unwrap();
        state.mode = mode;
        state.wires.iter().filter_map(Weak::upgrade).for_each(|wire| wire.suffer(mode));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.enter(Mode::Dropped);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

impl Wire {
    fn suffer(&self, mode: Mode) {
        if mode != Mode::Working {
            self.silent.fetch_or(mode == Mode::Silent, SeqCst);
            let _ = self.server.shutdown(Shutdown::Both);
        }
    }

    fn relay(self: Arc<Self>) {
        let _ = (self.client.set_nodelay(true), self.server.set_nodelay(true));
        let wire = self.clone();
        thread::spawn(move || {
            let _ = io::copy(&mut &wire.client, &mut &wire.server);
            let _ = wire.server.shutdown(Shutdown::Both);
            let _ = io::copy(&mut &wire.client, &mut io::sink());
        });
        thread::spawn(move || {
            let _ = io::copy(&mut &self.server, &mut &self.client);
            if !self.silent.load(SeqCst) {
                let _ = self.client.shutdown(Shutdown::Both);
            }
        });
    }
}
