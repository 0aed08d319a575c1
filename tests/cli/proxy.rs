//! `HTTPS_PROXY` and `NO_PROXY`, with a proxy on loopback that also stands in for the service's TLS.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use hub_mcp::sandbox::Service;
use hub_mcp::testing::Setup;
use rustls::ServerConfig;
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::cli::process::{Process, folder_with, send_to_bram};
use crate::support::{Client, Connection, World, run};

const PASSWORD: &str = "open-sesame";

struct Proxy {
    port: u16,
    hubid: String,
    tls: TlsAcceptor,
    roots: TempDir,
    /// The head of each request for a tunnel.
    asked: Mutex<Vec<String>>,
}

impl Proxy {
    async fn before_hubid(world: &World) -> Arc<Self> {
        let own = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let der = BASE64_STANDARD.encode(own.cert.der());
        let pem = format!("-----BEGIN CERTIFICATE-----\n{der}\n-----END CERTIFICATE-----\n");
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let tls = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let tls =
            tls.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], own.signing_key.into()).unwrap();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let proxy = Arc::new(Self {
            port: listener.local_addr().unwrap().port(),
            hubid: world.sandbox.url(Service::HubId).replace("http://", ""),
            tls: Arc::new(tls).into(),
            roots: folder_with(&[("roots.pem", pem.as_bytes())]),
            asked: Mutex::default(),
        });
        let served = proxy.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(served.clone().tunnel(stream));
            }
        });
        proxy
    }

    async fn tunnel(self: Arc<Self>, stream: TcpStream) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while stream.read_line(&mut head).await? > "\r\n".len() {}
        let is_admitted = head.contains(&BASE64_STANDARD.encode(format!("hub:{PASSWORD}")));
        self.asked.lock().unwrap().push(head);
        if !is_admitted {
            return stream.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        let mut hubid = TcpStream::connect(&self.hubid).await?;
        copy_bidirectional(&mut self.tls.accept(stream).await?, &mut hubid).await.map(drop)
    }

    /// For a replica whose HubID is https, and whose other services are not.
    fn setup(&self, world: &World, password: &str) -> Setup {
        let setup = world.server.setup.clone().set("HUBID_URL", format!("https://{}", self.hubid));
        setup
            .set("HTTPS_PROXY", format!("http://hub:{password}@127.0.0.1:{}", self.port))
            .set("SSL_CERT_FILE", self.roots.path().join("roots.pem").display())
            .set("RUST_LOG", "trace")
    }

    fn tunnels_asked_for(&self) -> usize {
        self.asked.lock().unwrap().len()
    }
}

async fn serve(world: &World, setup: &Setup) -> (Process, Connection) {
    let process = Process::serve(setup);
    let ada = world.site.connect(&world.ada).await.at(&process.site().await);
    (process, ada)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only there does SSL_CERT_FILE name the roots")]
async fn https_services_are_reached_through_the_proxy_and_others_are_not() {
    let world = World::start().await;
    let proxy = Proxy::before_hubid(&world).await;
    let setup = proxy.setup(&world, PASSWORD);
    let (_process, ada) = serve(&world, &setup).await;

    ada.call("ven_get_price", json!({})).await.assert_ok();
    assert_eq!(proxy.tunnels_asked_for(), 0);

    send_to_bram(&setup, &ada, 5, "lunch").await.assert_ok();
    assert!(proxy.asked.lock().unwrap()[0].starts_with(&format!("CONNECT {} ", proxy.hubid)));
    assert!(world.sandbox.requests("*").iter().all(|request| !request.headers.contains_key("proxy-authorization")));
}

#[tokio::test]
async fn a_proxy_that_refuses_means_that_nothing_was_sent_and_its_password_is_not_printed() {
    let world = World::start().await;
    let proxy = Proxy::before_hubid(&world).await;
    let setup = proxy.setup(&world, "wrong-sesame");
    let (mut process, ada) = serve(&world, &setup).await;

    send_to_bram(&setup, &ada, 5, "lunch").await.assert_error("Nothing was done; try again");
    send_to_bram(&setup, &ada.at(&world.site), 5, "lunch").await.assert_ok();

    process.stop().await;
    let doctor = run(&setup, &["doctor"]).await;
    let unusable = run(&setup.set("HTTPS_PROXY", "socks5://hub:wrong-sesame@127.0.0.1"), &["serve"]).await;
    unusable.assert_failed("HTTPS_PROXY");
    assert!(doctor.stdout.contains("proxy auth"), "{doctor:?}");
    let printed = format!("{} {doctor:?} {unusable:?}", process.printed("stderr"));
    assert!(!printed.contains("sesame"), "{printed}");
}

#[tokio::test]
async fn a_host_in_no_proxy_and_a_clients_document_are_reached_directly() {
    let world = World::start().await;
    let proxy = Proxy::before_hubid(&world).await;

    let excepted = World::of(proxy.setup(&world, PASSWORD).set("NO_PROXY", "internal.example, 127.0.0.0/8")).await;
    let ada = world.site.connect(&world.ada).await.at(&excepted.site);
    // The sandbox itself does not speak TLS.
    ada.call("hubs_list", json!({})).await.assert_error("try again");

    let proxied = world.replica(&[("HTTPS_PROXY", &format!("127.0.0.1:{}", proxy.port))]).await;
    let client = Client::known_as(&proxied.site, &proxied.web.publish("/client", "", json!({})));
    client.connect(&world.ada, &[]).await;

    assert_eq!((proxy.tunnels_asked_for(), proxied.web.fetches()), (0, 1));
}
