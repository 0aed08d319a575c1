//! The fixture: a server, its sandbox, its clock and its database.

use std::sync::Arc;
use std::time::Duration;

use hub_mcp::sandbox::{Person, Sandbox};
use hub_mcp::testing::{Clock, Setup, TestServer};
use sqlx::{AnyConnection, AssertSqlSafe, Connection as _};

use super::web::Web;
use super::{Client, Run, Site, run, setup};

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct World {
    pub server: TestServer,
    pub site: Site,
    pub sandbox: Arc<Sandbox>,
    pub clock: Clock,
    /// Every server fetches client documents from this, so no test can reach the internet.
    pub web: Arc<Web>,
    pub ada: Person,
    pub bram: Person,
    /// Ada's agent.
    pub pip: Person,
}

impl World {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: &[(&str, &str)]) -> Self {
        Self::of(changed(setup(), settings)).await
    }

    /// A world whose access tokens outlast every move of the clock.
    pub async fn lasting(settings: &[(&str, &str)]) -> Self {
        Self::of(changed(setup().set("ACCESS_TOKEN_SECONDS", (60 * DAY).as_secs()), settings)).await
    }

    pub async fn of(setup: Setup) -> Self {
        Self::serve(setup, Web::start().await).await
    }

    async fn serve(setup: Setup, web: Arc<Web>) -> Self {
        let (sandbox, clock) = (setup.sandbox.clone(), setup.clock.clone());
        sandbox.record(true);
        let server = setup.network(web.clone()).start().await;
        let [ada, bram, pip] = ["ada", "bram", "pip"].map(|name| sandbox.person(name).unwrap());
        Self { site: Site::from(&server), server, sandbox, clock, web, ada, bram, pip }
    }

    /// A second process on the same database, with these settings changed.
    pub async fn replica(&self, settings: &[(&str, &str)]) -> Self {
        Self::serve(changed(self.server.setup.clone(), settings), self.web.clone()).await
    }

    /// A replica whose clock is its own, and starts at this one's time.
    pub async fn replica_with_own_clock(&self) -> Self {
        let mut setup = self.server.setup.clone();
        setup.clock = Clock::default();
        setup.clock.advance(self.clock.now().since(setup.clock.now()));
        Self::serve(setup, self.web.clone()).await
    }

    pub async fn restart(self) -> Self {
        Self::serve(self.server.stop().await, self.web).await
    }

    pub fn wait(&self, time: Duration) {
        self.clock.advance(time);
    }

    /// Limits count by the clock's minute, so a test of one starts with a whole minute ahead.
    pub fn next_minute(&self) {
        self.wait(Duration::from_secs(self.clock.now().seconds_left_of_minute()));
    }

    pub async fn client(&self) -> Client {
        Client::register(&self.site).await
    }

    pub async fn command(&self, args: &[&str]) -> Run {
        run(&self.server.setup, args).await
    }

    pub async fn database(&self) -> AnyConnection {
        AnyConnection::connect(self.server.setup.database_url()).await.unwrap()
    }

    pub async fn sql(&self, statements: &str) {
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut self.database().await).await.unwrap();
    }

    /// `rows` is a table, with a condition if need be.
    pub async fn count(&self, rows: &str) -> i64 {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
        query.fetch_one(&mut self.database().await).await.unwrap()
    }
}

fn changed(setup: Setup, settings: &[(&str, &str)]) -> Setup {
    settings.iter().fold(setup, |setup, (name, value)| setup.set(name, value))
}
