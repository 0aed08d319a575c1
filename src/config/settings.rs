//! Every setting, its default and its rule. `docs/configuration.md` says what each means.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use ipnet::IpNet;
use url::{Host, Url};

use super::reader::{Reader, SettingsError};
use super::sources::Sources;
use super::values::{self, count, days, flag, header_secret, list, number, proxy_url, seconds, service_url, text};
use crate::domain::{AskFirst, RedirectRule, RedirectUri, Scopes, Ven, is_loopback, redirect_rules};
use crate::secrets::{EncryptionKey, Keyring, Secret};

const COMMON_CLIENTS: [(&str, &str); 8] = [
    ("claude.ai", "Claude"),
    ("claude.com", "Claude"),
    ("chatgpt.com", "ChatGPT"),
    ("www.cursor.com", "Cursor"),
    ("anysphere.cursor-mcp", "Cursor"),
    ("vscode.dev", "VS Code"),
    ("insiders.vscode.dev", "VS Code Insiders"),
    ("global.consent.azure-apim.net", "Copilot Studio"),
];

pub struct Settings {
    pub public_url: Url,
    /// `PUBLIC_URL` in the one spelling that clients compare byte for byte.
    pub issuer: String,
    /// The audience of every token.
    pub resource: String,
    pub listen: SocketAddr,
    pub database_url: Secret,
    pub require_database_mount: bool,
    pub keyring: Keyring,
    pub hubid: HubidApp,
    pub rates_url: Url,
    pub payments: Option<Service>,
    pub zeke: Option<Service>,
    /// The names of a service's URL, which is set, and of its secret, which is not.
    pub half_set_up: Option<[&'static str; 2]>,
    pub upstream_timeout: Duration,
    pub zeke_timeout: Duration,
    /// A URL, which may hold a password.
    pub https_proxy: Option<Secret>,
    pub no_proxy: Option<String>,
    pub caps: Caps,
    pub ask_first: AskFirst,
    pub enabled_scopes: Scopes,
    pub default_scopes: Scopes,
    pub disabled_tools: Vec<String>,
    pub per_minute: RateLimits,
    pub allowed_redirect_uris: Vec<RedirectRule>,
    pub allowed_origins: Vec<String>,
    pub allowed_hosts: Vec<String>,
    pub trusted_proxies: Vec<IpNet>,
    pub features: Features,
    pub lifetimes: Lifetimes,
    pub concurrent_document_fetches: u32,
    pub max_request_bytes: usize,
    pub max_result_bytes: usize,
    pub brand_name: String,
    pub templates_dir: Option<PathBuf>,
    pub client_names: HashMap<String, String>,
    pub metrics_address: Option<SocketAddr>,
    pub workers: Option<u32>,
    pub drain: Duration,
    pub log_format: Option<LogFormat>,
    pub log_filter: String,
}

pub struct HubidApp {
    pub url: Url,
    pub client_id: String,
    pub public_key: Secret,
    pub private_key: Secret,
}

/// An optional service, and the secret that it knows us by.
pub struct Service {
    pub url: Url,
    pub secret: Secret,
}

/// The operator's ceilings, for every HubID.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    pub per_send: Ven,
    pub per_24h: Ven,
    pub approve_above: Option<Ven>,
}

pub struct RateLimits {
    pub reads: u32,
    pub writes: u32,
    pub requests: u32,
    pub anonymous: u32,
    pub wrong_user_codes: u32,
    pub document_fetches: u32,
}

pub struct Features {
    pub registration: bool,
    pub client_metadata: bool,
    pub refresh_tokens: bool,
    pub device_flow: bool,
    pub elicitation: bool,
}

pub struct Lifetimes {
    pub access_token: Duration,
    pub refresh_grace: Duration,
    pub refresh_idle: Duration,
    pub agent_grant: Duration,
    pub any_grant: Option<Duration>,
    pub retention: Duration,
    pub device_code: Duration,
    pub device_poll: Duration,
    pub client_document: Duration,
}

#[derive(Clone, Copy, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    /// `tools` are the names that `DISABLED_TOOLS` may hold.
    pub fn read(sources: Sources, tools: &[&str]) -> Result<Self, SettingsError> {
        let mut reader = Reader::new(sources);
        let settings = Self::read_all(&mut reader, tools);
        let problems = reader.finish();
        settings.filter(|_| problems.is_empty()).ok_or(SettingsError(problems))
    }

    /// Reads every setting before it gives up for a missing one.
    fn read_all(r: &mut Reader, tools: &[&str]) -> Option<Self> {
        let public_url = r.required("PUBLIC_URL", values::public_url);
        let port = r.or("PORT", "8080", |port| port.parse::<u16>().map_err(|_| "must be a port number"));
        let address = r.optional("BIND_ADDRESS", values::address);
        if r.is_set("REDIS_URL") && !r.is_set("DATABASE_URL") {
            r.problem("DATABASE_URL", "is required in place of REDIS_URL: all state is kept in SQLite or PostgreSQL");
        }
        let database_url = r.or("DATABASE_URL", "sqlite://hub-mcp.db", values::database_url);
        let require_database_mount = r.or("REQUIRE_DATABASE_MOUNT", "false", flag);
        let current_key = r.required("TOKEN_ENCRYPTION_KEY", EncryptionKey::from_str);
        let previous = r.or("PREVIOUS_ENCRYPTION_KEYS", "", values::secret_list(EncryptionKey::from_str));
        let hubid = HubidApp::read(r);
        let rates_url = r.or("VEN_RATES_URL", "https://apilaravel.ven.vc", service_url);
        let payments = Service::read(r, "PAYMENTS_URL", "PAYMENTS_SHARED_SECRET");
        let zeke = Service::read(r, "ZEKE_URL", "ZEKE_SYSTEM_TOKEN");
        let services = [["PAYMENTS_URL", "PAYMENTS_SHARED_SECRET"], ["ZEKE_URL", "ZEKE_SYSTEM_TOKEN"]];
        let half_set_up = services.into_iter().find(|[url, secret]| r.is_set(url) && !r.is_set(secret));
        let upstream_timeout = r.or("UPSTREAM_TIMEOUT_SECONDS", "20", seconds(1..=600));
        let zeke_timeout = r.or("ZEKE_TIMEOUT_SECONDS", "120", seconds(1..=3600));
        // Other programs read these two in lower case as well, so that is how many machines set them.
        let https_proxy = r.optional("HTTPS_PROXY", proxy_url).or_else(|| r.optional("https_proxy", proxy_url));
        let no_proxy = r.optional("NO_PROXY", text).or_else(|| r.optional("no_proxy", text));
        let caps = Caps::read(r);
        let ask_first = r.or("ASK_FIRST", "new", |name| name.parse().map_err(|_| "must be new, always or never"));

        let enabled_scopes = r.optional("ENABLED_SCOPES", values::scopes).unwrap_or_else(Scopes::all);
        let default_scopes = r.optional("DEFAULT_SCOPES", values::scopes).unwrap_or(enabled_scopes) & enabled_scopes;
        if default_scopes.is_empty() {
            r.problem("DEFAULT_SCOPES", "must name at least one of ENABLED_SCOPES");
        }
        let tool = |name: &str| tools.contains(&name).then(|| name.to_owned()).ok_or("is not a tool");
        let disabled_tools = r.or("DISABLED_TOOLS", "", list(tool));
        let per_minute = RateLimits::read(r);

        let allowed_redirect_uris = r.or("ALLOWED_REDIRECT_URIS", "claude loopback", list(redirect_rules)).concat();
        let allowed_origins = r.or("ALLOWED_ORIGINS", "https://claude.ai https://claude.com", list(values::origin));
        let allowed_hosts = r.or("ALLOWED_HOSTS", "", list(values::host));
        let trusted_proxies = r.or("TRUSTED_PROXIES", "", list(values::address_range));
        let features = Features::read(r);
        let lifetimes = Lifetimes::read(r);
        let concurrent_document_fetches = r.or("CLIENT_METADATA_CONCURRENT_FETCHES", "4", number(1..=256));
        let max_request_bytes = r.or("MAX_REQUEST_BYTES", "1048576", count) as usize;
        let max_result_bytes = r.or("MAX_RESULT_BYTES", "1048576", count) as usize;

        let brand_name = r.or("BRAND_NAME", "Hub Culture", text);
        let templates_dir = r.optional("TEMPLATES_DIR", PathBuf::from_str);
        let common_clients = COMMON_CLIENTS.map(|(host, label)| (host.into(), label.into()));
        let client_names = common_clients.into_iter().chain(r.or("CLIENT_NAMES", "", values::client_names)).collect();
        let metrics_address = r.optional("METRICS_ADDRESS", values::listener);
        let workers = r.optional("WORKERS", number(1..=512));
        let drain = r.optional("SHUTDOWN_DRAIN_SECONDS", seconds(0..=300));
        let log_format = r.optional("LOG_FORMAT", |name| name.parse().map_err(|_| "must be text or json"));
        let log_filter = r.or("RUST_LOG", "info", |filter| {
            tracing_subscriber::filter::Targets::from_str(filter).map(|_| filter.to_owned())
        });

        let public_url = public_url?;
        let issuer = public_url.origin().ascii_serialization();
        Some(Self {
            listen: SocketAddr::new(address.unwrap_or_else(|| default_address(&public_url)), port),
            // On https there is a proxy in front, which needs a moment to see that we are going.
            drain: drain.unwrap_or(Duration::from_secs(if public_url.scheme() == "https" { 3 } else { 0 })),
            resource: format!("{issuer}/mcp"),
            issuer,
            public_url,
            database_url,
            require_database_mount,
            keyring: Keyring { current: current_key?, previous },
            hubid: hubid?,
            rates_url,
            payments,
            zeke,
            half_set_up,
            upstream_timeout,
            zeke_timeout,
            https_proxy,
            no_proxy,
            caps,
            ask_first,
            enabled_scopes,
            default_scopes,
            disabled_tools,
            per_minute,
            allowed_redirect_uris,
            allowed_origins,
            allowed_hosts,
            trusted_proxies,
            features,
            lifetimes,
            concurrent_document_fetches,
            max_request_bytes,
            max_result_bytes,
            brand_name,
            templates_dir,
            client_names,
            metrics_address,
            workers,
            log_format,
            log_filter,
        })
    }

    /// Our own URL for a path.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.issuer)
    }

    pub fn allows_redirect(&self, uri: &RedirectUri) -> bool {
        self.allowed_redirect_uris.iter().any(|rule| rule.allows(uri))
    }
}

/// A loopback `PUBLIC_URL` means local use, so nothing else is listened on.
fn default_address(public_url: &Url) -> IpAddr {
    match public_url.host() {
        _ if !is_loopback(public_url) => Ipv4Addr::UNSPECIFIED.into(),
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(_)) => Ipv6Addr::LOCALHOST.into(),
        _ => Ipv4Addr::LOCALHOST.into(),
    }
}

impl HubidApp {
    fn read(r: &mut Reader) -> Option<Self> {
        let url = r.or("HUBID_URL", "https://id.hubculture.com", service_url);
        let client_id = r.required("HUBID_CLIENT_ID", text);
        let public_key = r.required("HUBID_PUBLIC_KEY", header_secret);
        let private_key = r.required("HUBID_PRIVATE_KEY", header_secret);
        Some(Self { url, client_id: client_id?, public_key: public_key?, private_key: private_key? })
    }
}

impl Service {
    fn read(r: &mut Reader, url_name: &'static str, secret_name: &'static str) -> Option<Self> {
        let (url, secret) = (r.optional(url_name, service_url), r.optional(secret_name, header_secret));
        Some(Self { url: url?, secret: secret? })
    }
}

impl Caps {
    fn read(r: &mut Reader) -> Self {
        Self {
            per_send: r.or("VEN_SEND_PER_TX", "100", Ven::from_str),
            per_24h: r.or("VEN_SEND_PER_DAY", "500", Ven::from_str),
            approve_above: r.optional("VEN_APPROVAL_ABOVE", Ven::from_str),
        }
    }
}

impl RateLimits {
    fn read(r: &mut Reader) -> Self {
        Self {
            reads: r.or("RATE_LIMIT_READ_PER_MINUTE", "60", count),
            writes: r.or("RATE_LIMIT_WRITE_PER_MINUTE", "10", count),
            requests: r.or("RATE_LIMIT_REQUESTS_PER_MINUTE", "600", count),
            anonymous: r.or("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "120", count),
            wrong_user_codes: r.or("DEVICE_WRONG_CODES_PER_MINUTE", "10", count),
            document_fetches: r.or("CLIENT_METADATA_FETCHES_PER_MINUTE", "20", count),
        }
    }
}

impl Features {
    fn read(r: &mut Reader) -> Self {
        Self {
            registration: r.or("DYNAMIC_REGISTRATION_ENABLED", "true", flag),
            client_metadata: r.or("CLIENT_METADATA_ENABLED", "true", flag),
            refresh_tokens: r.or("REFRESH_TOKENS_ENABLED", "true", flag),
            device_flow: r.or("DEVICE_AUTHORIZATION_ENABLED", "false", flag),
            elicitation: r.or("ELICITATION_ENABLED", "true", flag),
        }
    }
}

impl Lifetimes {
    fn read(r: &mut Reader) -> Self {
        Self {
            access_token: r.or("ACCESS_TOKEN_SECONDS", "3600", seconds(1..=31_536_000)),
            refresh_grace: r.or("REFRESH_GRACE_SECONDS", "120", seconds(0..=86_400)),
            refresh_idle: r.or("REFRESH_IDLE_DAYS", "30", days),
            agent_grant: r.or("AGENT_GRANT_DAYS", "90", days),
            any_grant: r.optional("GRANT_MAX_DAYS", days),
            retention: r.or("RETENTION_DAYS", "30", days),
            device_code: r.or("DEVICE_CODE_SECONDS", "600", seconds(1..=3600)),
            device_poll: r.or("DEVICE_POLL_SECONDS", "5", seconds(1..=60)),
            client_document: r.or("CLIENT_METADATA_CACHE_SECONDS", "3600", seconds(0..=86_400)),
        }
    }
}
