//! A stand-in for the internet: names resolve to a public address, and every address leads to one loopback server.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use hub_mcp::testing::Network;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{RwLock, watch};
use tokio_rustls::TlsAcceptor;

use crate::support::REDIRECT_URI;

/// Only ever judged, and never connected to.
pub const PUBLIC_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::new(11, 0, 0, 1));

pub struct Web {
    socket: SocketAddr,
    trust: ClientConfig,
    /// By path. Any other is 403.
    replies: Mutex<HashMap<String, String>>,
    /// What every name resolves to.
    pub addresses: Mutex<Vec<IpAddr>>,
    /// How many names have been resolved.
    pub lookups: watch::Sender<usize>,
    /// How many requests have arrived.
    pub requests: watch::Sender<usize>,
    /// No request is answered while this is held for writing.
    pub gate: RwLock<()>,
}

impl Web {
    pub async fn start() -> Arc<Self> {
        let own = rcgen::generate_simple_self_signed(["app.example".into(), "claude.ai".into()]).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(own.cert.der().clone()).unwrap();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let trust =
            ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions().unwrap();
        let tls = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let tls =
            tls.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], own.signing_key.into()).unwrap();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let web = Arc::new(Self {
            socket: listener.local_addr().unwrap(),
            trust: trust.with_root_certificates(roots).with_no_client_auth(),
            replies: Mutex::default(),
            addresses: vec![PUBLIC_ADDRESS].into(),
            lookups: watch::Sender::default(),
            requests: watch::Sender::default(),
            gate: RwLock::default(),
        });
        let (served, tls) = (web.clone(), TlsAcceptor::from(Arc::new(tls)));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(served.clone().answer(tls.clone(), stream));
            }
        });
        web
    }

    /// Serves a valid document with `changes` laid over it, and gives its URL. Each of `headers` ends in CRLF.
    pub fn publish(&self, path: &str, headers: &str, changes: Value) -> String {
        let id = format!("https://app.example{path}");
        let mut document = json!({ "client_id": id, "client_name": "Example app", "redirect_uris": [REDIRECT_URI] });
        document.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.reply(path, 200, headers, &document.to_string());
        id
    }

    pub fn reply(&self, path: &str, status: u16, headers: &str, body: &str) {
        let reply = format!("HTTP/1.1 {status} Status\r\nConnection: close\r\n{headers}\r\n{body}");
        self.replies.lock().unwrap().insert(path.into(), reply);
    }

    pub fn fetches(&self) -> usize {
        *self.requests.borrow()
    }

    async fn answer(self: Arc<Self>, tls: TlsAcceptor, stream: TcpStream) -> io::Result<()> {
        let (mut stream, mut head) = (BufReader::new(tls.accept(stream).await?), String::new());
        while stream.read_line(&mut head).await? > "\r\n".len() {}
        self.requests.send_modify(|count| *count += 1);
        drop(self.gate.read().await);
        let reply = self.replies.lock().unwrap().get(head.split(' ').nth(1).unwrap_or_default()).cloned();
        stream.write_all(reply.as_deref().unwrap_or("HTTP/1.1 403 Forbidden\r\n\r\n").as_bytes()).await?;
        stream.shutdown().await
    }
}

impl Network for Web {
    fn resolve<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>> {
        self.lookups.send_modify(|count| *count += 1);
        Box::pin(async { Ok(self.addresses.lock().unwrap().clone()) })
    }

    fn socket(&self, _: IpAddr) -> SocketAddr {
        self.socket
    }

    fn tls(&self) -> ClientConfig {
        self.trust.clone()
    }
}
