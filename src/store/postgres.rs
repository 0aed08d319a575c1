//! Reaching PostgreSQL: over TLS, and perhaps through a pooler.

use std::io;
use std::net::IpAddr;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use super::driver::DbConnection;
use super::{Result, StoreError};

pub(super) fn options(url: &Url) -> Result<PgConnectOptions> {
    // PgBouncer refuses a client that sends `extra_float_digits`, and we store no floats.
    let options = PgConnectOptions::from_url(url)?.extra_float_digits(None).disable_statement_logging();
    let names_a_mode = url.query_pairs().any(|(name, _)| name == "sslmode" || name == "ssl-mode");
    Ok(if names_a_mode || is_local(url, &options) { options } else { options.ssl_mode(PgSslMode::VerifyFull) })
}

fn is_local(url: &Url, options: &PgConnectOptions) -> bool {
    let is_local = |host: &str| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.starts_with('/') || host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it| it.is_loopback())
    };
    let mut addresses = url.query_pairs().filter(|(name, _)| name == "hostaddr");
    (options.get_socket().is_some() || is_local(options.get_host())) && addresses.all(|(_, host)| is_local(&host))
}

pub(super) async fn open(url: &Url) -> Result<DbConnection> {
    options(url)?.connect().await.map(DbConnection::Postgres).map_err(|error| match &error {
        sqlx::Error::Tls(_) => StoreError::Tls(error.into()),
        // This is how rustls reports a certificate that it refuses.
        sqlx::Error::Io(cause) if cause.kind() == io::ErrorKind::InvalidData => StoreError::Tls(error.into()),
        _ => error.into(),
    })
}

/// Fails unless each of two connections has a server process to itself. A pooler that lends them out by the
/// transaction loses our prepared statements and our settings, among them that a commit waits for the disk.
pub(super) async fn check_sessions(mut connections: [DbConnection; 2]) -> Result<()> {
    let mut seen = [None, None];
    for which in [0, 0, 1, 1, 0, 1, 0, 1] {
        let process = connections[which].column::<i64>(&sql!("SELECT pg_backend_pid()")).await?.pop();
        if seen[1 - which] == process || seen[which].is_some_and(|earlier| Some(earlier) != process) {
            return Err(StoreError::TransactionPooling);
        }
        seen[which] = process;
    }
    for connection in connections {
        connection.close().await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_certificate_is_checked_unless_the_host_is_local_or_the_url_says_otherwise() {
        for (url, checked) in [
            ("postgres://db.example/hub", true),
            ("postgres://192.0.2.1/hub?sslrootcert=ca.pem", true),
            ("postgres://localhost.example/hub", true),
            ("postgres://localhost/hub?host=db.example", true),
            ("postgres://localhost/hub?hostaddr=192.0.2.1", true),
            ("postgres://db.example/hub?sslmode=disable", false),
            ("postgres://db.example/hub?ssl-mode=require", false),
            ("postgres://LocalHost/hub", false),
            ("postgres://127.0.0.2/hub", false),
            ("postgres://[::1]/hub", false),
            ("postgres://%2Frun%2Fpostgresql/hub", false),
            ("postgres:///hub?host=/run/postgresql", false),
        ] {
            let mode = options(&url.parse().unwrap()).unwrap().get_ssl_mode();
            assert_eq!(matches!(mode, PgSslMode::VerifyFull), checked, "{url}");
        }
    }
}
