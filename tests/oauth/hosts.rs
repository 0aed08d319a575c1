//! Which hosts and origins are served.

use reqwest::Method;

use crate::support::{Reply, Site, World};

const PUBLIC: (&str, &str) = ("PUBLIC_URL", "https://mcp.example");
const DISCOVERY: &str = "/.well-known/oauth-protected-resource";

async fn as_host(site: &Site, host: &str, path: &str) -> Reply {
    Site { url: format!("http://{host}"), ..site.clone() }.get(path).await
}

async fn from_origin(site: &Site, origin: &str, method: Method, path: &str) -> Reply {
    Reply::to(site.request(method, path).header("origin", origin)).await
}

#[tokio::test]
async fn only_our_own_host_names_are_served_but_probes_may_use_any() {
    let world = World::with(&[PUBLIC, ("ALLOWED_HOSTS", "inner.example")]).await;
    for host in ["mcp.example", "MCP.example:8443", "inner.example:80"] {
        assert_eq!(as_host(&world.site, host, DISCOVERY).await.status, 200, "{host}");
    }
    for host in ["evil.example", "mcp.example.evil.example", "evil.mcp.example", "localhost"] {
        for (path, status) in [(DISCOVERY, 403), ("/mcp", 403), ("/", 403), ("/healthz", 200), ("/readyz", 200)] {
            assert_eq!(as_host(&world.site, host, path).await.status, status, "{host}{path}");
        }
    }
}

#[tokio::test]
async fn on_loopback_every_loopback_name_counts_and_a_browser_is_moved_to_ours() {
    let world = World::start().await;
    let alias = format!("localhost:{}", world.site.address.port());
    assert_eq!(as_host(&world.site, &alias, DISCOVERY).await.status, 200);
    assert_eq!(from_origin(&world.site, "http://localhost:6274", Method::POST, "/mcp").await.status, 401);

    let moved = as_host(&world.site, &alias, "/connections?a=1").await;
    assert_eq!(moved.header("location"), Some(&*format!("{}/connections?a=1", world.site.url)));
    assert_eq!(moved.header("set-cookie"), None);
}

#[tokio::test]
async fn a_listed_origin_gets_cors_without_credentials() {
    let world = World::with(&[PUBLIC]).await;
    for path in ["/mcp", "/token", "/register", "/revoke"] {
        let preflight = from_origin(&world.site, "https://claude.ai", Method::OPTIONS, path).await;
        assert_eq!(preflight.status, 204);
        assert_eq!(preflight.header("access-control-allow-origin"), Some("https://claude.ai"));
        assert_eq!(preflight.header("access-control-allow-credentials"), None);
    }
    let challenge = from_origin(&world.site, "https://claude.ai", Method::POST, "/mcp").await;
    assert_eq!(challenge.status, 401);
    assert!(challenge.header("access-control-expose-headers").unwrap().contains("WWW-Authenticate"));
    let page = from_origin(&world.site, "https://claude.ai", Method::GET, "/connections").await;
    assert_eq!(page.header("access-control-allow-origin"), None);
}

#[tokio::test]
async fn any_other_origin_can_read_only_discovery() {
    let world = World::with(&[PUBLIC]).await;
    for origin in ["https://claude.ai.evil.example", "http://claude.ai", "http://localhost:6274", "null"] {
        assert_eq!(from_origin(&world.site, origin, Method::POST, "/mcp").await.status, 403, "{origin}");
        let token = from_origin(&world.site, origin, Method::POST, "/token").await;
        assert_eq!(token.header("access-control-allow-origin"), None);
        let discovery = from_origin(&world.site, origin, Method::GET, DISCOVERY).await;
        assert_eq!(discovery.header("access-control-allow-origin"), Some("*"));
    }
}
