//! The listeners: an actix server for each service, so that one can close alone, all driven by one thread.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::http::KeepAlive;
use actix_web::rt::System;
use actix_web::rt::net::TcpSocket;
use actix_web::{App, HttpServer, web};

use super::serve::{Connection, Shared, answer};
use super::service::Service;

const LONGEST_STOP: Duration = Duration::from_secs(2);

pub struct Ports {
    system: System,
    ports: Vec<Port>,
}

struct Port {
    address: SocketAddr,
    server: Mutex<Option<Running>>,
    /// Bound but not listening: callers of a closed service are refused, and nobody else is given its port.
    _reserved: Option<TcpSocket>,
}

struct Running {
    handle: ServerHandle,
    /// Disconnects once the server and all its connections are gone.
    gone: mpsc::Receiver<Infallible>,
}

impl Ports {
    pub fn open(shared: &Shared) -> io::Result<Self> {
        let (sender, started) = mpsc::channel();
        thread::Builder::new().name("sandbox".into()).spawn(move || {
            let runner = System::new();
            sender.send(System::current()).map_err(io::Error::other)?;
            runner.run()
        })?;
        let mut ports = Self { system: started.recv().map_err(io::Error::other)?, ports: Vec::new() };
        for service in Service::ALL {
            let socket = TcpSocket::new_v4()?;
            socket.set_reuseaddr(true)?;
            socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
            let address = socket.local_addr()?;
            // Only Linux lets a listener share an address with such a socket.
            let _reserved = cfg!(target_os = "linux").then_some(socket);
            ports.ports.push(Port { address, server: Mutex::default(), _reserved });
            ports.reopen(service, shared)?;
        }
        Ok(ports)
    }

    pub fn address(&self, service: Service) -> SocketAddr {
        self.ports[service as usize].address
    }

    pub fn reopen(&self, service: Service, shared: &Shared) -> io::Result<()> {
        let mut running = self.server(service);
        if running.is_some() {
            return Ok(());
        }
        let (alive, gone) = mpsc::channel();
        let shared = shared.clone();
        let app = move || {
            let shared = shared.clone();
            let handler = move |request, body| answer(shared.clone(), service, request, body);
            App::new().app_data(alive.clone()).default_service(web::to(handler))
        };
        let server = HttpServer::new(app)
            .workers(1)
            .on_connect(|_, data| {
                data.insert(Connection::default());
            })
            .disable_signals()
            .tcp_nodelay(true)
            // An idle connection closes only under `Fault::short_keep_alive`, so that no test meets that by chance.
            .keep_alive(KeepAlive::Os)
            .client_request_timeout(Duration::ZERO)
            // Drops the handler when its caller hangs up, which is how that is noticed.
            .h1_allow_half_closed(false)
            .listen(TcpListener::bind(self.address(service))?)?
            .run();
        *running = Some(Running { handle: server.handle(), gone });
        self.system.arbiter().spawn(async move { drop(server.await) });
        Ok(())
    }

    pub fn close(&self, service: Service) {
        if let Some(Running { handle, gone }) = self.server(service).take() {
            self.system.arbiter().spawn(handle.stop(false));
            let _ = gone.recv_timeout(LONGEST_STOP);
        }
    }

    fn server(&self, service: Service) -> MutexGuard<'_, Option<Running>> {
        self.ports[service as usize].server.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Ports {
    fn drop(&mut self) {
        Service::ALL.into_iter().take(self.ports.len()).for_each(|service| self.close(service));
        self.system.stop();
    }
}
