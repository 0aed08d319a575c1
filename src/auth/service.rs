use std::sync::Arc;

use super::changes::ChangeFeed;
use super::credentials::Credentials;
use super::kill_switches::KillSwitches;
use super::session::Sessions;
use super::tokens::Tokens;
use crate::context::Context;

/// What one process knows of who may call, and its way to HubID in their name.
pub struct Auth {
    pub cx: Arc<Context>,
    pub tokens: Tokens,
    pub credentials: Arc<Credentials>,
    pub changes: Arc<ChangeFeed>,
    pub kill_switches: Arc<KillSwitches>,
}

impl Auth {
    pub fn new(cx: Arc<Context>) -> Arc<Self> {
        let sessions = Arc::new(Sessions::default());
        let kill_switches = Arc::new(KillSwitches::default());
        let changes = Arc::new(ChangeFeed::new(cx.clone(), sessions.clone(), kill_switches.clone()));
        let credentials = Arc::new(Credentials::new(cx.clone(), sessions.clone(), changes.clone()));
        let tokens = Tokens::new(cx.clone(), sessions, changes.clone(), credentials.clone());
        Arc::new(Self { cx, tokens, credentials, changes, kill_switches })
    }
}
