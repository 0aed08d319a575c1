//! An MCP client that expects failures: it tries again at the next replica, and refreshes when told to.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use hub_mcp::sandbox::Person;
use serde_json::{Value, json};

use super::browsing::{ask, open, submit, through_hubid};
use super::state::Soak;
use crate::support::{Authorization, Client, Connection, Form, Outcome, REDIRECT_URI, Reply};

/// Far longer than any outage in a run.
const GIVE_UP_AFTER: Duration = Duration::from_secs(180);

pub struct Caller<'a> {
    soak: &'a Soak,
    pub connection: RefCell<Connection>,
    /// The server has refused its refresh token.
    pub signed_out: Cell<bool>,
}

pub async fn until_some<T>(what: &str, mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = attempt().await {
            return value;
        }
        assert!(began.elapsed() < GIVE_UP_AFTER, "gave up trying to {what}");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

impl<'a> Caller<'a> {
    /// Begins again from the start after any failure, as a person does.
    pub async fn sign_in(soak: &'a Soak, who: &Person) -> Self {
        let connection = until_some("sign in", async || try_sign_in(soak, who).await).await;
        soak.note("sign-ins");
        Self { soak, connection: connection.into(), signed_out: false.into() }
    }

    async fn post_refresh_token(&self, path: &str, name: &str) -> Reply {
        let Connection { client, refresh_token, .. } = self.connection.borrow().clone();
        let fields = [("client_id", client.id.as_str()), ("grant_type", "refresh_token"), (name, &refresh_token)];
        until_some(path, async || ask(self.soak, &mut client.site.browser(), |site| site.form(path, &fields)).await)
            .await
    }

    pub async fn refresh(&self) {
        let reply = self.post_refresh_token("/token", "refresh_token").await;
        if reply.status == 200 {
            self.connection.replace_with(|old| Connection::new(&old.client, &reply));
            self.soak.note("refreshes");
        } else {
            reply.assert_oauth_error(400, "invalid_grant");
            self.signed_out.set(true);
        }
    }

    pub async fn revoke(&self) {
        assert_eq!(self.post_refresh_token("/revoke", "token").await.status, 200);
        self.soak.note("revocations");
    }

    /// One try. `Ok(None)` is a refusal by the server itself, which promises that nothing was done.
    pub async fn call(&self, tool: &str, arguments: &Value, wait: Duration) -> reqwest::Result<Option<Outcome>> {
        let Some(site) = self.soak.site() else { return Ok(None) };
        let params = json!({ "name": tool, "arguments": arguments });
        let request = self.connection.borrow().at(&site).request("tools/call", params);
        let reply = Reply::try_to(request.timeout(wait)).await?;
        match reply.status {
            200 => return Ok(Some(Outcome(reply))),
            401 => self.refresh().await,
            503 => self.soak.note("calls answered 503"),
            status => panic!("{tool} got {status}: {}", reply.text),
        }
        Ok(None)
    }

    /// Calls a tool until it gives a result or an error of its own. Gives nothing once the connection has ended.
    pub async fn insist(&self, tool: &str, arguments: Value) -> Option<Outcome> {
        until_some(tool, async || match self.call(tool, &arguments, GIVE_UP_AFTER).await.ok()? {
            None => self.signed_out.get().then_some(None),
            outcome => Some(outcome),
        })
        .await
    }

    /// Reads from HubID until that works, or the connection turns out to have ended.
    pub async fn read(&self, who: &Person) {
        until_some("read", async || {
            if self.signed_out.get() {
                return Some(());
            }
            let outcome = self.call("hubid_get_profile", &json!({}), GIVE_UP_AFTER).await.ok()??;
            assert_eq!(outcome.data()?["id"], who.id);
            self.soak.note("reads");
            Some(())
        })
        .await;
    }
}

async fn try_sign_in(soak: &Soak, who: &Person) -> Option<Connection> {
    let browser = &mut soak.site()?.browser();
    let metadata = json!({ "redirect_uris": [REDIRECT_URI], "token_endpoint_auth_method": "none" });
    let registered = ask(soak, browser, |site| site.json("/register", &metadata)).await?;
    let client = Client::known_as(&soak.site()?, registered.json["client_id"].as_str().unwrap());
    let Authorization { target, verifier } = client.authorization(&[]);

    let form = Form::on(&open(soak, browser, &target).await?, "/consent").tick_all();
    let back = match &who.agent_key {
        Some(key) => submit(soak, browser, &form.set("decision", "agent").set("agent_key", key)).await?,
        None => through_hubid(soak, browser, form, who.id).await?,
    };

    let code = back.redirect_param("code")?;
    let grant = [
        ("grant_type", "authorization_code"),
        ("client_id", &client.id),
        ("code", &code),
        ("code_verifier", &verifier),
    ];
    Some(Connection::new(&client, &ask(soak, browser, |site| site.form("/token", &grant)).await?))
}
