//! The checks that need no credential of a caller's. Each sends at most a GET, and creates nothing.

use std::sync::Arc;

use strum::VariantArray;
use url::Url;

use super::finding::Check;
use super::finding::Status::{Fail, Pass, Skip, Warn};
use crate::cli::mount::check_mount;
use crate::config::{Settings, SettingsError};
use crate::context::open_digest_root;
use crate::domain::{Clock, is_loopback};
use crate::pages::Templates;
use crate::store::{self, Database, Schema, SealedTable, Store, StoreError};
use crate::telemetry::metrics::Metrics;
use crate::upstream::{Cause, Upstream};

const AFTER_SETTINGS: [&str; 9] =
    ["database", "encryption_key", "sends", "hubid", "rates", "payments", "zeke", "templates", "proxies"];

pub fn without_settings(SettingsError(problems): &SettingsError) -> Vec<Check> {
    let failure =
        Fail.of("settings", problems.join("; ")).remedy("Correct each setting named: see docs/configuration.md.");
    [failure].into_iter().chain(AFTER_SETTINGS.map(|id| Skip.of(id, "the settings are not usable"))).collect()
}

pub async fn all(settings: &Settings) -> anyhow::Result<Vec<Check>> {
    let upstream = Upstream::new(settings, Clock::default(), Arc::new(Metrics::new(false)))?;
    let (stored, hubid, rates, payments, zeke) = tokio::join!(
        stored(settings),
        service("hubid", "HUBID_URL", "HUBID_PRIVATE_KEY", Some(upstream.hubid.probe())),
        service("rates", "VEN_RATES_URL", "", Some(upstream.rates.probe())),
        service("payments", "PAYMENTS_URL", "PAYMENTS_SHARED_SECRET", upstream.payments.as_ref().map(|it| it.probe())),
        service("zeke", "ZEKE_URL", "ZEKE_SYSTEM_TOKEN", upstream.zeke.as_ref().map(|it| it.probe())),
    );
    let rest = [hubid, rates, payments, zeke, templates(settings), proxies(settings)];
    Ok([valid(settings)].into_iter().chain(stored).chain(rest).collect())
}

fn valid(settings: &Settings) -> Check {
    if let Some([url, secret]) = settings.half_set_up {
        return Warn
            .of("settings", format!("{url} is set without {secret}, so that service's tools are off"))
            .remedy("Set both, or neither.");
    }
    let optional = [&settings.payments, &settings.zeke].into_iter().flatten().map(|service| &service.url);
    let in_clear = |url: &&Url| url.scheme() == "http" && !is_loopback(url);
    match optional.chain([&settings.hubid.url]).find(in_clear) {
        Some(url) => Warn
            .of("settings", format!("keys go to {url} unencrypted"))
            .remedy("Use https, unless that network is private."),
        None => Pass.of("settings", format!("the MCP URL is {}", settings.resource)),
    }
}

async fn stored(settings: &Settings) -> [Check; 3] {
    let only = |database: Check| {
        [
            database,
            Skip.of("encryption_key", "there is nothing to open"),
            Skip.of("sends", "there is no ledger to read"),
        ]
    };
    let unusable =
        |error: StoreError| only(Fail.of("database", error).remedy("Check DATABASE_URL, and that the database is up."));
    let look = async {
        let database = Database::at(&settings.database_url)?;
        Ok((database.schema().await?, database))
    };
    let name = |database: &Database| match database.file() {
        Some(file) => std::path::absolute(file).unwrap_or(file.into()).display().to_string(),
        None => "the PostgreSQL database".into(),
    };
    let not_ready = |database: &Database| {
        Warn.of("database", format!("{} has not been created or migrated yet", name(database)))
            .remedy("`hub-mcp serve` does that as it starts.")
    };
    match look.await {
        Err(error) => unusable(error),
        Ok(_) if let Err(error) = check_mount(settings) => {
            only(Fail.of("database", error).remedy("Give the database a place that outlives the container."))
        }
        Ok((Schema::Absent, database)) => only(not_ready(&database)),
        Ok((Schema::Older, database)) => {
            let [database_check, _, sends] = only(not_ready(&database));
            [database_check, key_before_upgrade(settings, database).await, sends]
        }
        Ok((Schema::Newer, _)) => {
            only(Fail.of("database", StoreError::Newer).remedy("Upgrade hub-mcp, or restore a backup."))
        }
        Ok((Schema::Current, database)) => {
            let (name, store) = (name(&database), Store::new(database));
            let checks = async {
                Ok([
                    Pass.of("database", format!("{name} answers, and is up to date")),
                    encryption_key(settings, &store).await?,
                    sends(&store).await?,
                ])
            };
            let checks = checks.await.unwrap_or_else(unusable);
            store.close().await;
            checks
        }
    }
}

async fn key_before_upgrade(settings: &Settings, database: Database) -> Check {
    let store = Store::new(database);
    let opened = open_digest_root(&store, &settings.keyring).await;
    store.close().await;
    match opened {
        Ok(_) => Pass.of("encryption_key", "it opens the database"),
        Err(error) => Fail.of("encryption_key", error).remedy("Use the key that the earlier release ran with."),
    }
}

async fn encryption_key(settings: &Settings, store: &Store) -> store::Result<Check> {
    const ID: &str = "encryption_key";
    let keyring = &settings.keyring;
    let (mut unopened, mut old) = (0, 0);
    for &table in SealedTable::VARIANTS {
        let mut after = String::new();
        while let page = store.sealed_page(table, &after).await?
            && let Some((last, _)) = page.last()
        {
            after = last.clone();
            unopened += page.iter().filter(|(id, sealed)| keyring.open(id, sealed).is_err()).count();
            old += page.iter().filter(|(_, sealed)| !keyring.is_current(sealed)).count();
        }
    }
    Ok(match (unopened, old) {
        (0, 0) => Pass.of(ID, "it opens every stored secret"),
        (0, _) => {
            Warn.of(ID, format!("{old} secrets are sealed under a previous key")).remedy("Run `hub-mcp keys rotate`.")
        }
        _ => Fail.of(ID, format!("it does not open {unopened} stored secrets")).remedy(
            "Set TOKEN_ENCRYPTION_KEY to the key that was in use, or list that key in PREVIOUS_ENCRYPTION_KEYS.",
        ),
    })
}

async fn sends(store: &Store) -> store::Result<Check> {
    Ok(match store.unknown_sends(Clock::default().now()).await?.len() {
        0 => Pass.of("sends", "no send is unknown"),
        count => Warn
            .of("sends", format!("sends with an unknown outcome: {count}"))
            .remedy("Find each of `hub-mcp sends list --unknown` in HubID, then run `hub-mcp sends settle`."),
    })
}

async fn service(id: &str, url: &str, key: &str, probe: Option<impl Future<Output = Result<(), Cause>>>) -> Check {
    let Some(probe) = probe else { return Skip.of(id, format!("{url} is not set")) };
    match probe.await {
        Ok(()) => Pass.of(id, "it answers"),
        Err(cause @ Cause::OurKeyRefused) => {
            Fail.of(id, cause).remedy(format!("Check {key} with the service's owners."))
        }
        Err(cause) => Fail.of(id, cause).remedy(format!("Check {url}, and that this machine can reach it.")),
    }
}

fn templates(settings: &Settings) -> Check {
    match Templates::load(settings, false) {
        Ok(_) => Pass.of("templates", "every template renders"),
        Err(error) => Fail
            .of("templates", format!("{error:#}"))
            .remedy("Fix that file in TEMPLATES_DIR, or remove it to use the built-in one."),
    }
}

fn proxies(settings: &Settings) -> Check {
    match (settings.public_url.scheme(), settings.trusted_proxies.len()) {
        ("https", 0) => Warn
            .of("proxies", "no proxy is trusted, so all callers share the proxy's address and its rate limits")
            .remedy("Set TRUSTED_PROXIES to the address of the proxy that ends TLS."),
        (_, count) => Pass.of("proxies", format!("trusted ranges: {count}")),
    }
}
