use std::sync::Arc;

use super::documents::Documents;
use super::refresh_limit::RefreshLimit;
use super::slow_secrets::SlowSecrets;
use crate::auth::Auth;
use crate::auth::limits::Limiter;
use crate::context::Context;

/// What the OAuth endpoints and the pages share.
pub struct OAuth {
    pub cx: Arc<Context>,
    pub auth: Arc<Auth>,
    pub limiter: Arc<Limiter>,
    pub documents: Documents,
    pub(super) slow_secrets: SlowSecrets,
    pub(super) refresh_limit: RefreshLimit,
}

impl OAuth {
    pub fn new(auth: Arc<Auth>, limiter: Arc<Limiter>, documents: Documents) -> Arc<Self> {
        Arc::new(Self {
            cx: auth.cx.clone(),
            slow_secrets: SlowSecrets::default(),
            refresh_limit: RefreshLimit::new(limiter.clone()),
            auth,
            limiter,
            documents,
        })
    }
}
