//! A member, an app of theirs, and their browser, with the guard on.

use hub_mcp::sandbox::Person;
use serde_json::{Value, json};

pub use crate::guard::fixture::{BRAM, CLEO, message};
use crate::support::{Browser, Connection, Form, Reply, World};

pub struct Scene {
    pub world: World,
    pub app: Connection,
    pub browser: Browser,
}

impl Scene {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: &[(&str, &str)]) -> Self {
        let usual = [("ASK_FIRST", "new"), ("RATE_LIMIT_WRITE_PER_MINUTE", "1000")];
        let world = World::lasting(&[&usual, settings].concat()).await;
        let app = world.site.connect(&world.ada).await;
        Self { browser: world.site.browser(), world, app }
    }

    /// Opens a page as Ada.
    pub async fn open(&mut self, target: &str) -> Reply {
        self.browser.open(target, &self.world.ada).await
    }

    pub async fn open_as(&self, who: &Person, target: &str) -> Reply {
        self.world.site.browser().open(target, who).await
    }

    /// Makes a call that must be held, and gives the address of its page.
    pub async fn held(&self, tool: &str, arguments: Value) -> String {
        approval_url(&self.app.call(tool, arguments).await.assert_ok())
    }

    pub async fn goes_at_once(&self, tool: &str, arguments: Value) -> bool {
        self.app.call(tool, arguments).await.assert_ok()["status"] != "pending_approval"
    }

    pub async fn decide(&mut self, url: &str, decision: &str) -> Reply {
        let form = Form::on(&self.open(url).await, "/approvals/").set("decision", decision);
        self.browser.press(&form).await
    }

    pub fn delivered(&self) -> usize {
        self.world.sandbox.deliveries().len()
    }
}

#[track_caller]
pub fn approval_url(result: &Value) -> String {
    result["approval_url"].as_str().unwrap_or_else(|| panic!("not held: {result}")).into()
}

pub fn id_in(url: &str) -> &str {
    url.rsplit('/').next().unwrap()
}

/// The key is made from the purpose.
pub fn payment(to: u64, amount: f64, purpose: &str) -> Value {
    json!({ "to_user_id": to, "amount": amount, "purpose": purpose, "idempotency_key": format!("key-for-{}", purpose.replace(' ', "-")) })
}

impl Reply {
    #[track_caller]
    pub fn assert_shows(&self, all: &[&str]) {
        all.iter().for_each(|words| self.assert_page(200, words));
    }

    #[track_caller]
    pub fn assert_lacks(&self, words: &str) {
        assert!(!self.words().contains(words), "did not expect {words:?} in: {}", self.words());
    }
}
