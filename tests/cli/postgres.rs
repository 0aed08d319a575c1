//! The way to PostgreSQL: over TLS, and through PgBouncer.

use std::fs::{self, Permissions};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::Arc;

use hub_mcp::testing::Setup;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use url::Url;

use crate::cli::process::{HOST, Process, count, execute, folder_with, on_postgres, send_to_bram};
use crate::support::{eventually, run, setup};

/// Answers a client's request for TLS with a certificate that nobody vouches for, or with a refusal.
async fn impostor(offers_tls: bool) -> SocketAddr {
    let made = rcgen::generate_simple_self_signed(["db.example".into()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let tls = TlsAcceptor::from(Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key).unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            let _ = socket.read_exact(&mut [0; 8]).await;
            let _ = socket.write_all(if offers_tls { b"S" } else { b"N" }).await;
            if offers_tls {
                tokio::spawn(tls.accept(socket));
            }
        }
    });
    address
}

#[tokio::test]
async fn a_database_on_another_host_must_prove_who_it_is() {
    for offers_tls in [true, false] {
        let port = impostor(offers_tls).await.port();
        let url = format!("postgres://hub:hunter2@db.example:{port}/hub?hostaddr=127.0.0.1");
        let outcome = run(&setup().set("DATABASE_URL", url), &["serve"]).await;
        outcome.assert_failed("sslrootcert=FILE");
        outcome.assert_failed("sslmode=disable");
        assert!(!outcome.stderr.contains("hunter2"), "{}", outcome.stderr);
    }
}

#[tokio::test]
async fn a_send_works_at_once_after_the_database_has_closed_every_connection() {
    let Some(setup) = on_postgres() else { return };
    let server = Process::serve(&setup);
    let ada = server.site().await.connect(&setup.sandbox.person("ada").unwrap()).await;
    send_to_bram(&setup, &ada, 1, "tea").await.assert_ok();

    let others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    execute(&setup, &format!("SELECT pg_terminate_backend(pid, 5000) FROM {others}")).await;
    send_to_bram(&setup, &ada, 2, "cake").await.assert_ok();

    let in_transaction = format!("{others} AND state = 'idle in transaction'");
    eventually(async || count(&setup, &in_transaction).await == 0).await;
}

/// The program at `TEST_PGBOUNCER`, with its own defaults but for the mode.
struct PgBouncer {
    setup: Setup,
    _process: Process,
    _folder: TempDir,
}

impl PgBouncer {
    async fn start(mode: &str) -> Option<Self> {
        let Ok(program) = std::env::var("TEST_PGBOUNCER") else {
            eprintln!("skipped: TEST_PGBOUNCER is not set");
            return None;
        };
        let setup = on_postgres()?;
        let mut url: Url = setup.database_url().parse().unwrap();
        let port = TcpListener::bind((HOST, 0)).await.unwrap().local_addr().unwrap().port();
        let config = format!(
            "[databases]\n* = host={} port={}\n[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = md5\nauth_file = users\npool_mode = {mode}\n",
            url.host_str().unwrap(),
            url.port().unwrap_or(5432),
        );
        let password = url.password().unwrap_or("invented").to_owned();
        let users = format!("{:?} {password:?}\n", url.username());
        let folder = folder_with(&[("pgbouncer.ini", config.as_bytes()), ("users", users.as_bytes())]);
        let mut command = Command::new(program);
        if folder.path().metadata().unwrap().uid() == 0 {
            // It refuses to run as root.
            fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
            command.args(["--user", "nobody"]);
        }
        let process = Process::spawn(command.arg("pgbouncer.ini").current_dir(&folder).kill_on_drop(true));
        eventually(async || TcpStream::connect((HOST, port)).is_ok()).await;
        url.set_host(Some(HOST)).unwrap();
        url.set_port(Some(port)).unwrap();
        url.set_password(Some(&password)).unwrap();
        Some(Self { setup: setup.set("DATABASE_URL", url), _process: process, _folder: folder })
    }
}

#[tokio::test]
async fn pgbouncer_works_as_it_comes() {
    let Some(PgBouncer { setup, .. }) = &PgBouncer::start("session").await else { return };
    let server = Process::serve(setup);
    let ada = server.site().await.connect(&setup.sandbox.person("ada").unwrap()).await;
    let sends = (1..=12).map(|amount| send_to_bram(setup, &ada, amount, "a share"));
    futures_util::future::join_all(sends).await.iter().for_each(|outcome| _ = outcome.assert_ok());

    assert_eq!(run(setup, &["audit", "verify", "--json"]).await.json()["records"], 12);
    run(setup, &["doctor"]).await.assert_done();
}

#[tokio::test]
async fn pgbouncer_in_transaction_mode_stops_the_start_and_is_named() {
    let Some(PgBouncer { setup, .. }) = &PgBouncer::start("transaction").await else { return };
    for _ in 0..3 {
        run(setup, &["serve"]).await.assert_failed("a pooler in transaction mode");
    }
    assert!(run(setup, &["doctor"]).await.stdout.contains("pool_mode to session"));
    assert_eq!(count(setup, "pg_tables WHERE schemaname = 'public'").await, 0);
}
